#include "cuda/core/transfers.h"

#include <inttypes.h>

#include "cuda/core/allocations.h"
#include "cuda/core/progress.h"
#include "cuda/core/refusal.h"

/* On an H100, an asynchronous copy of this much pageable memory to the device still returned at once, and
 * one of 32 MiB waited for its stream. */
enum { LARGEST_STAGED_COPY = 1 << 20 };

static bool is_empty(struct ws_extent extent)
{
    return !extent.width || !extent.height || !extent.depth;
}

/* From the first byte to just after the last; UINT64_MAX if that overflows. */
static uint64_t reach_of(const struct ws_side *side, struct ws_extent extent)
{
    uint64_t slices, rows, reach;
    bool overflows = __builtin_mul_overflow(extent.depth - 1, side->slice_pitch, &slices) ||
                     __builtin_mul_overflow(extent.height - 1, side->pitch, &rows) ||
                     __builtin_add_overflow(slices, rows, &reach) ||
                     __builtin_add_overflow(reach, extent.width, &reach);
    return overflows ? UINT64_MAX : reach;
}

enum cuda_error ws_check_fit(struct ws_call *call, const char *role, const struct ws_allocation *allocation,
                             uint64_t address, uint64_t size)
{
    uint64_t offset = address - allocation->address;
    if (offset <= allocation->size && size <= allocation->size - offset)
        return cudaSuccess;
    return ws_refuse(call, cudaErrorInvalidValue,
                     "sizes and offsets are in bytes: check them against the allocation",
                     "%s needs %" PRIu64 " byte%s from %s", role, size, ws_plural(size),
                     ws_describe_address(call, address).chars);
}

static enum cuda_error resolve(struct ws_call *call, const char *role, const struct ws_side *side,
                               struct ws_extent extent, struct ws_span *span)
{
    *span = (struct ws_span){ws_find_allocation(call->context, side->address), side->address, side->pitch};
    if (span->allocation)
        return ws_check_fit(call, role, span->allocation, side->address, reach_of(side, extent));
    if (!side->address || ws_is_device_address(side->address))
        return ws_refuse(call, cudaErrorInvalidValue,
                         "check that the memory was allocated, and not yet freed", "%s is %s", role,
                         ws_describe_address(call, side->address).chars);
    if (side->must_be_allocated)
        return ws_refuse(call, cudaErrorInvalidValue,
                         "the destination comes first: check the order of the pointers, and the direction",
                         "%s should be on the device, but is %s", role,
                         ws_describe_address(call, side->address).chars);
    return cudaSuccess;
}

static bool is_device_only(const struct ws_span *span)
{
    return span->allocation && !ws_is_host_visible(span->allocation);
}

static bool is_host_memory(const struct ws_span *span)
{
    return !is_device_only(span) && !(span->allocation && span->allocation->kind == WS_MEMORY_MANAGED);
}

/* As measured on an H100. */
static bool host_waits_for(const struct ws_copy *copy, const struct ws_transfer *transfer)
{
    if (!transfer->is_async)
        return !is_device_only(&copy->to) || !is_device_only(&copy->from);
    if (!copy->to.allocation || (is_host_memory(&copy->to) && is_host_memory(&copy->from)))
        return true;
    return !copy->from.allocation &&
           copy->width * copy->height * transfer->extent.depth > LARGEST_STAGED_COPY;
}

static enum cuda_error run(struct ws_call *call, struct ws_stream *queue, bool host_waits)
{
    if (host_waits)
        return ws_wait_for_stream(call, queue);
    ws_offer_work(call->context);
    return cudaSuccess;
}

enum cuda_error ws_copy_memory(struct ws_call *call, const struct ws_transfer *transfer)
{
    struct ws_stream_state stream;
    WS_TRY(ws_find_stream(call, transfer->stream, &stream));
    if (is_empty(transfer->extent))
        return cudaSuccess;
    struct ws_copy copy = {.width = transfer->extent.width, .height = transfer->extent.height};
    WS_TRY(resolve(call, "the destination", &transfer->to, transfer->extent, &copy.to));
    WS_TRY(resolve(call, "the source", &transfer->from, transfer->extent, &copy.from));
    for (size_t slice = 0; slice < transfer->extent.depth; slice++) {
        ws_stream_copy(stream.queue, &copy, call->site);
        copy.to.address += transfer->to.slice_pitch;
        copy.from.address += transfer->from.slice_pitch;
    }
    return run(call, stream.queue, host_waits_for(&copy, transfer));
}

enum cuda_error ws_fill_memory(struct ws_call *call, const struct ws_transfer *transfer, uint8_t value)
{
    struct ws_stream_state stream;
    WS_TRY(ws_find_stream(call, transfer->stream, &stream));
    if (is_empty(transfer->extent))
        return cudaSuccess;
    struct ws_fill fill = {
        .width = transfer->extent.width, .height = transfer->extent.height, .value = value};
    if (!ws_find_allocation(call->context, transfer->to.address))
        return ws_refuse(call, cudaErrorInvalidValue,
                         "pass memory that CUDA allocated, and has not yet freed", "the destination is %s",
                         ws_describe_address(call, transfer->to.address).chars);
    WS_TRY(resolve(call, "the destination", &transfer->to, transfer->extent, &fill.to));
    for (size_t slice = 0; slice < transfer->extent.depth; slice++) {
        ws_stream_fill(stream.queue, &fill, call->site);
        fill.to.address += transfer->to.slice_pitch;
    }
    return run(call, stream.queue, !transfer->is_async && !is_device_only(&fill.to));
}
