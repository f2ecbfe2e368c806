#include "cuda/core/graph/memory.h"

#include "cuda/core/allocations.h"
#include "cuda/core/pools.h"
#include "cuda/core/refusal.h"

enum cuda_error ws_allocation_operation(struct ws_call *call, enum ws_memory_kind kind, size_t size,
                                        struct ws_operation *operation)
{
    struct ws_allocation *first;
    if (kind != WS_MEMORY_DEVICE)
        ws_unsupported(call, "a graph that allocates host or managed memory");
    WS_TRY(ws_check_range(call, "the size", (int64_t)size, 1, INT64_MAX));
    WS_TRY(ws_make_allocation(call, kind, size, &first));
    ws_device_free(call->context->device, first, (struct ws_host_call){0});
    struct ws_graph_memory *memory = WS_NEW(struct ws_graph_memory);
    memory->record = *first;
    memory->record.flags = WS_ALLOCATION_POOLED;
    WS_VEC_PUSH(&call->context->graph_memory, memory);
    *operation = (struct ws_operation){.kind = WS_NODE_ALLOCATE, .site = call->site, .memory = memory};
    return cudaSuccess;
}

enum cuda_error ws_free_node_operation(struct ws_call *call, uint64_t address, struct ws_operation *operation)
{
    struct ws_graph_memory *memory = ws_find_graph_memory(call->context, address);
    if (!memory || memory->record.address != address)
        return ws_refuse(call, cudaErrorInvalidValue, "a graph can free only what a graph allocates",
                         "the pointer is %s", ws_describe_address(call, address).chars);
    *operation = (struct ws_operation){.kind = WS_NODE_FREE, .site = call->site, .memory = memory};
    return cudaSuccess;
}

/* CUDA's reference: the graph that allocates may free, or else any number of others, and each once. */
enum cuda_error ws_check_memory_node(struct ws_call *call, const struct ws_operation *operation,
                                     uint64_t graph_id)
{
    if (operation->kind != WS_NODE_FREE || !operation->memory->freeing_graph)
        return cudaSuccess;
    uint64_t owner = operation->memory->owner, other = operation->memory->freeing_graph;
    if (graph_id != other && graph_id != owner && other != owner)
        return cudaSuccess;
    return ws_refuse(call, cudaErrorInvalidValue, "free each allocation once",
                     "a node frees this memory already");
}

void ws_note_memory_node(const struct ws_operation *operation, uint64_t graph_id)
{
    if (operation->kind == WS_NODE_ALLOCATE)
        operation->memory->owner = graph_id;
    else if (operation->kind == WS_NODE_FREE)
        operation->memory->freeing_graph = graph_id;
}

static int compare_address(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct ws_allocation *record = &(*(struct ws_graph_memory *const *)item)->record;
    return address < record->address ? -1 : address - record->address >= record->size;
}

/* Addresses rise in the order of allocation. */
struct ws_graph_memory *ws_find_graph_memory(const struct ws_context *context, uint64_t address)
{
    if (!context->graph_memory.count)
        return NULL;
    struct ws_graph_memory **found =
        (struct ws_graph_memory **)bsearch(&address, (const void *)context->graph_memory.items,
                                           context->graph_memory.count, sizeof *found, compare_address);
    return found ? *found : NULL;
}

void ws_set_graph_memory_live(struct ws_context *context, struct ws_graph_memory *memory, bool is_live)
{
    ws_add_usage(&context->graph_usage, (is_live - memory->is_live) * (int64_t)memory->record.size);
    memory->is_live = is_live;
}

/* Graphs outlive a reset, and their nodes keep these. */
void ws_reset_graph_memory(struct ws_context *context)
{
    WS_VEC_EACH (memory, &context->graph_memory)
        (*memory)->is_live = false;
    context->graph_usage = (struct ws_usage){0};
}
