/* The memory that graphs allocate. An allocation node keeps one address. Each launch brings a fresh
 * allocation into being there, and it lasts until a free node or a call frees it. */
#ifndef WS_CUDA_CORE_GRAPH_MEMORY_H
#define WS_CUDA_CORE_GRAPH_MEMORY_H

#include "cuda/core/operation.h"

struct ws_graph_memory {
    struct ws_allocation record; /* Stands for each of those allocations, and has no bytes. */
    bool is_live;                /* In the order of the program's calls, however far the device has got. */
    /* The ids of the graph that allocates it, and of the last that was given a node to free it, or 0. */
    uint64_t owner, freeing_graph;
};

enum cuda_error ws_allocation_operation(struct ws_call *call, enum ws_memory_kind kind, size_t size,
                                        struct ws_operation *operation);
enum cuda_error ws_free_node_operation(struct ws_call *call, uint64_t address,
                                       struct ws_operation *operation);

/* Refuses a free node that the graph may not have. Any other node passes. */
enum cuda_error ws_check_memory_node(struct ws_call *call, const struct ws_operation *operation,
                                     uint64_t graph_id);
/* The graph has been given the node, which may be of any kind. */
void ws_note_memory_node(const struct ws_operation *operation, uint64_t graph_id);

/* The one whose addresses include this, live or not. NULL if there is none. */
struct ws_graph_memory *ws_find_graph_memory(const struct ws_context *context, uint64_t address);
void ws_set_graph_memory_live(struct ws_context *context, struct ws_graph_memory *memory, bool is_live);
void ws_reset_graph_memory(struct ws_context *context);

#endif
