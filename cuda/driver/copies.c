/* Copies and fills. As in the runtime, a blocking call is its asynchronous twin with WS_BLOCKING as its
 * stream. */
#include "cuda/driver/copies.h"

#include "cuda/core/arrays.h"
#include "cuda/driver/contexts.h"
#include "cuda/runtime/copies.h"

#define LINEAR_COPY(name, kind)                                                                     \
    enum cuda_error ws_##name##Async(struct ws_call *call, void *to, const void *from, size_t size, \
                                     ws_handle stream)                                              \
    {                                                                                               \
        return ws_cudaMemcpyAsync(call, to, from, size, CUDA_Memcpy##kind, stream);                 \
    }                                                                                               \
    enum cuda_error ws_##name(struct ws_call *call, void *to, const void *from, size_t size)        \
    {                                                                                               \
        return ws_##name##Async(call, to, from, size, WS_BLOCKING);                                 \
    }
LINEAR_COPY(cuMemcpy, Default)
LINEAR_COPY(cuMemcpyHtoD, HostToDevice)
LINEAR_COPY(cuMemcpyDtoH, DeviceToHost)
LINEAR_COPY(cuMemcpyDtoD, DeviceToDevice)

enum cuda_error ws_cuMemcpyPeerAsync(struct ws_call *call, void *to, ws_handle to_context, const void *from,
                                     ws_handle from_context, size_t size, ws_handle stream)
{
    WS_TRY(ws_find_context(call, to_context, &(struct ws_driver_context *){0}));
    WS_TRY(ws_find_context(call, from_context, &(struct ws_driver_context *){0}));
    return ws_cuMemcpyDtoDAsync(call, to, from, size, stream);
}

enum cuda_error ws_cuMemcpyPeer(struct ws_call *call, void *to, ws_handle to_context, const void *from,
                                ws_handle from_context, size_t size)
{
    return ws_cuMemcpyPeerAsync(call, to, to_context, from, from_context, size, WS_BLOCKING);
}

/* With an array on either side, the runtime counts its elements where the driver counts bytes. */
static enum cuda_error find_unit(struct ws_call *call, const struct cu_copy_3d *copy, size_t *unit)
{
    const struct cu_side_3d *side = copy->src.MemoryType == CU_MEMORYTYPE_ARRAY ? &copy->src : &copy->dst;
    struct ws_texture_image image;
    *unit = 1;
    if (side->MemoryType != CU_MEMORYTYPE_ARRAY)
        return cudaSuccess;
    WS_TRY(ws_find_array_image(call, side->Array, &image));
    *unit = ws_texel_bytes(image.format);
    return cudaSuccess;
}

static enum cuda_error check_whole(struct ws_call *call, size_t bytes, size_t unit)
{
    if (bytes % unit)
        return ws_refuse(call, cudaErrorInvalidValue, "widths and x offsets are in bytes",
                         "%zu bytes are not whole elements of %zu", bytes, unit);
    return cudaSuccess;
}

/* A pitch or a height of 0 stands for that of the copy. */
static enum cuda_error read_side(struct ws_call *call, const struct cu_copy_3d *copy,
                                 const struct cu_side_3d *side, size_t unit, uintptr_t *array,
                                 struct cuda_position *start, struct cuda_pitched_pointer *box)
{
    WS_TRY(
        ws_check_range(call, "a memory type", side->MemoryType, CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_UNIFIED));
    *start = (struct cuda_position){side->XInBytes / unit, side->Y, side->Z};
    if (side->MemoryType == CU_MEMORYTYPE_ARRAY) {
        *array = side->Array;
        return check_whole(call, side->XInBytes, unit);
    }
    /* Plain memory may start at any byte, so its pointer takes what is less than an element. */
    uintptr_t address = (uintptr_t)(side->MemoryType == CU_MEMORYTYPE_HOST ? side->Host : side->Device);
    *box = (struct cuda_pitched_pointer){.ptr = address ? (void *)(address + side->XInBytes % unit) : NULL,
                                         .pitch = side->Pitch ? side->Pitch : copy->WidthInBytes,
                                         .ysize = side->Height ? side->Height : copy->Height};
    return cudaSuccess;
}

static int kind_of(int from, int to)
{
    if (from == CU_MEMORYTYPE_UNIFIED || to == CU_MEMORYTYPE_UNIFIED)
        return CUDA_MemcpyDefault;
    if (from == CU_MEMORYTYPE_HOST)
        return to == CU_MEMORYTYPE_HOST ? CUDA_MemcpyHostToHost : CUDA_MemcpyHostToDevice;
    return to == CU_MEMORYTYPE_HOST ? CUDA_MemcpyDeviceToHost : CUDA_MemcpyDeviceToDevice;
}

enum cuda_error ws_copy_for_runtime(struct ws_call *call, const struct cu_copy_3d *given,
                                    struct cuda_copy_3d *copy)
{
    size_t unit;
    WS_TRY(ws_require(call, given, "the parameters"));
    WS_TRY(find_unit(call, given, &unit));
    *copy = (struct cuda_copy_3d){.extent = {given->WidthInBytes / unit, given->Height, given->Depth},
                                  .kind = kind_of(given->src.MemoryType, given->dst.MemoryType)};
    WS_TRY(read_side(call, given, &given->src, unit, &copy->srcArray, &copy->srcPos, &copy->srcPtr));
    WS_TRY(read_side(call, given, &given->dst, unit, &copy->dstArray, &copy->dstPos, &copy->dstPtr));
    return check_whole(call, given->WidthInBytes, unit);
}

static struct cu_side_3d spell_side(const struct ws_transfer_side *side, bool is_host)
{
    int type = side->must_be_allocated ? CU_MEMORYTYPE_DEVICE
               : is_host               ? CU_MEMORYTYPE_HOST
                                       : CU_MEMORYTYPE_UNIFIED;
    return (struct cu_side_3d){
        .XInBytes = side->start.x,
        .Y = side->start.y,
        .Z = side->start.z,
        .MemoryType = side->array ? CU_MEMORYTYPE_ARRAY : type,
        .Host = type == CU_MEMORYTYPE_HOST ? (void *)side->address : NULL,
        .Device = type == CU_MEMORYTYPE_HOST ? NULL : (void *)side->address,
        .Array = side->array,
        .Pitch = side->pitch,
        .Height = side->pitch ? side->slice_pitch / side->pitch : 0,
    };
}

struct cu_copy_3d ws_copy_for_driver(const struct ws_transfer *transfer)
{
    return (struct cu_copy_3d){spell_side(&transfer->from, transfer->to.must_be_allocated),
                               spell_side(&transfer->to, transfer->from.must_be_allocated),
                               transfer->extent.width, transfer->extent.height, transfer->extent.depth};
}

enum cuda_error ws_cuMemcpy3DAsync(struct ws_call *call, const struct cu_copy_3d *given, ws_handle stream)
{
    struct cuda_copy_3d copy;
    WS_TRY(ws_copy_for_runtime(call, given, &copy));
    return ws_cudaMemcpy3DAsync(call, &copy, stream);
}

enum cuda_error ws_cuMemcpy3D(struct ws_call *call, const struct cu_copy_3d *copy)
{
    return ws_cuMemcpy3DAsync(call, copy, WS_BLOCKING);
}

static struct cu_side_3d deepen(struct cu_side_2d side)
{
    return (struct cu_side_3d){.XInBytes = side.XInBytes,
                               .Y = side.Y,
                               .MemoryType = side.MemoryType,
                               .Host = side.Host,
                               .Device = side.Device,
                               .Array = side.Array,
                               .Pitch = side.Pitch};
}

enum cuda_error ws_cuMemcpy2DAsync(struct ws_call *call, const struct cu_copy_2d *copy, ws_handle stream)
{
    WS_TRY(ws_require(call, copy, "the parameters"));
    struct cu_copy_3d deep = {deepen(copy->src), deepen(copy->dst), copy->WidthInBytes, copy->Height, 1};
    return ws_cuMemcpy3DAsync(call, &deep, stream);
}

enum cuda_error ws_cuMemcpy2D(struct ws_call *call, const struct cu_copy_2d *copy)
{
    return ws_cuMemcpy2DAsync(call, copy, WS_BLOCKING);
}

enum cuda_error ws_cuMemcpyHtoAAsync(struct ws_call *call, ws_handle to, size_t offset, const void *from,
                                     size_t size, ws_handle stream)
{
    return ws_cudaMemcpy2DToArrayAsync(call, to, offset, 0, from, size, size, 1, CUDA_MemcpyDefault, stream);
}

enum cuda_error ws_cuMemcpyHtoA(struct ws_call *call, ws_handle to, size_t offset, const void *from,
                                size_t size)
{
    return ws_cuMemcpyHtoAAsync(call, to, offset, from, size, WS_BLOCKING);
}

enum cuda_error ws_cuMemcpyAtoHAsync(struct ws_call *call, void *to, ws_handle from, size_t offset,
                                     size_t size, ws_handle stream)
{
    return ws_cudaMemcpy2DFromArrayAsync(call, to, size, from, offset, 0, size, 1, CUDA_MemcpyDefault,
                                         stream);
}

enum cuda_error ws_cuMemcpyAtoH(struct ws_call *call, void *to, ws_handle from, size_t offset, size_t size)
{
    return ws_cuMemcpyAtoHAsync(call, to, from, offset, size, WS_BLOCKING);
}

enum cuda_error ws_cuMemcpyAtoA(struct ws_call *call, ws_handle to, size_t to_offset, ws_handle from,
                                size_t from_offset, size_t size)
{
    return ws_cudaMemcpy2DArrayToArray(call, to, to_offset, 0, from, from_offset, 0, size, 1,
                                       CUDA_MemcpyDefault);
}

/* The width counts elements of `size` bytes. */
static enum cuda_error fill(struct ws_call *call, uint64_t to, size_t pitch, uint32_t value, uint32_t size,
                            size_t width, size_t height, ws_handle stream)
{
    WS_TRY(ws_check_range(call, "the number of elements", (int64_t)width, 0, INT64_MAX / size));
    if (to % size || (height > 1 && pitch % size))
        return ws_refuse(call, cudaErrorInvalidValue, "fill single bytes instead",
                         "the address or the pitch is not a multiple of %u", size);
    if (height > 1)
        WS_TRY(ws_check_range(call, "the pitch", (int64_t)pitch, (int64_t)(width * size), INT64_MAX));
    struct ws_transfer transfer = ws_transfer_in(stream, (struct cuda_extent){width * size, height, 1});
    transfer.to = (struct ws_transfer_side){.address = to, .pitch = height > 1 ? pitch : width * size};
    transfer.element_size = size;
    return ws_fill_memory(call, &transfer, value);
}

#define FILLS(bits)                                                                                    \
    enum cuda_error ws_cuMemsetD2D##bits##Async(struct ws_call *call, uint64_t to, size_t pitch,       \
                                                uint##bits##_t value, size_t width, size_t height,     \
                                                ws_handle stream)                                      \
    {                                                                                                  \
        return fill(call, to, pitch, value, sizeof value, width, height, stream);                      \
    }                                                                                                  \
    enum cuda_error ws_cuMemsetD2D##bits(struct ws_call *call, uint64_t to, size_t pitch,              \
                                         uint##bits##_t value, size_t width, size_t height)            \
    {                                                                                                  \
        return fill(call, to, pitch, value, sizeof value, width, height, WS_BLOCKING);                 \
    }                                                                                                  \
    enum cuda_error ws_cuMemsetD##bits##Async(struct ws_call *call, uint64_t to, uint##bits##_t value, \
                                              size_t count, ws_handle stream)                          \
    {                                                                                                  \
        return fill(call, to, 0, value, sizeof value, count, 1, stream);                               \
    }                                                                                                  \
    enum cuda_error ws_cuMemsetD##bits(struct ws_call *call, uint64_t to, uint##bits##_t value,        \
                                       size_t count)                                                   \
    {                                                                                                  \
        return fill(call, to, 0, value, sizeof value, count, 1, WS_BLOCKING);                          \
    }
FILLS(8)
FILLS(16)
FILLS(32)
