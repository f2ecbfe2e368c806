#include "cuda/core/transfers.h"

#include <inttypes.h>

#include "cuda/core/allocations.h"
#include "cuda/core/arrays.h"
#include "cuda/core/graph/memory.h"
#include "cuda/core/host_functions.h"
#include "cuda/core/operation.h"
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
static uint64_t reach_of(const struct ws_transfer_side *side, struct ws_extent extent)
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
    if (ws_lies_within(address - allocation->address, size, allocation->size))
        return cudaSuccess;
    return ws_refuse(call, cudaErrorInvalidValue,
                     "sizes and offsets are in bytes: check them against the allocation",
                     "%s needs %" PRIu64 " byte%s from %s", role, size, ws_plural(size),
                     ws_describe_address(call, address).chars);
}

static struct ws_allocation *find_allocation(const struct ws_context *context, uint64_t address)
{
    struct ws_graph_memory *of_graph = ws_find_graph_memory(context, address);
    return of_graph ? &of_graph->record : ws_find_allocation(context, address);
}

static enum cuda_error lay_out_array(struct ws_call *call, const char *role, struct ws_transfer_side *side,
                                     struct ws_extent extent)
{
    struct ws_texture_image image;
    WS_TRY(ws_find_array_image(call, side->array, &image));
    struct ws_extent size = {ws_image_row_bytes(&image), WS_MAX(image.height, 1), WS_MAX(image.depth, 1)};
    struct ws_position start = side->start;
    side->address = image.address;
    side->pitch = size.width;
    side->slice_pitch = ws_image_slice_bytes(&image);
    if (ws_lies_within(start.x, extent.width, size.width) &&
        ws_lies_within(start.y, extent.height, size.height) &&
        ws_lies_within(start.z, extent.depth, size.depth))
        return cudaSuccess;
    call->created_by = ws_handle_origin(call->context, side->array);
    return ws_refuse(
        call, cudaErrorInvalidValue,
        "widths and offsets count bytes in the 2D calls, and an array's elements in the 3D ones",
        "%s needs (%zu,%zu,%zu) bytes, rows and slices from (%zu,%zu,%zu) of an array of (%zu,%zu,%zu)", role,
        extent.width, extent.height, extent.depth, start.x, start.y, start.z, size.width, size.height,
        size.depth);
}

