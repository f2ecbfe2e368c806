/* cudaMemcpy and cudaMemset in all their shapes. A blocking call is its asynchronous twin with BLOCKING in
 * place of a stream, and the simpler shapes are cases of the three-dimensional one. */
#include "cuda/core/transfers.h"
#include "cuda/runtime/calls.h"

/* No handle has this value. */
#define BLOCKING UINTPTR_MAX

static const char pitch_help[] = "pitches and widths are in bytes, and a pitch is at least the width";

static struct ws_transfer transfer_in(ws_handle stream, struct cuda_extent extent)
{
    return (struct ws_transfer){
        .extent = {extent.width, extent.height, extent.depth},
        .stream = stream == BLOCKING ? WS_STREAM_DEFAULT : stream,
        .is_async = stream != BLOCKING,
    };
}

static struct ws_side side_of(struct cuda_pitched_pointer box, struct cuda_position start)
{
    size_t slice_pitch = box.pitch * box.ysize;
    uint64_t address = (uintptr_t)box.ptr + start.z * slice_pitch + start.y * box.pitch + start.x;
    return (struct ws_side){.address = address, .pitch = box.pitch, .slice_pitch = slice_pitch};
}

enum cuda_error ws_cudaMemcpy3DAsync(struct ws_call *call, const struct cuda_copy_3d *copy, ws_handle stream)
{
    WS_TRY(ws_require(call, copy, "the parameters"));
    if (copy->srcArray || copy->dstArray)
        ws_unsupported(call, "CUDA arrays");
    if (copy->kind < CUDA_MemcpyHostToHost || copy->kind > CUDA_MemcpyDefault)
        return ws_refuse(call, cudaErrorInvalidMemcpyDirection, "the size comes before the direction",
                         "%d is not a `cudaMemcpyKind`", copy->kind);
    size_t pitch = WS_MIN(copy->dstPtr.pitch, copy->srcPtr.pitch);
    enum cuda_error pitch_error =
        copy->extent.height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue;
    if (copy->extent.width > pitch && copy->extent.height && copy->extent.depth)
        return ws_refuse(call, pitch_error, pitch_help, "a row of %zu bytes exceeds the pitch of %zu",
                         copy->extent.width, pitch);

    struct ws_transfer transfer = transfer_in(stream, copy->extent);
    transfer.to = side_of(copy->dstPtr, copy->dstPos);
    transfer.from = side_of(copy->srcPtr, copy->srcPos);
    /* A GPU checks only the side that is said to be on the device, and goes by the address for the other. */
    transfer.to.must_be_allocated =
        copy->kind == CUDA_MemcpyHostToDevice || copy->kind == CUDA_MemcpyDeviceToDevice;
    transfer.from.must_be_allocated =
        copy->kind == CUDA_MemcpyDeviceToHost || copy->kind == CUDA_MemcpyDeviceToDevice;
    return ws_copy_memory(call, &transfer);
}

enum cuda_error ws_cudaMemcpy3D(struct ws_call *call, const struct cuda_copy_3d *copy)
{
    return ws_cudaMemcpy3DAsync(call, copy, BLOCKING);
}

enum cuda_error ws_cudaMemcpy2DAsync(struct ws_call *call, void *to, size_t to_pitch, const void *from,
                                     size_t from_pitch, size_t width, size_t height, int kind,
                                     ws_handle stream)
{
    struct cuda_copy_3d copy = {
        .srcPtr = {(void *)from, from_pitch, width, height},
        .dstPtr = {to, to_pitch, width, height},
        .extent = {width, height, 1},
        .kind = kind,
    };
    return ws_cudaMemcpy3DAsync(call, &copy, stream);
}

enum cuda_error ws_cudaMemcpy2D(struct ws_call *call, void *to, size_t to_pitch, const void *from,
                                size_t from_pitch, size_t width, size_t height, int kind)
{
    return ws_cudaMemcpy2DAsync(call, to, to_pitch, from, from_pitch, width, height, kind, BLOCKING);
}

enum cuda_error ws_cudaMemcpyAsync(struct ws_call *call, void *to, const void *from, size_t size, int kind,
                                   ws_handle stream)
{
    return ws_cudaMemcpy2DAsync(call, to, size, from, size, size, 1, kind, stream);
}

enum cuda_error ws_cudaMemcpy(struct ws_call *call, void *to, const void *from, size_t size, int kind)
{
    return ws_cudaMemcpyAsync(call, to, from, size, kind, BLOCKING);
}

