/* cudaMemcpy and cudaMemset in all their shapes. A blocking call is its asynchronous twin with WS_BLOCKING in
 * place of a stream, and the simpler shapes are cases of the three-dimensional one. */
#include "cuda/runtime/copies.h"

#include "cuda/core/arrays.h"

static const char pitch_help[] = "pitches and widths are in bytes, and a pitch is at least the width";

struct ws_transfer ws_transfer_in(ws_handle stream, struct cuda_extent extent)
{
    return (struct ws_transfer){
        .extent = {extent.width, extent.height, extent.depth},
        .stream = stream == WS_BLOCKING ? WS_STREAM_DEFAULT : stream,
        .is_async = stream != WS_BLOCKING,
    };
}

static struct ws_transfer_side side_of(ws_handle array, struct cuda_pitched_pointer box,
                                       struct cuda_position start)
{
    return (struct ws_transfer_side){.address = (uintptr_t)box.ptr,
                                     .pitch = box.pitch,
                                     .slice_pitch = box.pitch * box.ysize,
                                     .array = array,
                                     .start = {start.x, start.y, start.z}};
}

static enum cuda_error check_pitch(struct ws_call *call, const struct ws_transfer_side *side,
                                   struct ws_extent extent)
{
    if (side->array || !extent.width || !extent.height || !extent.depth)
        return cudaSuccess;
    if (extent.width > side->pitch)
        return ws_refuse(call, extent.height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue,
                         pitch_help, "a row of %zu bytes exceeds the pitch of %zu", extent.width,
                         side->pitch);
    size_t rows = side->slice_pitch / side->pitch;
    if ((extent.height > 1 && side->start.x > side->pitch - extent.width) ||
        (extent.depth > 1 && side->start.y + extent.height > rows))
        return ws_refuse(call, cudaErrorInvalidValue, "check the position against the pitch and `ysize`",
                         "%zu rows of %zu bytes, from byte %zu of row %zu, do not fit %zu rows of %zu",
                         extent.height, extent.width, side->start.x, side->start.y, rows, side->pitch);
    return cudaSuccess;
}

enum cuda_error ws_direct_transfer(struct ws_call *call, struct ws_transfer *transfer, int kind)
{
    if (kind < CUDA_MemcpyHostToHost || kind > CUDA_MemcpyDefault)
        return ws_refuse(call, cudaErrorInvalidMemcpyDirection, "the size comes before the direction",
                         "%d is not a `cudaMemcpyKind`", kind);
    /* A GPU checks only the side that is said to be on the device, and goes by the address for the other. */
    transfer->to.must_be_allocated = kind == CUDA_MemcpyHostToDevice || kind == CUDA_MemcpyDeviceToDevice;
    transfer->from.must_be_allocated = kind == CUDA_MemcpyDeviceToHost || kind == CUDA_MemcpyDeviceToDevice;
    if (kind != CUDA_MemcpyDefault && ((transfer->to.array && !transfer->to.must_be_allocated) ||
                                       (transfer->from.array && !transfer->from.must_be_allocated)))
        return ws_refuse(call, cudaErrorInvalidMemcpyDirection, "pass `cudaMemcpyDefault`",
                         "direction %d does not have the array on the device", kind);
    WS_TRY(check_pitch(call, &transfer->to, transfer->extent));
    return check_pitch(call, &transfer->from, transfer->extent);
}

/* With an array, the width and both x count elements. `size` is theirs, or 0 before one is met. */
static enum cuda_error find_element_size(struct ws_call *call, const struct ws_transfer_side *side,
                                         size_t *size)
{
    struct ws_texture_image image;
    if (!side->array)
        return cudaSuccess;
    WS_TRY(ws_find_array_image(call, side->array, &image));
    if (side->address || (*size && *size != ws_texel_bytes(image.format)))
        return ws_refuse(call, cudaErrorInvalidValue, "clear the parameters before filling them in", "%s",
                         side->address ? "a side has both an array and a pointer"
                                       : "the elements of the two arrays differ in size");
    *size = ws_texel_bytes(image.format);
    return cudaSuccess;
}

enum cuda_error ws_read_copy(struct ws_call *call, const struct cuda_copy_3d *copy, ws_handle stream,
                             struct ws_transfer *transfer)
{
    size_t element_size = 0;
    WS_TRY(ws_require(call, copy, "the parameters"));
    *transfer = ws_transfer_in(stream, copy->extent);
    transfer->to = side_of(copy->dstArray, copy->dstPtr, copy->dstPos);
    transfer->from = side_of(copy->srcArray, copy->srcPtr, copy->srcPos);
    WS_TRY(find_element_size(call, &transfer->to, &element_size));
    WS_TRY(find_element_size(call, &transfer->from, &element_size));
    transfer->element_size = element_size;
    transfer->extent.width *= WS_MAX(element_size, 1);
    transfer->to.start.x *= WS_MAX(element_size, 1);
    transfer->from.start.x *= WS_MAX(element_size, 1);
    return ws_direct_transfer(call, transfer, copy->kind);
}

