/* The copies that name an array by bytes and rows. */
#include "cuda/core/arrays.h"
#include "cuda/runtime/copies.h"

static struct ws_transfer_side in_array(ws_handle array, size_t x, size_t y)
{
    /* A null array is refused like any other that was never made. */
    return (struct ws_transfer_side){.array = array ? array : WS_BLOCKING, .start = {x, y, 0}};
}

static struct ws_transfer_side in_memory(const void *pointer, size_t pitch)
{
    return (struct ws_transfer_side){.address = (uintptr_t)pointer, .pitch = pitch};
}

static enum cuda_error copy_rows(struct ws_call *call, struct ws_transfer_side to,
                                 struct ws_transfer_side from, size_t width, size_t height, int kind,
                                 ws_handle stream)
{
    struct ws_transfer transfer = ws_transfer_in(stream, (struct cuda_extent){width, height, 1});
    transfer.to = to;
    transfer.from = from;
    WS_TRY(ws_direct_transfer(call, &transfer, kind));
    return ws_copy_memory(call, &transfer);
}

enum cuda_error ws_cudaMemcpy2DToArrayAsync(struct ws_call *call, ws_handle to, size_t x, size_t y,
                                            const void *from, size_t pitch, size_t width, size_t height,
                                            int kind, ws_handle stream)
{
    return copy_rows(call, in_array(to, x, y), in_memory(from, pitch), width, height, kind, stream);
}

enum cuda_error ws_cudaMemcpy2DToArray(struct ws_call *call, ws_handle to, size_t x, size_t y,
                                       const void *from, size_t pitch, size_t width, size_t height, int kind)
{
    return ws_cudaMemcpy2DToArrayAsync(call, to, x, y, from, pitch, width, height, kind, WS_BLOCKING);
}

enum cuda_error ws_cudaMemcpy2DFromArrayAsync(struct ws_call *call, void *to, size_t pitch, ws_handle from,
                                              size_t x, size_t y, size_t width, size_t height, int kind,
                                              ws_handle stream)
{
    return copy_rows(call, in_memory(to, pitch), in_array(from, x, y), width, height, kind, stream);
}

enum cuda_error ws_cudaMemcpy2DFromArray(struct ws_call *call, void *to, size_t pitch, ws_handle from,
                                         size_t x, size_t y, size_t width, size_t height, int kind)
{
    return ws_cudaMemcpy2DFromArrayAsync(call, to, pitch, from, x, y, width, height, kind, WS_BLOCKING);
}

enum cuda_error ws_cudaMemcpy2DArrayToArray(struct ws_call *call, ws_handle to, size_t to_x, size_t to_y,
                                            ws_handle from, size_t from_x, size_t from_y, size_t width,
                                            size_t height, int kind)
{
    return copy_rows(call, in_array(to, to_x, to_y), in_array(from, from_x, from_y), width, height, kind,
                     WS_BLOCKING);
}

/* A run of bytes goes on from the end of one row to the start of the next, as an array's memory does here. */
static enum cuda_error flatten(struct ws_call *call, struct ws_transfer_side *side, size_t size)
{
    struct ws_texture_image image;
    if (!side->array)
        return cudaSuccess;
    WS_TRY(ws_find_array_image(call, side->array, &image));
    uint64_t row = ws_image_row_bytes(&image), offset = side->start.y * row + side->start.x;
    WS_TRY(ws_check_range(call, "the offset in the row", (int64_t)side->start.x, 0, (int64_t)row - 1));
    WS_TRY(ws_check_range(call, "the row", (int64_t)side->start.y, 0, WS_MAX(image.height, 1) - 1));
    WS_TRY(
        ws_check_range(call, "the size", (int64_t)size, 0, (int64_t)(ws_image_slice_bytes(&image) - offset)));
    *side = in_memory((const void *)(image.address + offset), size);
    return cudaSuccess;
}

static enum cuda_error copy_run(struct ws_call *call, struct ws_transfer_side to,
                                struct ws_transfer_side from, size_t size, int kind, ws_handle stream)
{
    WS_TRY(ws_direct_transfer(call, &(struct ws_transfer){.to = to, .from = from}, kind));
    WS_TRY(flatten(call, &to, size));
    WS_TRY(flatten(call, &from, size));
    return copy_rows(call, to, from, size, 1, kind, stream);
}

enum cuda_error ws_cudaMemcpyToArrayAsync(struct ws_call *call, ws_handle to, size_t x, size_t y,
                                          const void *from, size_t size, int kind, ws_handle stream)
{
    return copy_run(call, in_array(to, x, y), in_memory(from, size), size, kind, stream);
}

enum cuda_error ws_cudaMemcpyToArray(struct ws_call *call, ws_handle to, size_t x, size_t y, const void *from,
                                     size_t size, int kind)
{
    return ws_cudaMemcpyToArrayAsync(call, to, x, y, from, size, kind, WS_BLOCKING);
}

enum cuda_error ws_cudaMemcpyFromArrayAsync(struct ws_call *call, void *to, ws_handle from, size_t x,
                                            size_t y, size_t size, int kind, ws_handle stream)
{
    return copy_run(call, in_memory(to, size), in_array(from, x, y), size, kind, stream);
}

enum cuda_error ws_cudaMemcpyFromArray(struct ws_call *call, void *to, ws_handle from, size_t x, size_t y,
                                       size_t size, int kind)
{
    return ws_cudaMemcpyFromArrayAsync(call, to, from, x, y, size, kind, WS_BLOCKING);
}

enum cuda_error ws_cudaMemcpyArrayToArray(struct ws_call *call, ws_handle to, size_t to_x, size_t to_y,
                                          ws_handle from, size_t from_x, size_t from_y, size_t size, int kind)
{
    return copy_run(call, in_array(to, to_x, to_y), in_array(from, from_x, from_y), size, kind, WS_BLOCKING);
}