enum cuda_error ws_cudaMemcpyPeerAsync(struct ws_call *call, void *to, int to_device, const void *from,
                                       int from_device, size_t size, ws_handle stream)
{
    WS_TRY(ws_check_device_number(call, to_device));
    WS_TRY(ws_check_device_number(call, from_device));
    return ws_cudaMemcpyAsync(call, to, from, size, CUDA_MemcpyDeviceToDevice, stream);
}

enum cuda_error ws_cudaMemcpyPeer(struct ws_call *call, void *to, int to_device, const void *from,
                                  int from_device, size_t size)
{
    return ws_cudaMemcpyPeerAsync(call, to, to_device, from, from_device, size, BLOCKING);
}

/* `usual_kind` is the direction between the variable and the host. */
static enum cuda_error find_in_symbol(struct ws_call *call, const void *symbol, size_t size, size_t offset,
                                      int kind, int usual_kind, void **address)
{
    struct ws_allocation *variable;
    WS_TRY(ws_find_variable(call, symbol, &variable));
    WS_TRY(ws_check_fit(call, "the copy", variable, variable->address + offset, size));
    if (kind != usual_kind && kind != CUDA_MemcpyDeviceToDevice && kind != CUDA_MemcpyDefault)
        return ws_refuse(call, cudaErrorInvalidMemcpyDirection,
                         "leave the direction out, or pass `cudaMemcpyDefault`",
                         "direction %d does not have the variable on the device", kind);
    *address = (void *)(variable->address + offset);
    return cudaSuccess;
}

enum cuda_error ws_cudaMemcpyToSymbolAsync(struct ws_call *call, const void *symbol, const void *from,
                                           size_t size, size_t offset, int kind, ws_handle stream)
{
    void *to;
    WS_TRY(find_in_symbol(call, symbol, size, offset, kind, CUDA_MemcpyHostToDevice, &to));
    return ws_cudaMemcpyAsync(call, to, from, size, kind, stream);
}

enum cuda_error ws_cudaMemcpyToSymbol(struct ws_call *call, const void *symbol, const void *from, size_t size,
                                      size_t offset, int kind)
{
    return ws_cudaMemcpyToSymbolAsync(call, symbol, from, size, offset, kind, BLOCKING);
}

enum cuda_error ws_cudaMemcpyFromSymbolAsync(struct ws_call *call, void *to, const void *symbol, size_t size,
                                             size_t offset, int kind, ws_handle stream)
{
    void *from;
    WS_TRY(find_in_symbol(call, symbol, size, offset, kind, CUDA_MemcpyDeviceToHost, &from));
    return ws_cudaMemcpyAsync(call, to, from, size, kind, stream);
}

enum cuda_error ws_cudaMemcpyFromSymbol(struct ws_call *call, void *to, const void *symbol, size_t size,
                                        size_t offset, int kind)
{
    return ws_cudaMemcpyFromSymbolAsync(call, to, symbol, size, offset, kind, BLOCKING);
}

enum cuda_error ws_cudaMemset3DAsync(struct ws_call *call, struct cuda_pitched_pointer box, int value,
                                     struct cuda_extent extent, ws_handle stream)
{
    if (extent.width > box.pitch && extent.height > 1)
        return ws_refuse(call, cudaErrorInvalidValue, pitch_help,
                         "a row of %zu bytes exceeds the pitch of %zu", extent.width, box.pitch);
    struct ws_transfer transfer = transfer_in(stream, extent);
    transfer.to = side_of(box, (struct cuda_position){0});
    return ws_fill_memory(call, &transfer, (uint8_t)value);
}

enum cuda_error ws_cudaMemset3D(struct ws_call *call, struct cuda_pitched_pointer box, int value,
                                struct cuda_extent extent)
{
    return ws_cudaMemset3DAsync(call, box, value, extent, BLOCKING);
}

enum cuda_error ws_cudaMemset2DAsync(struct ws_call *call, void *to, size_t pitch, int value, size_t width,
                                     size_t height, ws_handle stream)
{
    return ws_cudaMemset3DAsync(call, (struct cuda_pitched_pointer){to, pitch, width, height}, value,
                                (struct cuda_extent){width, height, 1}, stream);
}

enum cuda_error ws_cudaMemset2D(struct ws_call *call, void *to, size_t pitch, int value, size_t width,
                                size_t height)
{
    return ws_cudaMemset2DAsync(call, to, pitch, value, width, height, BLOCKING);
}

enum cuda_error ws_cudaMemsetAsync(struct ws_call *call, void *to, int value, size_t size, ws_handle stream)
{
    return ws_cudaMemset2DAsync(call, to, size, value, size, 1, stream);
}

enum cuda_error ws_cudaMemset(struct ws_call *call, void *to, int value, size_t size)
{
    return ws_cudaMemsetAsync(call, to, value, size, BLOCKING);
}
