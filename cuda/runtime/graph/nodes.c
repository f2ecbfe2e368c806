/* Giving a node its parameters. Each type has a call that adds such a node, one that changes it, and one that
 * changes its copy in an executable graph. All are cases of the three that take any type. */
#include "cuda/core/graph/conditions.h"
#include "cuda/core/graph/editing.h"
#include "cuda/core/graph/executable.h"
#include "cuda/core/graph/memory.h"
#include "cuda/runtime/copies.h"
#include "cuda/runtime/pools.h"

static enum cuda_error read_kernel(struct ws_call *call, const struct cuda_kernel_node *given,
                                   struct ws_operation *operation)
{
    struct ws_loaded_kernel *kernel;
    struct ws_launch_shape shape = {.grid = given->gridDim,
                                    .block = given->blockDim,
                                    .dynamic_shared_bytes = given->sharedMemBytes,
                                    .name = given->func};
    WS_TRY(ws_find_kernel(call, given->func, &kernel));
    if (!given->extra || given->kernelParams)
        return ws_kernel_operation(call, kernel, &shape, given->kernelParams, operation);
    void **arguments;
    WS_TRY(ws_unpack_extra(call, kernel, given->extra, &arguments));
    enum cuda_error error = ws_kernel_operation(call, kernel, &shape, arguments, operation);
    free((void *)arguments);
    return error;
}

static enum cuda_error read_memset(struct ws_call *call, const struct cuda_memset_node *given,
                                   struct ws_operation *operation)
{
    unsigned size = given->elementSize;
    if (size != 1 && size != 2 && size != 4)
        return ws_refuse(call, cudaErrorInvalidValue, "set `elementSize` to 1, 2 or 4",
                         "an element has %u bytes", size);
    WS_TRY(ws_check_range(call, "the width", (int64_t)given->width, 0, INT64_MAX / size));
    struct ws_transfer transfer = {.to = {.address = (uintptr_t)given->dst, .pitch = given->pitch},
                                   .extent = {given->width * size, given->height, 1},
                                   .element_size = size};
    if (given->height > 1)
        WS_TRY(ws_check_range(call, "the pitch", (int64_t)given->pitch, (int64_t)transfer.extent.width,
                              INT64_MAX));
    return ws_memset_operation(call, &transfer, given->value, operation);
}

static enum cuda_error read_memcpy(struct ws_call *call, const struct cuda_copy_3d *given,
                                   struct ws_operation *operation)
{
    struct ws_transfer transfer;
    WS_TRY(ws_read_copy(call, given, WS_STREAM_DEFAULT, &transfer));
    return ws_memcpy_operation(call, &transfer, operation);
}

static enum cuda_error read_allocation(struct ws_call *call, struct cuda_allocation_node *given,
                                       struct ws_operation *operation)
{
    enum ws_memory_kind kind;
    WS_TRY(ws_read_pool_kind(call, &given->poolProps.location, given->poolProps.allocType, &kind));
    WS_TRY(ws_allocation_operation(call, kind, given->bytesize, operation));
    given->dptr = (void *)operation->memory->record.address;
    return cudaSuccess;
}

static enum cuda_error read_conditional(struct ws_call *call, struct cuda_node *given,
                                        struct ws_operation *operation)
{
    WS_TRY(ws_conditional_operation(call, given->conditional.handle, given->conditional.type,
                                    given->conditional.size, operation));
    given->conditional.phGraph_out = operation->condition->bodies;
    return cudaSuccess;
}

