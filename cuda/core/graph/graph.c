#include "cuda/core/graph/graph.h"

#include "cuda/core/graph/capture.h"
#include "cuda/core/graph/user_objects.h"
#include "cuda/core/refusal.h"

static const struct ws_handle_kind graph_kind = {.name = "graph", .error = cudaErrorInvalidValue};
static const struct ws_handle_kind node_kind = {.name = "node", .error = cudaErrorInvalidValue};

struct ws_graph *ws_new_graph(struct ws_context *context)
{
    struct ws_graph *graph = WS_NEW(struct ws_graph);
    graph->id = ++context->graph_parts_made;
    return graph;
}

struct ws_node *ws_append_node(struct ws_context *context, struct ws_graph *graph,
                               const struct ws_operation *operation)
{
    struct ws_node *node = WS_NEW(struct ws_node);
    *node = (struct ws_node){.graph = graph,
                             .index = graph->nodes.count,
                             .id = ++context->graph_parts_made,
                             .operation = *operation};
    WS_VEC_PUSH(&graph->nodes, node);
    return node;
}

static size_t edge_index(const ws_edges *edges, const struct ws_node *node)
{
    size_t index = 0;
    while (index < edges->count && edges->items[index].node != node)
        index++;
    return index;
}

bool ws_has_edge(const struct ws_node *from, const struct ws_node *to)
{
    return edge_index(&to->before, from) < to->before.count;
}

void ws_link_nodes(struct ws_node *from, struct ws_node *to, uint64_t data)
{
    WS_VEC_PUSH(&from->after, (struct ws_edge){to, data});
    WS_VEC_PUSH(&to->before, (struct ws_edge){from, data});
}

void ws_unlink_nodes(struct ws_node *from, struct ws_node *to)
{
    WS_VEC_REMOVE(&from->after, edge_index(&from->after, to));
    WS_VEC_REMOVE(&to->before, edge_index(&to->before, from));
}

struct ws_graph *ws_copy_graph(struct ws_call *call, const struct ws_graph *graph)
{
    struct ws_graph *copy = ws_new_graph(call->context);
    copy->is_child = graph->is_child;
    WS_VEC_EACH (node, &graph->nodes) {
        struct ws_operation operation = ws_copy_operation(call, &(*node)->operation);
        ws_append_node(call->context, copy, &operation)->original = (*node)->id;
    }
    WS_VEC_EACH (node, &graph->nodes) {
        WS_VEC_EACH (edge, &(*node)->before)
            ws_link_nodes(copy->nodes.items[edge->node->index], copy->nodes.items[(*node)->index],
                          edge->data);
    }
    ws_share_user_objects(copy, graph);
    return copy;
}

static void free_node(struct ws_call *call, struct ws_node *node)
{
    ws_close_handle(call, node->handle);
    ws_free_operation(call, &node->operation);
    WS_VEC_FREE(&node->before);
    WS_VEC_FREE(&node->after);
    free(node);
}

void ws_remove_node(struct ws_call *call, struct ws_node *node)
{
    struct ws_graph *graph = node->graph;
    while (node->before.count)
        ws_unlink_nodes(WS_VEC_LAST(&node->before)->node, node);
    while (node->after.count)
        ws_unlink_nodes(node, WS_VEC_LAST(&node->after)->node);
    WS_VEC_REMOVE(&graph->nodes, node->index);
    for (size_t i = node->index; i < graph->nodes.count; i++)
        graph->nodes.items[i]->index = i;
    free_node(call, node);
}

void ws_free_graph(struct ws_call *call, struct ws_graph *graph)
{
    ws_spoil_captures_into(call, graph);
    ws_close_handle(call, graph->handle);
    WS_VEC_EACH (node, &graph->nodes)
        free_node(call, *node);
    WS_VEC_FREE(&graph->nodes);
    ws_drop_user_objects(call, graph);
    free(graph);
}

ws_handle ws_graph_handle(struct ws_call *call, struct ws_graph *graph)
{
    if (!graph->handle)
        graph->handle = ws_create_handle(call, &graph_kind, graph);
    return graph->handle;
}

ws_handle ws_node_handle(struct ws_call *call, struct ws_node *node)
{
    if (node && !node->handle)
        node->handle = ws_create_handle(call, &node_kind, node);
    return node ? node->handle : 0;
}

enum cuda_error ws_find_graph(struct ws_call *call, ws_handle handle, struct ws_graph **graph)
{
    return ws_find_handle(call, handle, &graph_kind, graph);
}

enum cuda_error ws_find_node(struct ws_call *call, ws_handle handle, struct ws_node **node)
{
    return ws_find_handle(call, handle, &node_kind, node);
}

enum cuda_error ws_find_node_of_kind(struct ws_call *call, ws_handle handle, enum ws_node_kind kind,
                                     struct ws_node **node)
{
    WS_TRY(ws_find_node(call, handle, node));
    if ((*node)->operation.kind == kind)
        return cudaSuccess;
    if ((*node)->operation.kind == WS_NODE_ROUTINE && kind == WS_NODE_KERNEL)
        ws_unsupported(call, "the kernel behind a call of cuBLAS");
    call->created_by = (*node)->operation.site;
    return ws_refuse(call, cudaErrorInvalidValue, "ask `cudaGraphNodeGetType` first",
                     "the node's type is %s, not %s", ws_node_kind_name((*node)->operation.kind),
                     ws_node_kind_name(kind));
}

struct ws_node *ws_find_copy(const struct ws_graph *graph, const struct ws_node *original)
{
    if (original->index < graph->nodes.count && graph->nodes.items[original->index]->original == original->id)
        return graph->nodes.items[original->index];
    WS_VEC_EACH (node, &graph->nodes) {
        const struct ws_operation *operation = &(*node)->operation;
        struct ws_node *nested = ws_has_child(operation) ? ws_find_copy(operation->child, original) : NULL;
        if (nested || (*node)->original == original->id)
            return nested ? nested : *node;
    }
    return NULL;
}

bool ws_has_nodes(const struct ws_graph *graph, ws_node_kinds kinds)
{
    WS_VEC_EACH (node, &graph->nodes) {
        const struct ws_operation *operation = &(*node)->operation;
        if (kinds >> operation->kind & 1 ||
            (ws_has_child(operation) && ws_has_nodes(operation->child, kinds)))
            return true;
    }
    return false;
}

/* Walks back from each node in turn, so that nodes keep the order of their making where the edges allow. */
struct ws_node **ws_sort_graph(const struct ws_graph *graph)
{
    enum { UNSEEN, PLACED = -1 }; /* Otherwise it is on the path, and this many of its edges are walked. */
    size_t count = graph->nodes.count, placed = 0, depth = 0;
    struct ws_node **order = (struct ws_node **)ws_calloc(2 * count + 1, sizeof *order),
                   **path = order + count;
    ptrdiff_t *states = ws_calloc(count + 1, sizeof *states);
    for (size_t next = 0; placed < count;) {
        if (!depth && states[next++] == UNSEEN)
            path[depth++] = graph->nodes.items[next - 1];
        if (!depth)
            continue;
        struct ws_node *node = path[depth - 1];
        size_t edge = states[node->index]++;
        if (edge == node->before.count) {
            states[node->index] = PLACED;
            order[placed++] = path[--depth];
        } else if (states[node->before.items[edge].node->index] == UNSEEN) {
            path[depth++] = node->before.items[edge].node;
        } else if (states[node->before.items[edge].node->index] != PLACED) {
            break;
        }
    }
    free(states);
    if (placed == count)
        return order;
    free((void *)order);
    return NULL;
}
