/* Directed graphs over the numbers from 0, with walks and dominators. Nothing here recurses. */
#ifndef WS_FRONTEND_GRAPH_H
#define WS_FRONTEND_GRAPH_H

#include "base/arena.h"
#include "frontend/instruction.h"

struct ptx_edge {
    uint32_t from, to;
};

struct ptx_graph {
    uint32_t node_count;
    uint32_t *first; /* The neighbours of node n are at first[n] and up to first[n + 1]. */
    uint32_t *neighbours;
};

/* A graph, and the same with every edge turned round. */
struct ptx_two_way_graph {
    struct ptx_graph forward, backward;
};

struct ptx_two_way_graph ptx_graph_build(struct ws_arena *arena, uint32_t node_count,
                                         const struct ptx_edge *edges, size_t edge_count);

/* A depth-first walk, which may be continued from further roots. */
struct ptx_walk {
    const struct ptx_graph *graph;
    uint32_t count;                 /* Of the nodes seen. */
    uint32_t *preorder, *postorder; /* The nodes seen. */
    uint32_t *number;               /* Each node's index in `preorder`, or PTX_NO_INDEX. */
    uint32_t *parent, *next_edge;
};

struct ptx_walk ptx_walk_new(struct ws_arena *arena, const struct ptx_graph *graph);
void ptx_walk_from(struct ptx_walk *walk, uint32_t root);

static inline bool ptx_walk_saw(const struct ptx_walk *walk, uint32_t node)
{
    return walk->number[node] != PTX_NO_INDEX;
}

/* Each node's immediate dominator, given a walk from one root and the opposite of the graph that it took.
 * The root and the nodes not seen have PTX_NO_INDEX. */
uint32_t *ptx_dominators(struct ws_arena *arena, const struct ptx_walk *walk,
                         const struct ptx_graph *opposite);

/* `count` times PTX_NO_INDEX. */
uint32_t *ptx_new_indices(struct ws_arena *arena, size_t count);

#endif