static enum cuda_error read_node(struct ws_call *call, struct cuda_node *given,
                                 struct ws_operation *operation)
{
    WS_TRY(ws_require(call, given, "the parameters"));
    switch (given->type) {
    case WS_NODE_KERNEL:
        return read_kernel(call, &given->kernel, operation);
    case WS_NODE_COPY:
        return read_memcpy(call, &given->memcpy.copyParams, operation);
    case WS_NODE_FILL:
        return read_memset(call, &given->memset, operation);
    case WS_NODE_HOST:
        return ws_host_operation(call, given->host.fn, given->host.userData, operation);
    case WS_NODE_CHILD:
        return ws_child_operation(call, given->graph.graph,
                                  given->graph.ownership == CUDA_GraphChildGraphOwnershipMove, operation);
    case WS_NODE_EMPTY:
        *operation = (struct ws_operation){.kind = WS_NODE_EMPTY, .site = call->site};
        return cudaSuccess;
    case WS_NODE_WAIT:
    case WS_NODE_RECORD:
        return ws_event_operation(call, given->type, given->event, operation);
    case WS_NODE_ALLOCATE:
        return read_allocation(call, &given->alloc, operation);
    case WS_NODE_FREE:
        return ws_free_node_operation(call, (uintptr_t)given->free, operation);
    case WS_NODE_CONDITIONAL:
        return read_conditional(call, given, operation);
    case CUDA_GraphNodeTypeExtSemaphoreSignal:
    case CUDA_GraphNodeTypeExtSemaphoreWait:
        ws_unsupported(call, "an external semaphore");
    default:
        return ws_refuse(call, cudaErrorInvalidValue, "set `type`", "%d is not a type of node", given->type);
    }
}

static enum cuda_error read_change(struct ws_call *call, struct cuda_node *given,
                                   struct ws_operation *operation)
{
    if (given && (given->type == WS_NODE_ALLOCATE || given->type == WS_NODE_FREE ||
                  given->type == WS_NODE_CONDITIONAL))
        return ws_refuse(call, cudaErrorNotSupported, "build another graph",
                         "a memory or conditional node cannot be changed");
    return read_node(call, given, operation);
}

enum cuda_error ws_cudaGraphAddNode(struct ws_call *call, ws_handle *node, ws_handle graph,
                                    const ws_handle *nodes, const uint64_t *data, size_t count,
                                    struct cuda_node *given)
{
    struct ws_operation operation;
    WS_TRY(read_node(call, given, &operation));
    return ws_add_node(call, node, graph, (struct ws_node_list){nodes, data, count}, &operation);
}

enum cuda_error ws_cudaGraphNodeSetParams(struct ws_call *call, ws_handle node, struct cuda_node *given)
{
    struct ws_operation operation;
    WS_TRY(read_change(call, given, &operation));
    return ws_set_node(call, node, &operation);
}

enum cuda_error ws_cudaGraphExecNodeSetParams(struct ws_call *call, ws_handle executable, ws_handle node,
                                              struct cuda_node *given)
{
    struct ws_operation operation;
    WS_TRY(read_change(call, given, &operation));
    return ws_set_executable_node(call, executable, node, &operation);
}

enum cuda_error ws_cudaGraphConditionalHandleCreate(struct ws_call *call, uint64_t *handle, ws_handle graph,
                                                    unsigned value, unsigned flags)
{
    return ws_create_condition(call, handle, graph, value, flags);
}

enum cuda_error ws_cudaGraphAddEmptyNode(struct ws_call *call, ws_handle *node, ws_handle graph,
                                         const ws_handle *nodes, size_t count)
{
    return ws_cudaGraphAddNode(call, node, graph, nodes, NULL, count,
                               &(struct cuda_node){.type = WS_NODE_EMPTY});
}

enum cuda_error ws_cudaGraphAddMemAllocNode(struct ws_call *call, ws_handle *node, ws_handle graph,
                                            const ws_handle *nodes, size_t count,
                                            struct cuda_allocation_node *given)
{
    struct ws_operation operation;
    WS_TRY(ws_require(call, given, "the parameters"));
    WS_TRY(read_allocation(call, given, &operation));
    return ws_add_node(call, node, graph, (struct ws_node_list){nodes, NULL, count}, &operation);
}

enum cuda_error ws_cudaGraphAddMemFreeNode(struct ws_call *call, ws_handle *node, ws_handle graph,
                                           const ws_handle *nodes, size_t count, void *pointer)
{
    return ws_cudaGraphAddNode(call, node, graph, nodes, NULL, count,
                               &(struct cuda_node){.type = WS_NODE_FREE, .free = pointer});
}

enum cuda_error ws_cudaGraphAddChildGraphNode(struct ws_call *call, ws_handle *node, ws_handle graph,
                                              const ws_handle *nodes, size_t count, ws_handle child)
{
    return ws_cudaGraphAddNode(call, node, graph, nodes, NULL, count,
                               &(struct cuda_node){.type = WS_NODE_CHILD, .graph.graph = child});
}

