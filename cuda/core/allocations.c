#include "cuda/core/allocations.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/demangle.h"
#include "cuda/core/graph/capture.h"
#include "cuda/core/graph/memory.h"
#include "cuda/core/pools.h"
#include "cuda/core/progress.h"
#include "cuda/core/refusal.h"

static const struct {
    const char *name, *how_to_free;
} kind_texts[] = {
    [WS_MEMORY_DEVICE] = {"device", "free it with `cudaFree`"},
    [WS_MEMORY_CONSTANT] = {"constant", NULL},
    [WS_MEMORY_HEAP] = {"device heap", "free it with `free`, in a kernel"},
    [WS_MEMORY_MANAGED] = {"managed", "free it with `cudaFree`"},
    [WS_MEMORY_PINNED] = {"pinned", "free it with `cudaFreeHost`"},
    [WS_MEMORY_REGISTERED] = {"registered", "undo the registration with `cudaHostUnregister`"},
};

enum cuda_error ws_make_allocation(struct ws_call *call, enum ws_memory_kind kind, size_t size,
                                   struct ws_allocation **made)
{
    struct ws_context *context = call->context;
    struct ws_memory_request request = {.kind = kind, .size = size, .call = call->site};
    *made = ws_device_allocate(context->device, &request);
    if (!*made && context->is_holding_work) {
        ws_advance(context); /* It may free some. */
        *made = ws_device_allocate(context->device, &request);
    }
    if (!*made)
        return ws_refuse(call, cudaErrorMemoryAllocation,
                         (int64_t)size < 0 ? "the size looks like a negative number: check how it is computed"
                                           : "ask for less, or free what is no longer needed",
                         "there is no room for %zu bytes; %" PRIu64 " of the GPU's %" PRIu64 " are in use",
                         size, ws_memory_used(ws_device_memory(context->device)), context->gpu->memory_bytes);
    return cudaSuccess;
}

enum cuda_error ws_allocate(struct ws_call *call, void **pointer, enum ws_memory_kind kind, size_t size,
                            uint32_t flags)
{
    struct ws_allocation *allocation;
    WS_ANSWER(call, pointer, NULL);
    WS_TRY(ws_check_unsafe_call(call));
    if (size == 0)
        return cudaSuccess;
    WS_TRY(ws_make_allocation(call, kind, size, &allocation));
    allocation->flags = flags;
    *pointer = (void *)allocation->address;
    return cudaSuccess;
}

enum cuda_error ws_register_memory(struct ws_call *call, void *memory, size_t size, uint32_t flags)
{
    uint64_t address = (uintptr_t)memory;
    WS_TRY(ws_check_unsafe_call(call));
    WS_TRY(ws_require(call, memory, "the memory"));
    WS_TRY(ws_check_range(call, "the size", (int64_t)size, 1, INT64_MAX));
    const struct ws_allocation *known = ws_find_allocation(call->context, address);
    if (known ? known->kind != WS_MEMORY_REGISTERED : ws_is_device_address(address))
        return ws_refuse(call, cudaErrorInvalidValue, "register only memory from `malloc`, `new` or `mmap`",
                         "the pointer is %s", ws_describe_address(call, address).chars);
    struct ws_memory_request request = {
        .kind = WS_MEMORY_REGISTERED, .size = size, .call = call->site, .host_memory = memory};
    struct ws_allocation *allocation = ws_device_allocate(call->context->device, &request);
    if (!allocation)
        return ws_refuse(call, cudaErrorHostMemoryAlreadyRegistered, "register each range once",
                         "some of these %zu bytes are registered already", size);
    allocation->flags = flags;
    return cudaSuccess;
}

struct ws_allocation *ws_find_allocation(const struct ws_context *context, uint64_t address)
{
    struct ws_allocation *allocation = ws_memory_find(ws_device_memory(context->device), address);
    return allocation && !(allocation->flags & WS_ALLOCATION_DOOMED) ? allocation : NULL;
}

static bool is_freed(const struct ws_allocation *allocation)
{
    return !allocation->bytes || (allocation->flags & WS_ALLOCATION_DOOMED);
}

