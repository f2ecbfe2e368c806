#include "cuda/core/graph/editing.h"

#include "cuda/core/graph/capture.h"
#include "cuda/core/graph/conditions.h"
#include "cuda/core/graph/memory.h"
#include "cuda/core/progress.h"
#include "cuda/core/refusal.h"

static enum cuda_error check_no_nodes(struct ws_call *call, const struct ws_graph *graph, ws_node_kinds kinds)
{
    if (!ws_has_nodes(graph, kinds))
        return cudaSuccess;
    if (ws_has_nodes(graph, WS_MEMORY_NODES))
        return ws_refuse(call, cudaErrorNotSupported,
                         "build another graph, or allocate the memory outside it",
                         "the graph has nodes that allocate or free memory");
    return ws_refuse(call, cudaErrorNotSupported, "build the graph anew", "the graph has a conditional node");
}

static enum cuda_error find_own_graph(struct ws_call *call, ws_handle handle, struct ws_graph **graph)
{
    WS_TRY(ws_find_graph(call, handle, graph));
    if ((*graph)->is_child)
        return ws_refuse(call, cudaErrorInvalidValue, "it lives as long as its node",
                         "the graph belongs to a node of another");
    if (ws_is_being_captured(call->context, *graph))
        return ws_refuse(call, cudaErrorIllegalState, "end the capture first", "the graph is being captured");
    return cudaSuccess;
}

enum cuda_error ws_destroy_graph(struct ws_call *call, ws_handle graph)
{
    struct ws_graph *found;
    WS_TRY(find_own_graph(call, graph, &found));
    ws_free_graph(call, found);
    ws_offer_work(call->context);
    return cudaSuccess;
}

enum cuda_error ws_clone_graph(struct ws_call *call, ws_handle *clone, ws_handle graph)
{
    struct ws_graph *found;
    WS_TRY(ws_find_graph(call, graph, &found));
    WS_TRY(check_no_nodes(call, found, WS_UNIQUE_NODES));
    WS_TRY(ws_require(call, clone, "the result"));
    struct ws_graph *copy = ws_copy_graph(call, found);
    copy->is_child = false;
    *clone = ws_graph_handle(call, copy);
    return cudaSuccess;
}

enum cuda_error ws_child_operation(struct ws_call *call, ws_handle graph, bool moves,
                                   struct ws_operation *operation)
{
    struct ws_graph *child;
    WS_TRY((moves ? find_own_graph : ws_find_graph)(call, graph, &child));
    if (!moves) {
        WS_TRY(check_no_nodes(call, child, WS_UNIQUE_NODES));
        child = ws_copy_graph(call, child);
    }
    child->is_child = true;
    *operation = (struct ws_operation){.kind = WS_NODE_CHILD, .site = call->site, .child = child};
    return cudaSuccess;
}

static enum cuda_error find_member(struct ws_call *call, const struct ws_graph *graph, ws_handle handle,
                                   struct ws_node **node)
{
    WS_TRY(ws_find_node(call, handle, node));
    if ((*node)->graph == graph)
        return cudaSuccess;
    call->created_by = (*node)->operation.site;
    return ws_refuse(call, cudaErrorInvalidValue, "for a clone, get its node with `cudaGraphNodeFindInClone`",
                     "the node belongs to another graph");
}

enum cuda_error ws_check_nodes(struct ws_call *call, const struct ws_graph *graph, struct ws_node_list list)
{
    if (list.count)
        WS_TRY(ws_require(call, list.nodes, "the nodes"));
    for (size_t i = 0; i < list.count; i++)
        WS_TRY(find_member(call, graph, list.nodes[i], &(struct ws_node *){NULL}));
    return cudaSuccess;
}

static enum cuda_error add_edge(struct ws_call *call, struct ws_node_list from, size_t index,
                                struct ws_node *to)
{
    struct ws_node *source;
    WS_TRY(ws_find_node(call, from.nodes[index], &source));
    if (source == to || ws_has_edge(source, to))
        return ws_refuse(call, cudaErrorInvalidValue, "give each edge once, between two nodes", "%s",
                         source == to ? "a node cannot depend on itself" : "that edge is there already");
    ws_link_nodes(source, to, from.data ? from.data[index] : 0);
    return cudaSuccess;
}

static bool holds_graph(const struct ws_operation *operation, const struct ws_graph *graph)
{
    if (!ws_has_child(operation))
        return false;
    WS_VEC_EACH (node, &operation->child->nodes) {
        if (holds_graph(&(*node)->operation, graph))
            return true;
    }
    return operation->child == graph;
}