enum cuda_error ws_cudaGraphExecChildGraphNodeSetParams(struct ws_call *call, ws_handle executable,
                                                        ws_handle node, ws_handle child)
{
    return ws_cudaGraphExecNodeSetParams(call, executable, node,
                                         &(struct cuda_node){.type = WS_NODE_CHILD, .graph.graph = child});
}

/* The three calls for one way to spell a node. `check` comes first, and the rest initialises a cuda_node. */
#define UNWRAP(...) __VA_ARGS__
#define NODE_CALLS(added, changed, parameters, check, ...)                                                   \
    enum cuda_error ws_cudaGraphAdd##added(struct ws_call *call, ws_handle *node, ws_handle graph,           \
                                           const ws_handle *nodes, size_t count, UNWRAP parameters)          \
    {                                                                                                        \
        WS_TRY(check);                                                                                       \
        return ws_cudaGraphAddNode(call, node, graph, nodes, NULL, count, &(struct cuda_node){__VA_ARGS__}); \
    }                                                                                                        \
    enum cuda_error ws_cudaGraph##changed(struct ws_call *call, ws_handle node, UNWRAP parameters)           \
    {                                                                                                        \
        WS_TRY(check);                                                                                       \
        return ws_cudaGraphNodeSetParams(call, node, &(struct cuda_node){__VA_ARGS__});                      \
    }                                                                                                        \
    enum cuda_error ws_cudaGraphExec##changed(struct ws_call *call, ws_handle executable, ws_handle node,    \
                                              UNWRAP parameters)                                             \
    {                                                                                                        \
        WS_TRY(check);                                                                                       \
        return ws_cudaGraphExecNodeSetParams(call, executable, node, &(struct cuda_node){__VA_ARGS__});      \
    }

static struct cuda_copy_3d run_of_bytes(const void *to, const void *from, size_t size, int kind)
{
    return (struct cuda_copy_3d){.srcPtr = {(void *)from, size, size, 1},
                                 .dstPtr = {(void *)to, size, size, 1},
                                 .extent = {size, 1, 1},
                                 .kind = kind};
}

/* clang-format off */
#define IS_GIVEN ws_require(call, given, "the parameters")
NODE_CALLS(KernelNode, KernelNodeSetParams, (const struct cuda_kernel_node *given), IS_GIVEN,
           .type = WS_NODE_KERNEL, .kernel = *given)
NODE_CALLS(MemsetNode, MemsetNodeSetParams, (const struct cuda_memset_node *given), IS_GIVEN,
           .type = WS_NODE_FILL, .memset = *given)
NODE_CALLS(HostNode, HostNodeSetParams, (const struct cuda_host_node *given), IS_GIVEN,
           .type = WS_NODE_HOST, .host = *given)
NODE_CALLS(MemcpyNode, MemcpyNodeSetParams, (const struct cuda_copy_3d *given), IS_GIVEN,
           .type = WS_NODE_COPY, .memcpy.copyParams = *given)
NODE_CALLS(MemcpyNode1D, MemcpyNodeSetParams1D, (void *to, const void *from, size_t size, int kind),
           cudaSuccess, .type = WS_NODE_COPY, .memcpy.copyParams = run_of_bytes(to, from, size, kind))
NODE_CALLS(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol,
           (const void *to, const void *from, size_t size, size_t offset, int kind),
           ws_find_in_symbol(call, to, size, offset, kind, CUDA_MemcpyHostToDevice, (void **)&to),
           .type = WS_NODE_COPY, .memcpy.copyParams = run_of_bytes(to, from, size, kind))
NODE_CALLS(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol,
           (void *to, const void *from, size_t size, size_t offset, int kind),
           ws_find_in_symbol(call, from, size, offset, kind, CUDA_MemcpyDeviceToHost, (void **)&from),
           .type = WS_NODE_COPY, .memcpy.copyParams = run_of_bytes(to, from, size, kind))
NODE_CALLS(EventRecordNode, EventRecordNodeSetEvent, (ws_handle event), cudaSuccess,
           .type = WS_NODE_RECORD, .event = event)
NODE_CALLS(EventWaitNode, EventWaitNodeSetEvent, (ws_handle event), cudaSuccess,
           .type = WS_NODE_WAIT, .event = event)
