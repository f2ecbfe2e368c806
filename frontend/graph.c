#include "frontend/graph.h"

#include <string.h>

uint32_t *ptx_new_indices(struct ws_arena *arena, size_t count)
{
    return memset(WS_ARENA_NEW(arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

static struct ptx_graph build(struct ws_arena *arena, uint32_t node_count, const struct ptx_edge *edges,
                              size_t edge_count, bool turned)
{
    struct ptx_graph graph = {node_count, WS_ARENA_NEW(arena, uint32_t, node_count + 1),
                              WS_ARENA_NEW(arena, uint32_t, edge_count)};
    for (size_t i = 0; i < edge_count; i++)
        graph.first[turned ? edges[i].to : edges[i].from]++;
    for (uint32_t node = 0; node < node_count; node++)
        graph.first[node + 1] += graph.first[node];
    for (size_t i = edge_count; i-- > 0;) {
        struct ptx_edge edge = turned ? (struct ptx_edge){edges[i].to, edges[i].from} : edges[i];
        graph.neighbours[--graph.first[edge.from]] = edge.to;
    }
    return graph;
}

struct ptx_two_way_graph ptx_graph_build(struct ws_arena *arena, uint32_t node_count,
                                         const struct ptx_edge *edges, size_t edge_count)
{
    return (struct ptx_two_way_graph){build(arena, node_count, edges, edge_count, false),
                                      build(arena, node_count, edges, edge_count, true)};
}

struct ptx_walk ptx_walk_new(struct ws_arena *arena, const struct ptx_graph *graph)
{
    return (struct ptx_walk){
        .graph = graph,
        .preorder = ptx_new_indices(arena, graph->node_count),
        .postorder = ptx_new_indices(arena, graph->node_count),
        .number = ptx_new_indices(arena, graph->node_count),
        .parent = ptx_new_indices(arena, graph->node_count),
        .next_edge = ws_arena_copy(arena, graph->first, graph->node_count * sizeof(uint32_t)),
    };
}

static void enter(struct ptx_walk *walk, uint32_t node, uint32_t parent)
{
    walk->parent[node] = parent;
    walk->number[node] = walk->count;
    walk->preorder[walk->count++] = node;
}

void ptx_walk_from(struct ptx_walk *walk, uint32_t root)
{
    if (ptx_walk_saw(walk, root))
        return;
    uint32_t finished = walk->count;
    enter(walk, root, PTX_NO_INDEX);
    for (uint32_t node = root; node != PTX_NO_INDEX;) {
        if (walk->next_edge[node] == walk->graph->first[node + 1]) {
            walk->postorder[finished++] = node;
            node = walk->parent[node];
            continue;
        }
        uint32_t next = walk->graph->neighbours[walk->next_edge[node]++];
        if (!ptx_walk_saw(walk, next)) {
            enter(walk, next, node);
            node = next;
        }
    }
}

/* Lengauer and Tarjan's algorithm with path compression, O(edges log nodes). Nodes go by their preorder
 * numbers. The simpler iterative algorithm is quadratic on a long run of branches to one label. */
struct forest {
    uint32_t *semi;     /* The semidominator. */
    uint32_t *ancestor; /* PTX_NO_INDEX for a root. */
    uint32_t *best;     /* The node of least `semi` on the path that `ancestor` skips. */
    uint32_t *path;
};

/* The node of least semidominator between this one and its root, the root left out. */
static uint32_t lowest_on_path(struct forest *forest, uint32_t node)
{
    uint32_t *ancestor = forest->ancestor, length = 0;
    if (ancestor[node] == PTX_NO_INDEX)
        return node;
    for (uint32_t at = node; ancestor[ancestor[at]] != PTX_NO_INDEX; at = ancestor[at])
        forest->path[length++] = at;
    while (length > 0) {
        uint32_t at = forest->path[--length], above = ancestor[at];
        if (forest->semi[forest->best[above]] < forest->semi[forest->best[at]])
            forest->best[at] = forest->best[above];
        ancestor[at] = ancestor[above];
    }
    return forest->best[node];
}

static uint32_t semidominator(struct forest *forest, const struct ptx_walk *walk,
                              const struct ptx_graph *opposite, uint32_t number)
{
    uint32_t least = number, node = walk->preorder[number];
    for (uint32_t edge = opposite->first[node]; edge < opposite->first[node + 1]; edge++) {
        uint32_t source = opposite->neighbours[edge];
        if (ptx_walk_saw(walk, source)) {
            uint32_t candidate = forest->semi[lowest_on_path(forest, walk->number[source])];
            least = WS_MIN(least, candidate);
        }
    }
    return least;
}

uint32_t *ptx_dominators(struct ws_arena *arena, const struct ptx_walk *walk,
                         const struct ptx_graph *opposite)
{
    uint32_t count = walk->count;
    struct forest forest = {ptx_new_indices(arena, count), ptx_new_indices(arena, count),
                            ptx_new_indices(arena, count), ptx_new_indices(arena, count)};
    uint32_t *waiting = ptx_new_indices(arena, count), *next_waiting = ptx_new_indices(arena, count);
    uint32_t *dominator = ptx_new_indices(arena, count);
    for (uint32_t i = 0; i < count; i++)
        forest.semi[i] = forest.best[i] = i;
    for (uint32_t i = count; i-- > 1;) {
        uint32_t parent = walk->number[walk->parent[walk->preorder[i]]];
        forest.semi[i] = semidominator(&forest, walk, opposite, i);
        next_waiting[i] = waiting[forest.semi[i]];
        waiting[forest.semi[i]] = i;
        forest.ancestor[i] = parent;
        for (uint32_t at = waiting[parent]; at != PTX_NO_INDEX; at = next_waiting[at]) {
            uint32_t lowest = lowest_on_path(&forest, at);
            dominator[at] = forest.semi[lowest] < forest.semi[at] ? lowest : parent;
        }
        waiting[parent] = PTX_NO_INDEX;
    }
    uint32_t *by_node = ptx_new_indices(arena, opposite->node_count);
    for (uint32_t i = 1; i < count; i++) {
        if (dominator[i] != forest.semi[i])
            dominator[i] = dominator[dominator[i]];
        by_node[walk->preorder[i]] = walk->preorder[dominator[i]];
    }
    return by_node;
}
