/* A piece of work that has been checked: what a stream is given, and what a graph's node holds. */
#ifndef WS_CUDA_CORE_OPERATION_H
#define WS_CUDA_CORE_OPERATION_H

#include "cuda/core/host_functions.h"
#include "cuda/core/launches.h"
#include "cuda/core/transfers.h"
#include "sim/routine.h"

/* Numbered as CUDA's types of node. */
enum ws_node_kind {
    WS_NODE_KERNEL,
    WS_NODE_COPY,
    WS_NODE_FILL,
    WS_NODE_HOST,
    WS_NODE_CHILD,
    WS_NODE_EMPTY,
    WS_NODE_WAIT,
    WS_NODE_RECORD,
    WS_NODE_ROUTINE, /* Ours. A program is told that it is a kernel. */
    WS_NODE_ALLOCATE = 10,
    WS_NODE_FREE,
    WS_NODE_CONDITIONAL = 13,
};

/* A bit for each. */
typedef unsigned ws_node_kinds;
enum { WS_MEMORY_NODES = 1 << WS_NODE_ALLOCATE | 1 << WS_NODE_FREE };

/* It owns the arguments of a kernel or a routine, and a child graph. */
struct ws_operation {
    enum ws_node_kind kind;
    struct ws_host_call site;
    union {
        struct ws_kernel_work kernel;
        struct ws_transfer_work transfer;
        struct ws_host_function host;
        struct ws_routine routine;
        struct {
            struct ws_graph *child;
            const struct ws_condition *condition;
        };
        ws_handle event;
        struct ws_graph_memory *memory;
    };
};

static inline bool ws_has_child(const struct ws_operation *operation)
{
    return operation->kind == WS_NODE_CHILD || operation->kind == WS_NODE_CONDITIONAL;
}

const char *ws_node_kind_name(enum ws_node_kind kind);

enum cuda_error ws_event_operation(struct ws_call *call, enum ws_node_kind kind, ws_handle event,
                                   struct ws_operation *operation);
enum cuda_error ws_host_operation(struct ws_call *call, void (*function)(void *), void *argument,
                                  struct ws_operation *operation);

struct ws_operation ws_copy_operation(struct ws_call *call, const struct ws_operation *operation);
void ws_free_operation(struct ws_call *call, struct ws_operation *operation);

/* Puts a kernel, a copy, a fill, a routine or a host function in a stream of the device. */
void ws_queue_operation(struct ws_context *context, const struct ws_operation *operation,
                        struct ws_stream *queue, bool is_in_graph);

/* Queues the operation, or adds it to the stream's capture. It takes the operation over, even if it fails. */
enum cuda_error ws_submit(struct ws_call *call, ws_handle stream, struct ws_operation *operation);

#endif