static void describe_allocation(const struct ws_allocation *allocation, struct ws_text *text)
{
    struct ws_arena scratch = {0};
    if (allocation->name)
        ws_text_printf(text, "the %" PRIu64 "-byte variable `%s`", allocation->size,
                       ws_demangle_variable(&scratch, allocation->name));
    else
        ws_text_printf(text, "a %s allocation of %" PRIu64 " byte%s", kind_texts[allocation->kind].name,
                       allocation->size, ws_plural(allocation->size));
    if (ws_awaits_its_node(allocation))
        ws_text_printf(text, " that its graph has not yet made");
    else if (is_freed(allocation))
        ws_text_printf(text, " that `%s` has freed",
                       allocation->freed_by.name ? allocation->freed_by.name : "free");
    ws_arena_free(&scratch);
}

/* It gives no host address, since those change from run to run. */
struct ws_description ws_describe_address(struct ws_call *call, uint64_t address)
{
    const struct ws_allocation *allocation = ws_find_allocation(call->context, address);
    if (!allocation && ws_is_device_address(address))
        allocation = ws_memory_nearest(ws_device_memory(call->context->device), address);
    struct ws_text text = {0};
    if (allocation) {
        call->is_about_memory = true;
        call->created_by = allocation->allocated_by;
        call->destroyed_by = allocation->freed_by;
        if (address == allocation->address)
            ws_text_printf(&text, "the start of ");
        else
            ws_text_printf(&text, "byte %" PRId64 " of ", (int64_t)(address - allocation->address));
        describe_allocation(allocation, &text);
    } else if (ws_is_device_address(address)) {
        ws_text_printf(&text, "0x%" PRIx64 ", which is near no allocation", address);
    } else {
        ws_text_printf(&text, address ? "an address that CUDA did not allocate" : "null");
    }
    struct ws_description description;
    snprintf(description.chars, sizeof description.chars, "%s", text.chars);
    ws_text_free(&text);
    return description;
}

enum cuda_error ws_find_freeable(struct ws_call *call, uint64_t address, ws_memory_kinds kinds,
                                 struct ws_allocation **found)
{
    struct ws_graph_memory *of_graph = ws_find_graph_memory(call->context, address);
    struct ws_allocation *allocation = ws_find_allocation(call->context, address);
    if (of_graph)
        allocation = of_graph->is_live ? &of_graph->record : NULL;
    *found = allocation;
    const char *help;
    if (ws_is_reservable_address(address))
        help = "undo `cuMemMap` with `cuMemUnmap`";
    else if (!allocation)
        help = "free each allocation once, and only one that CUDA made";
    else if (allocation->is_variable)
        help = "a variable lives as long as the program, and needs no freeing";
    else if (!(kinds & WS_MEMORY_BIT(allocation->kind)))
        help = kind_texts[allocation->kind].how_to_free;
    else if (allocation->address != address)
        help = "pass the start of the allocation";
    else
        return cudaSuccess;
    return ws_refuse(call, cudaErrorInvalidValue, help, "the pointer is %s",
                     ws_describe_address(call, address).chars);
}

void ws_disown(struct ws_call *call, struct ws_allocation *allocation)
{
    struct ws_graph_memory *of_graph = ws_find_graph_memory(call->context, allocation->address);
    if (of_graph)
        ws_set_graph_memory_live(call->context, of_graph, false);
    else
        allocation->flags |= WS_ALLOCATION_DOOMED;
    allocation->freed_by = call->site;
    ws_return_to_pool(call->context, allocation);
}

enum cuda_error ws_free_after_queued_work(struct ws_call *call, void *pointer, ws_memory_kinds kinds)
{
    struct ws_context *context = call->context;
    struct ws_allocation *allocation;
    WS_TRY(ws_find_freeable(call, (uintptr_t)pointer, kinds, &allocation));
    struct ws_mark *queued = ws_device_mark(context->device);
    ws_disown(call, allocation);
    if (!ws_mark_is_reached(queued))
        ws_stream_release(ws_branch_after(queued, (struct ws_graph_place){0}), allocation, call->site);
    else if ((allocation = ws_memory_find(ws_device_memory(context->device), (uintptr_t)pointer)))
        ws_device_free(context->device, allocation, call->site);
    ws_mark_release(queued);
    return cudaSuccess;
}

enum cuda_error ws_free(struct ws_call *call, void *pointer, ws_memory_kinds kinds)
{
    struct ws_allocation *allocation;
    WS_TRY(ws_check_unsafe_call(call));
    WS_TRY(ws_find_freeable(call, (uintptr_t)pointer, kinds, &allocation));
    if (allocation->flags & WS_ALLOCATION_POOLED)
        ws_advance(call->context);
    else
        WS_TRY(ws_wait_for_device(call));
    return ws_free_after_queued_work(call, pointer, kinds);
}
