/* Changes to an executable graph. */
#include "cuda/core/graph/conditions.h"
#include "cuda/core/graph/editing.h"
#include "cuda/core/graph/executable.h"
#include "cuda/core/graph/user_objects.h"
#include "cuda/core/refusal.h"

struct pair {
    struct ws_node *old, *new;
};

struct comparison {
    WS_VEC(struct pair) pairs;
    struct ws_node *culprit, *culprit_source; /* In the new graph. */
};

static size_t next_sink(const struct ws_graph *graph, size_t from)
{
    while (from < graph->nodes.count && graph->nodes.items[from]->after.count)
        from++;
    return from;
}

/* `partners` has the new graph's nodes by the old one's, and then the other way round. */
static bool marry(struct comparison *comparison, struct ws_node **partners, struct ws_node *old,
                  struct ws_node *new)
{
    struct ws_node **of_old = &partners[old->index],
                   **of_new = &partners[old->graph->nodes.count + new->index];
    if (!*of_old && !*of_new) {
        *of_old = new;
        *of_new = old;
        WS_VEC_PUSH(&comparison->pairs, (struct pair){old, new});
    }
    return *of_old == new;
}

/* As in CUDA, the nodes that nothing depends on pair off in order, and then the dependencies of each pair. */
static bool pair_nodes(struct comparison *comparison, const struct ws_graph *old, const struct ws_graph *new,
                       struct ws_node **partners)
{
    size_t count = old->nodes.count, first = comparison->pairs.count;
    for (size_t i = next_sink(old, 0), j = next_sink(new, 0); i < count || j < count;
         i = next_sink(old, i + 1), j = next_sink(new, j + 1)) {
        comparison->culprit = j < count ? new->nodes.items[j] : NULL;
        if (i >= count || j >= count)
            return false;
        marry(comparison, partners, old->nodes.items[i], new->nodes.items[j]);
    }
    for (size_t i = first; i < comparison->pairs.count; i++) {
        struct pair pair = comparison->pairs.items[i];
        comparison->culprit = pair.new;
        if (pair.old->before.count != pair.new->before.count)
            return false;
        for (size_t edge = 0; edge < pair.old->before.count; edge++) {
            if (!marry(comparison, partners, pair.old->before.items[edge].node,
                       pair.new->before.items[edge].node)) {
                comparison->culprit_source = pair.new->before.items[edge].node;
                return false;
            }
        }
    }
    return true;
}

static enum ws_update_result compare_graphs(struct comparison *comparison, const struct ws_graph *old,
                                            const struct ws_graph *new);

static enum ws_update_result compare_operations(struct comparison *comparison, const struct ws_operation *old,
                                                const struct ws_operation *new)
{
    if (old->kind != new->kind)
        return WS_UPDATE_NEW_TYPE;
    if (old->kind == WS_NODE_KERNEL &&
        old->kernel.shape.attributes.cooperative != new->kernel.shape.attributes.cooperative)
        return WS_UPDATE_NEW_ATTRIBUTES;
    if (old->kind == WS_NODE_CONDITIONAL && old->condition->choice != new->condition->choice)
        return WS_UPDATE_NEW_TYPE;
    return ws_has_child(old) ? compare_graphs(comparison, old->child, new->child) : WS_UPDATE_DONE;
}

static enum ws_update_result compare_graphs(struct comparison *comparison, const struct ws_graph *old,
                                            const struct ws_graph *new)
{
    if (old->nodes.count != new->nodes.count)
        return WS_UPDATE_NEW_TOPOLOGY;
    size_t first = comparison->pairs.count;
    struct ws_node **partners = (struct ws_node **)ws_calloc(2 * old->nodes.count + 1, sizeof *partners);
    bool has_paired = pair_nodes(comparison, old, new, partners);
    free((void *)partners);
    enum ws_update_result result = has_paired ? WS_UPDATE_DONE : WS_UPDATE_NEW_TOPOLOGY;
    size_t end = comparison->pairs.count; /* Comparing a child graph adds more. */
    for (size_t i = first; i < end && result == WS_UPDATE_DONE; i++) {
        struct pair pair = comparison->pairs.items[i];
        comparison->culprit = pair.new;
        result = compare_operations(comparison, &pair.old->operation, &pair.new->operation);
    }
    return result;
}

