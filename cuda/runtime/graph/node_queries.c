/* What a node holds, and a kernel node's attributes. */
#include "cuda/core/graph/graph.h"
#include "cuda/core/graph/memory.h"
#include "cuda/runtime/calls.h"

static enum cuda_error find(struct ws_call *call, ws_handle handle, enum ws_node_kind kind,
                            struct ws_operation **operation)
{
    struct ws_node *node;
    WS_TRY(ws_find_node_of_kind(call, handle, kind, &node));
    *operation = &node->operation;
    return cudaSuccess;
}

enum cuda_error ws_cudaGraphKernelNodeGetParams(struct ws_call *call, ws_handle node,
                                                struct cuda_kernel_node *answer)
{
    struct ws_operation *operation;
    WS_TRY(find(call, node, WS_NODE_KERNEL, &operation));
    const struct ws_launch_shape *shape = &operation->kernel.shape;
    WS_ANSWER(call, answer,
              (struct cuda_kernel_node){shape->name, shape->grid, shape->block, shape->dynamic_shared_bytes,
                                        operation->kernel.arguments, NULL});
    return cudaSuccess;
}

static struct cuda_position position_of(const struct ws_transfer_side *side, size_t element_size)
{
    return (struct cuda_position){side->start.x / element_size, side->start.y, side->start.z};
}

static struct cuda_pitched_pointer box_of(const struct ws_transfer_side *side)
{
    return (struct cuda_pitched_pointer){(void *)side->address, side->pitch, side->pitch,
                                         side->pitch ? side->slice_pitch / side->pitch : 0};
}

enum cuda_error ws_cudaGraphMemcpyNodeGetParams(struct ws_call *call, ws_handle node,
                                                struct cuda_copy_3d *answer)
{
    static const int kinds[2][2] = {{CUDA_MemcpyDefault, CUDA_MemcpyHostToDevice},
                                    {CUDA_MemcpyDeviceToHost, CUDA_MemcpyDeviceToDevice}};
    struct ws_operation *operation;
    WS_TRY(find(call, node, WS_NODE_COPY, &operation));
    const struct ws_transfer *copy = &operation->transfer.request;
    size_t size = WS_MAX(copy->element_size, 1);
    struct cuda_copy_3d spelled = {
        .srcArray = copy->from.array,
        .srcPos = position_of(&copy->from, size),
        .srcPtr = box_of(&copy->from),
        .dstArray = copy->to.array,
        .dstPos = position_of(&copy->to, size),
        .dstPtr = box_of(&copy->to),
        .extent = {copy->extent.width / size, copy->extent.height, copy->extent.depth},
        .kind = kinds[copy->from.must_be_allocated][copy->to.must_be_allocated],
    };
    WS_ANSWER(call, answer, spelled);
    return cudaSuccess;
}

enum cuda_error ws_cudaGraphMemsetNodeGetParams(struct ws_call *call, ws_handle node,
                                                struct cuda_memset_node *answer)
{
    struct ws_operation *operation;
    WS_TRY(find(call, node, WS_NODE_FILL, &operation));
    const struct ws_transfer *fill = &operation->transfer.request;
    unsigned size = WS_MAX(fill->element_size, 1);
    WS_ANSWER(call, answer,
              (struct cuda_memset_node){(void *)fill->to.address, fill->to.pitch, operation->transfer.value,
                                        size, fill->extent.width / size, fill->extent.height});
    return cudaSuccess;
}

enum cuda_error ws_cudaGraphHostNodeGetParams(struct ws_call *call, ws_handle node,
                                              struct cuda_host_node *answer)
{
    struct ws_operation *operation;
    WS_TRY(find(call, node, WS_NODE_HOST, &operation));
    WS_ANSWER(call, answer, (struct cuda_host_node){operation->host.function, operation->host.argument});
    return cudaSuccess;
}

enum cuda_error ws_cudaGraphChildGraphNodeGetGraph(struct ws_call *call, ws_handle node, ws_handle *graph)
{
    struct ws_operation *operation;
    WS_TRY(find(call, node, WS_NODE_CHILD, &operation));
    WS_ANSWER(call, graph, ws_graph_handle(call, operation->child));
    return cudaSuccess;
}

static enum cuda_error tell_event(struct ws_call *call, ws_handle node, enum ws_node_kind kind,
                                  ws_handle *event)
{
    struct ws_operation *operation;
    WS_TRY(find(call, node, kind, &operation));
    WS_ANSWER(call, event, operation->event);
    return cudaSuccess;
}

enum cuda_error ws_cudaGraphEventRecordNodeGetEvent(struct ws_call *call, ws_handle node, ws_handle *event)
{
    return tell_event(call, node, WS_NODE_RECORD, event);
}

enum cuda_error ws_cudaGraphEventWaitNodeGetEvent(struct ws_call *call, ws_handle node, ws_handle *event)
{
    return tell_event(call, node, WS_NODE_WAIT, event);
}

enum cuda_error ws_cudaGraphMemAllocNodeGetParams(struct ws_call *call, ws_handle node,
                                                  struct cuda_allocation_node *answer)
{
    struct ws_operation *operation;
    WS_TRY(find(call, node, WS_NODE_ALLOCATE, &operation));
    struct cuda_allocation_node spelled = {
        .poolProps = {.allocType = CUDA_MemAllocationTypePinned, .location.type = CUDA_MemLocationTypeDevice},
        .bytesize = operation->memory->record.size,
        .dptr = (void *)operation->memory->record.address,
    };
    WS_ANSWER(call, answer, spelled);
    return cudaSuccess;
}

enum cuda_error ws_cudaGraphMemFreeNodeGetParams(struct ws_call *call, ws_handle node, void **pointer)
{
    struct ws_operation *operation;
    WS_TRY(find(call, node, WS_NODE_FREE, &operation));
    WS_ANSWER(call, pointer, (void *)operation->memory->record.address);
    return cudaSuccess;
}

enum cuda_error ws_cudaGraphKernelNodeGetAttribute(struct ws_call *call, ws_handle node, int id, void *value)
{
    struct ws_operation *operation;
    WS_TRY(find(call, node, WS_NODE_KERNEL, &operation));
    return ws_get_launch_attribute(call, &operation->kernel.shape.attributes, id, value);
}

enum cuda_error ws_cudaGraphKernelNodeSetAttribute(struct ws_call *call, ws_handle node, int id,
                                                   const void *value)
{
    struct ws_operation *operation;
    WS_TRY(find(call, node, WS_NODE_KERNEL, &operation));
    return ws_set_launch_attribute(call, &operation->kernel.shape.attributes, id, value);
}

enum cuda_error ws_cudaGraphKernelNodeCopyAttributes(struct ws_call *call, ws_handle to, ws_handle from)
{
    struct ws_operation *target, *source;
    WS_TRY(find(call, to, WS_NODE_KERNEL, &target));
    WS_TRY(find(call, from, WS_NODE_KERNEL, &source));
    target->kernel.shape.attributes = source->kernel.shape.attributes;
    return cudaSuccess;
}