enum cuda_error ws_cudaMemcpy3DAsync(struct ws_call *call, const struct cuda_copy_3d *copy, ws_handle stream)
{
    struct ws_transfer transfer;
    WS_TRY(ws_read_copy(call, copy, stream, &transfer));
    return ws_copy_memory(call, &transfer);
}

enum cuda_error ws_cudaMemcpy3D(struct ws_call *call, const struct cuda_copy_3d *copy)
{
    return ws_cudaMemcpy3DAsync(call, copy, WS_BLOCKING);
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
    return ws_cudaMemcpy2DAsync(call, to, to_pitch, from, from_pitch, width, height, kind, WS_BLOCKING);
}

enum cuda_error ws_cudaMemcpyAsync(struct ws_call *call, void *to, const void *from, size_t size, int kind,
                                   ws_handle stream)
{
    return ws_cudaMemcpy2DAsync(call, to, size, from, size, size, 1, kind, stream);
}

enum cuda_error ws_cudaMemcpy(struct ws_call *call, void *to, const void *from, size_t size, int kind)
{
    return ws_cudaMemcpyAsync(call, to, from, size, kind, WS_BLOCKING);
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
    return ws_cudaMemcpyPeerAsync(call, to, to_device, from, from_device, size, WS_BLOCKING);
}

enum cuda_error ws_cudaMemcpy3DPeerAsync(struct ws_call *call, const struct cuda_peer_copy_3d *given,
                                         ws_handle stream)
{
    WS_TRY(ws_require(call, given, "the parameters"));
    WS_TRY(ws_check_device_number(call, given->dstDevice));
    WS_TRY(ws_check_device_number(call, given->srcDevice));
    struct cuda_copy_3d copy = {given->srcArray, given->srcPos, given->srcPtr, given->dstArray,
                                given->dstPos,   given->dstPtr, given->extent, CUDA_MemcpyDeviceToDevice};
    return ws_cudaMemcpy3DAsync(call, &copy, stream);
}

enum cuda_error ws_cudaMemcpy3DPeer(struct ws_call *call, const struct cuda_peer_copy_3d *given)
{
    return ws_cudaMemcpy3DPeerAsync(call, given, WS_BLOCKING);
}

enum cuda_error ws_find_in_symbol(struct ws_call *call, const void *symbol, size_t size, size_t offset,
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
    WS_TRY(ws_find_in_symbol(call, symbol, size, offset, kind, CUDA_MemcpyHostToDevice, &to));
    return ws_cudaMemcpyAsync(call, to, from, size, kind, stream);
}

enum cuda_error ws_cudaMemcpyToSymbol(struct ws_call *call, const void *symbol, const void *from, size_t size,
                                      size_t offset, int kind)
{
    return ws_cudaMemcpyToSymbolAsync(call, symbol, from, size, offset, kind, WS_BLOCKING);
}

enum cuda_error ws_cudaMemcpyFromSymbolAsync(struct ws_call *call, void *to, const void *symbol, size_t size,
                                             size_t offset, int kind, ws_handle stream)
{
    void *from;
    WS_TRY(ws_find_in_symbol(call, symbol, size, offset, kind, CUDA_MemcpyDeviceToHost, &from));
    return ws_cudaMemcpyAsync(call, to, from, size, kind, stream);
}

enum cuda_error ws_cudaMemcpyFromSymbol(struct ws_call *call, void *to, const void *symbol, size_t size,
                                        size_t offset, int kind)
{
    return ws_cudaMemcpyFromSymbolAsync(call, to, symbol, size, offset, kind, WS_BLOCKING);
}

enum cuda_error ws_cudaMemset3DAsync(struct ws_call *call, struct cuda_pitched_pointer box, int value,
                                     struct cuda_extent extent, ws_handle stream)
{
    if (extent.width > box.pitch && extent.height > 1)
        return ws_refuse(call, cudaErrorInvalidValue, pitch_help,
                         "a row of %zu bytes exceeds the pitch of %zu", extent.width, box.pitch);
    struct ws_transfer transfer = ws_transfer_in(stream, extent);
    transfer.to = side_of(0, box, (struct cuda_position){0});
    return ws_fill_memory(call, &transfer, (uint8_t)value);
}

enum cuda_error ws_cudaMemset3D(struct ws_call *call, struct cuda_pitched_pointer box, int value,
                                struct cuda_extent extent)
{
    return ws_cudaMemset3DAsync(call, box, value, extent, WS_BLOCKING);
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
    return ws_cudaMemset2DAsync(call, to, pitch, value, width, height, WS_BLOCKING);
}

enum cuda_error ws_cudaMemsetAsync(struct ws_call *call, void *to, int value, size_t size, ws_handle stream)
{
    return ws_cudaMemset2DAsync(call, to, size, value, size, 1, stream);
}

enum cuda_error ws_cudaMemset(struct ws_call *call, void *to, int value, size_t size)
{
    return ws_cudaMemsetAsync(call, to, value, size, WS_BLOCKING);
}