static void adopt_user_objects(struct ws_call *call, struct ws_graph *old, const struct ws_graph *new)
{
    ws_drop_user_objects(call, old);
    ws_share_user_objects(old, new);
}

static void adopt(struct ws_call *call, struct pair pair)
{
    if (ws_has_child(&pair.old->operation)) {
        pair.old->operation.condition = pair.new->operation.condition;
        adopt_user_objects(call, pair.old->operation.child, pair.new->operation.child);
        return;
    }
    ws_free_operation(call, &pair.old->operation);
    pair.old->operation = ws_copy_operation(call, &pair.new->operation);
}

static struct ws_update_outcome update(struct ws_call *call, struct ws_graph *old, const struct ws_graph *new)
{
    struct comparison comparison = {0};
    struct ws_update_outcome outcome = {.result = compare_graphs(&comparison, old, new)};
    if (outcome.result == WS_UPDATE_DONE) {
        WS_VEC_EACH (pair, &comparison.pairs)
            adopt(call, *pair);
        adopt_user_objects(call, old, new);
    } else {
        outcome.node = ws_node_handle(call, comparison.culprit);
        outcome.from_node = ws_node_handle(call, comparison.culprit_source);
    }
    WS_VEC_FREE(&comparison.pairs);
    return outcome;
}

enum cuda_error ws_update_executable(struct ws_call *call, ws_handle executable, ws_handle graph,
                                     struct ws_update_outcome *outcome)
{
    struct ws_executable *found;
    struct ws_graph *model;
    WS_ANSWER(call, outcome, (struct ws_update_outcome){.result = WS_UPDATE_FAILED});
    WS_TRY(ws_find_executable(call, executable, &found));
    WS_TRY(ws_find_graph(call, graph, &model));
    *outcome = update(call, found->graph, model);
    /* No finding: programs try an update, and instantiate anew if it fails. */
    return outcome->result == WS_UPDATE_DONE ? cudaSuccess : cudaErrorGraphExecUpdateFailure;
}

static enum cuda_error find_copy(struct ws_call *call, ws_handle executable, const struct ws_node *original,
                                 struct ws_node **copy)
{
    struct ws_executable *found;
    WS_TRY(ws_find_executable(call, executable, &found));
    if ((*copy = ws_find_copy(found->graph, original)))
        return cudaSuccess;
    call->created_by = original->operation.site;
    return ws_refuse(call, cudaErrorInvalidValue, "pass a node of the graph that was instantiated",
                     "the executable graph was not made from this node");
}

enum cuda_error ws_find_switchable_node(struct ws_call *call, ws_handle executable, ws_handle node,
                                        struct ws_node **copy)
{
    struct ws_node *original;
    WS_TRY(ws_find_node(call, node, &original));
    if (original->operation.kind > WS_NODE_FILL && original->operation.kind != WS_NODE_ROUTINE)
        return ws_refuse(call, cudaErrorInvalidValue, "only kernels, copies and memsets can be disabled",
                         "the node's type is %s", ws_node_kind_name(original->operation.kind));
    return find_copy(call, executable, original, copy);
}

static enum cuda_error set_child(struct ws_call *call, struct ws_node *node, const struct ws_graph *child)
{
    if (update(call, node->operation.child, child).result == WS_UPDATE_DONE)
        return cudaSuccess;
    return ws_refuse(call, cudaErrorInvalidValue, "instantiate the graph anew",
                     "the new child graph has other nodes or edges than the old one");
}

enum cuda_error ws_set_executable_node(struct ws_call *call, ws_handle executable, ws_handle node,
                                       struct ws_operation *operation)
{
    struct ws_node *original, *copy;
    enum cuda_error error = ws_find_node_of_kind(call, node, operation->kind, &original);
    if (!error)
        error = find_copy(call, executable, original, &copy);
    if (!error && operation->kind != WS_NODE_CHILD) {
        ws_replace_operation(call, copy, operation);
        return cudaSuccess;
    }
    if (!error)
        error = set_child(call, copy, operation->child);
    ws_free_operation(call, operation);
    return error;
}