/* Leaves the side as the address of its first byte, and its pitches. */
static enum cuda_error resolve(struct ws_call *call, const char *role, struct ws_transfer_side *side,
                               struct ws_extent extent, struct ws_span *span)
{
    if (side->array)
        WS_TRY(lay_out_array(call, role, side, extent));
    if (side->address)
        side->address += side->start.z * side->slice_pitch + side->start.y * side->pitch + side->start.x;
    *span = (struct ws_span){find_allocation(call->context, side->address), side->address, side->pitch};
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

static enum cuda_error begin_operation(struct ws_call *call, enum ws_node_kind kind,
                                       const struct ws_transfer *transfer, struct ws_operation *operation)
{
    *operation = (struct ws_operation){.kind = kind, .site = call->site, .transfer.request = *transfer};
    if (is_empty(transfer->extent))
        return ws_refuse(call, cudaErrorInvalidValue, "use an empty node, or disable this one",
                         "a node cannot copy or set 0 bytes");
    struct ws_transfer_work *work = &operation->transfer;
    struct ws_transfer_side to = transfer->to;
    work->first_slice = (struct ws_copy){.width = transfer->extent.width, .height = transfer->extent.height};
    WS_TRY(resolve(call, "the destination", &to, transfer->extent, &work->first_slice.to));
    work->to_slice_pitch = to.slice_pitch;
    return cudaSuccess;
}

enum cuda_error ws_memcpy_operation(struct ws_call *call, const struct ws_transfer *transfer,
                                    struct ws_operation *operation)
{
    struct ws_transfer_side from = transfer->from;
    WS_TRY(begin_operation(call, WS_NODE_COPY, transfer, operation));
    WS_TRY(resolve(call, "the source", &from, transfer->extent, &operation->transfer.first_slice.from));
    operation->transfer.from_slice_pitch = from.slice_pitch;
    return cudaSuccess;
}

enum cuda_error ws_memset_operation(struct ws_call *call, const struct ws_transfer *transfer, uint32_t value,
                                    struct ws_operation *operation)
{
    uint64_t address = transfer->to.address;
    uint32_t size = WS_MAX(transfer->element_size, 1);
    if (!find_allocation(call->context, address))
        return ws_refuse(call, cudaErrorInvalidValue,
                         "pass memory that CUDA allocated, and has not yet freed", "the destination is %s",
                         ws_describe_address(call, address).chars);
    if (address % size || (transfer->extent.height > 1 && transfer->to.pitch % size))
        return ws_refuse(call, cudaErrorInvalidValue, "align the address and the pitch to the element",
                         "a row is not aligned to %u bytes", size);
    WS_TRY(begin_operation(call, WS_NODE_FILL, transfer, operation));
    operation->transfer.value = value;
    return cudaSuccess;
}

static uint32_t pattern_of(const struct ws_transfer_work *fill)
{
    unsigned bits = 8 * WS_MAX(fill->request.element_size, 1);
    return (fill->value & ws_bit_mask(bits)) * (UINT32_MAX / ws_bit_mask(bits));
}

void ws_queue_transfer(const struct ws_operation *operation, struct ws_stream *queue, bool reads_as_it_runs)
{
    const struct ws_transfer_work *work = &operation->transfer;
    struct ws_copy slice = work->first_slice;
    ws_context()->writes_pageable_late |= reads_as_it_runs && !slice.to.allocation;
    for (size_t i = 0; i < work->request.extent.depth; i++) {
        if (operation->kind == WS_NODE_FILL)
            ws_stream_fill_pattern(queue, &(struct ws_fill){slice.to, slice.width, slice.height, 0},
                                   pattern_of(work), operation->site);
        else
            (reads_as_it_runs ? ws_stream_copy_in_place : ws_stream_copy)(queue, &slice, operation->site);
        slice.to.address += work->to_slice_pitch;
        slice.from.address += work->from_slice_pitch;
    }
}

static bool may_yet_write_pageable(const struct ws_context *context)
{
    return ws_host_work(context) != WS_HOST_IDLE ||
           (context->has_pending_work && context->writes_pageable_late);
}

static enum cuda_error submit(struct ws_call *call, struct ws_operation *operation, bool host_waits)
{
    const struct ws_transfer *transfer = &operation->transfer.request;
    struct ws_stream_state *stream;
    struct ws_stream *queue;
    WS_TRY(ws_find_stream(call, transfer->stream, &stream));
    if (transfer->is_async ? stream->capture || !host_waits : !stream->capture && !host_waits)
        return ws_submit(call, transfer->stream, operation);
    WS_TRY(ws_use_stream_now(call, transfer->stream, "a copy or memset that is not asynchronous", &queue));
    /* A GPU reads the source only after the stream's earlier work. */
    ws_queue_transfer(operation, queue, may_yet_write_pageable(call->context));
    return ws_wait_for_stream(call, queue);
}

enum cuda_error ws_copy_memory(struct ws_call *call, const struct ws_transfer *transfer)
{
    struct ws_operation operation;
    WS_TRY(ws_find_stream(call, transfer->stream, NULL));
    if (is_empty(transfer->extent))
        return cudaSuccess;
    WS_TRY(ws_memcpy_operation(call, transfer, &operation));
    return submit(call, &operation, host_waits_for(&operation.transfer.first_slice, transfer));
}

enum cuda_error ws_fill_memory(struct ws_call *call, const struct ws_transfer *transfer, uint32_t value)
{
    struct ws_operation operation;
    WS_TRY(ws_find_stream(call, transfer->stream, NULL));
    if (is_empty(transfer->extent))
        return cudaSuccess;
    WS_TRY(ws_memset_operation(call, transfer, value, &operation));
    return submit(call, &operation,
                  !transfer->is_async && !is_device_only(&operation.transfer.first_slice.to));
}