static enum cuda_error check_not_own_child(struct ws_call *call, const struct ws_operation *operation,
                                           const struct ws_graph *graph)
{
    if (!holds_graph(operation, graph))
        return cudaSuccess;
    return ws_refuse(call, cudaErrorInvalidValue, "move another graph, or let the node hold a copy",
                     "a graph cannot be moved into itself");
}

static enum cuda_error find_place(struct ws_call *call, const ws_handle *node, ws_handle handle,
                                  struct ws_node_list dependencies, const struct ws_operation *operation,
                                  struct ws_graph **graph)
{
    WS_TRY(ws_require(call, node, "the result"));
    WS_TRY(ws_find_graph(call, handle, graph));
    if (operation->kind == WS_NODE_CONDITIONAL && operation->condition->graph != (*graph)->id &&
        !(*graph)->is_child)
        return ws_refuse(call, cudaErrorInvalidValue, "create the handle for the graph that gets the node",
                         "the conditional handle belongs to another graph");
    WS_TRY(check_not_own_child(call, operation, *graph));
    WS_TRY(ws_check_memory_node(call, operation, (*graph)->id));
    return ws_check_nodes(call, *graph, dependencies);
}

enum cuda_error ws_add_node(struct ws_call *call, ws_handle *node, ws_handle graph,
                            struct ws_node_list dependencies, struct ws_operation *operation)
{
    struct ws_graph *found;
    enum cuda_error error = find_place(call, node, graph, dependencies, operation, &found);
    if (error) {
        ws_free_operation(call, operation);
        return error;
    }
    struct ws_node *added = ws_append_node(call->context, found, operation);
    for (size_t i = 0; i < dependencies.count && !error; i++)
        error = add_edge(call, dependencies, i, added);
    if (error) {
        ws_remove_node(call, added);
        return error;
    }
    ws_note_memory_node(operation, found->id);
    *node = ws_node_handle(call, added);
    return cudaSuccess;
}

enum cuda_error ws_destroy_node(struct ws_call *call, ws_handle node)
{
    struct ws_node *found;
    WS_TRY(ws_find_node(call, node, &found));
    WS_TRY(check_no_nodes(call, found->graph, WS_MEMORY_NODES));
    ws_remove_node(call, found);
    return cudaSuccess;
}

void ws_replace_operation(struct ws_call *call, struct ws_node *node, struct ws_operation *operation)
{
    if (operation->kind == WS_NODE_KERNEL)
        operation->kernel.shape.attributes = node->operation.kernel.shape.attributes;
    ws_free_operation(call, &node->operation);
    node->operation = *operation;
}

enum cuda_error ws_set_node(struct ws_call *call, ws_handle node, struct ws_operation *operation)
{
    struct ws_node *found;
    enum cuda_error error = ws_find_node_of_kind(call, node, operation->kind, &found);
    if (!error)
        error = check_not_own_child(call, operation, found->graph);
    if (error)
        ws_free_operation(call, operation);
    else
        ws_replace_operation(call, found, operation);
    return error;
}

static enum cuda_error check_edges(struct ws_call *call, ws_handle handle, struct ws_node_list from,
                                   const ws_handle *to, struct ws_graph **graph)
{
    WS_TRY(ws_find_graph(call, handle, graph));
    WS_TRY(ws_check_nodes(call, *graph, from));
    return ws_check_nodes(call, *graph, (struct ws_node_list){.nodes = to, .count = from.count});
}

enum cuda_error ws_add_edges(struct ws_call *call, ws_handle graph, struct ws_node_list from,
                             const ws_handle *to)
{
    struct ws_graph *found;
    struct ws_node *target;
    WS_TRY(check_edges(call, graph, from, to, &found));
    for (size_t i = 0; i < from.count; i++) {
        WS_TRY(ws_find_node(call, to[i], &target));
        WS_TRY(add_edge(call, from, i, target));
    }
    return cudaSuccess;
}

enum cuda_error ws_remove_edges(struct ws_call *call, ws_handle graph, struct ws_node_list from,
                                const ws_handle *to)
{
    struct ws_graph *found;
    struct ws_node *source, *target;
    WS_TRY(check_edges(call, graph, from, to, &found));
    WS_TRY(check_no_nodes(call, found, WS_MEMORY_NODES));
    for (size_t i = 0; i < from.count; i++) {
        WS_TRY(ws_find_node(call, from.nodes[i], &source));
        WS_TRY(ws_find_node(call, to[i], &target));
        if (!ws_has_edge(source, target))
            return ws_refuse(call, cudaErrorInvalidValue, "the node that runs first is in `from`",
                             "there is no such edge");
        ws_unlink_nodes(source, target);
    }
    return cudaSuccess;
}
