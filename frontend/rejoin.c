/* Where the lanes that part at a branch meet again.
 *
 * The textbook answer is the branch's immediate post-dominator. But one `return` or `assert` inside an `if`
 * moves that to the end of the function, while hardware lets such lanes go and gathers the others. So the
 * post-dominators are taken from a pruned graph:
 *   1. Each edge gets a prospect: how much the lanes that take it still have to do with other lanes.
 *   2. A branch keeps only its edges of the best prospect.
 *   3. A loop that is left with no way out gets back its best one, or is cut at its head if it has none. */
#include "base/vec.h"
#include "frontend/flow.h"
#include "frontend/graph.h"

enum prospect {
    FAILS,        /* Every path ends in a trap or a failed assertion. */
    ONLY_RETURNS, /* Nothing is left but to return or exit. */
    LEAVES_ALONE, /* The edge is the only way into some work, and that leads nowhere but out. */
    CARRIES_ON,
};

/* The region of a block is all that it dominates. Regions nest, so numbering the dominator tree in
 * preorder makes each an interval. */
struct region {
    uint32_t number, block_count;
    uint32_t lowest_reached, highest_reached; /* Numbers of the blocks to which it leads. */
    uint32_t insn_count;
    uint32_t entrances; /* Edges to the block from outside its region. */
    enum prospect prospect;
};

struct analysis {
    struct ptx_flow *flow;
    struct ws_arena arena;
    uint32_t end; /* One more node, after the blocks. */
    struct region *regions;
    WS_VEC(struct ptx_edge) edges;
    uint32_t *best_dropped; /* For each block, the best successor that it lost, or PTX_NO_INDEX. */
    uint32_t *stand_in;     /* For a block at which a loop was cut, the node that took over its edges. */
    uint32_t node_count;
};

static const struct ptx_insn *last_insn(const struct ptx_flow *flow, uint32_t block)
{
    return &flow->insns[flow->blocks[block].end - 1];
}

static uint32_t successor_count(const struct ptx_flow *flow, uint32_t block)
{
    return ptx_always_fails(flow, last_insn(flow, block)) ? 0 : flow->blocks[block].successor_count;
}

static struct region *successor_region(const struct analysis *analysis, uint32_t block, uint32_t way)
{
    return &analysis->regions[analysis->flow->blocks[block].successors[way]];
}

static void add_edge(struct analysis *analysis, uint32_t from, uint32_t to)
{
    WS_VEC_PUSH(&analysis->edges, (struct ptx_edge){from, to});
}

static struct ptx_two_way_graph current_graph(struct analysis *analysis)
{
    return ptx_graph_build(&analysis->arena, analysis->node_count, analysis->edges.items,
                           analysis->edges.count);
}

/* Setting the result is part of returning. */
static bool is_part_of_return(const struct ptx_insn *insn)
{
    return insn->opcode == PTX_OP_RET || insn->opcode == PTX_OP_EXIT || insn->opcode == PTX_OP_BRA ||
           (insn->opcode == PTX_OP_MOV && insn->src[0].kind != PTX_OPERAND_SPECIAL) ||
           (insn->opcode == PTX_OP_ST && insn->space == PTX_PARAM);
}

static bool does_work(const struct ptx_flow *flow, uint32_t block)
{
    for (uint32_t i = flow->blocks[block].first; i < flow->blocks[block].end; i++) {
        if (!is_part_of_return(&flow->insns[i]))
            return true;
    }
    return false;
}

/* In postorder a block follows its successors, except along a loop, where they still say CARRIES_ON. */
static void find_ways_out(struct analysis *analysis, const struct ptx_walk *walk)
{
    for (uint32_t i = 0; i < walk->count; i++) {
        uint32_t block = walk->postorder[i];
        const struct ptx_insn *last = last_insn(analysis->flow, block);
        enum prospect best = last->opcode == PTX_OP_RET || last->opcode == PTX_OP_EXIT ? ONLY_RETURNS : FAILS;
        for (uint32_t way = 0; way < successor_count(analysis->flow, block); way++)
            best = WS_MAX(best, successor_region(analysis, block, way)->prospect);
        if (best == FAILS || (best == ONLY_RETURNS && !does_work(analysis->flow, block)))
            analysis->regions[block].prospect = best;
    }
}

static void number_regions(struct analysis *analysis, const struct ptx_walk *walk, const uint32_t *dominator)
{
    struct region *regions = analysis->regions;
    for (uint32_t i = 0; i + 1 < walk->count; i++) {
        uint32_t block = walk->postorder[i];
        regions[dominator[block]].block_count += regions[block].block_count;
        regions[dominator[block]].insn_count += regions[block].insn_count;
    }
    uint32_t *numbered = WS_ARENA_NEW(&analysis->arena, uint32_t, analysis->end);
    regions[0].number = 0;
    for (uint32_t i = 1; i < walk->count; i++) {
        uint32_t block = walk->preorder[i], above = dominator[block];
        regions[block].number = regions[above].number + 1 + numbered[above];
        numbered[above] += regions[block].block_count;
    }
}

static bool contains(const struct region *region, uint32_t number)
{
    return number - region->number < region->block_count;
}

static void note_reached(struct region *region, uint32_t lowest, uint32_t highest)
{
    region->lowest_reached = WS_MIN(region->lowest_reached, lowest);
    region->highest_reached = WS_MAX(region->highest_reached, highest);
}

static void find_private_regions(struct analysis *analysis, const struct ptx_walk *walk,
                                 const uint32_t *dominator)
{
    struct region *regions = analysis->regions;
    for (uint32_t i = 0; i < walk->count; i++) {
        uint32_t block = walk->postorder[i];
        struct region *region = &regions[block];
        note_reached(region, region->number, region->number);
        for (uint32_t way = 0; way < successor_count(analysis->flow, block); way++) {
            struct region *next = successor_region(analysis, block, way);
            next->entrances += !contains(next, region->number);
            if (next->prospect == CARRIES_ON)
                note_reached(region, next->number, next->number);
        }
        if (block != 0)
            note_reached(&regions[dominator[block]], region->lowest_reached, region->highest_reached);
    }
    for (struct region *region = regions + 1; region < regions + analysis->end; region++) {
        if (region->prospect == CARRIES_ON && region->entrances == 1 &&
            contains(region, region->lowest_reached) && contains(region, region->highest_reached))
            region->prospect = LEAVES_ALONE;
    }
}

static void rate_blocks(struct analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->end; i++) {
        const struct ptx_basic_block *block = &analysis->flow->blocks[i];
        analysis->regions[i] = (struct region){.number = PTX_NO_INDEX,
                                               .block_count = 1,
                                               .lowest_reached = PTX_NO_INDEX,
                                               .insn_count = block->end - block->first,
                                               .prospect = CARRIES_ON};
        for (uint32_t way = 0; way < successor_count(analysis->flow, i); way++)
            add_edge(analysis, i, block->successors[way]);
    }
    struct ptx_two_way_graph graph = current_graph(analysis);
    struct ptx_walk walk = ptx_walk_new(&analysis->arena, &graph.forward);
    ptx_walk_from(&walk, 0);
    const uint32_t *dominator = ptx_dominators(&analysis->arena, &walk, &graph.backward);
    find_ways_out(analysis, &walk);
    number_regions(analysis, &walk, dominator);
    find_private_regions(analysis, &walk, dominator);
}

/* An edge back to the head of a loop stays inside the head's region, so it does not leave. */
static enum prospect edge_prospect(const struct analysis *analysis, uint32_t from, uint32_t to)
{
    const struct region *target = &analysis->regions[to];
    return contains(target, analysis->regions[from].number) ? CARRIES_ON : target->prospect;
}

/* Of two ways out of a loop, the one with more work after it is taken to be the normal exit. */
static uint32_t better_way_out(const struct analysis *analysis, uint32_t a, uint32_t b)
{
    if (a == PTX_NO_INDEX || b == PTX_NO_INDEX)
        return WS_MIN(a, b);
    const struct region *first = &analysis->regions[a], *second = &analysis->regions[b];
    if (first->prospect != second->prospect)
        return first->prospect > second->prospect ? a : b;
    return first->insn_count > second->insn_count ? a : b;
}

static void keep_best_edges(struct analysis *analysis, uint32_t block)
{
    const uint32_t *successors = analysis->flow->blocks[block].successors;
    uint32_t count = successor_count(analysis->flow, block);
    enum prospect best = FAILS;
    for (uint32_t i = 0; i < count; i++)
        best = WS_MAX(best, edge_prospect(analysis, block, successors[i]));
    for (uint32_t i = 0; i < count; i++) {
        if (edge_prospect(analysis, block, successors[i]) == best)
            add_edge(analysis, block, successors[i]);
        else
            analysis->best_dropped[block] =
                better_way_out(analysis, analysis->best_dropped[block], successors[i]);
    }
    if (count == 0)
        add_edge(analysis, block, analysis->end);
}

static void open_loop(struct analysis *analysis, const uint32_t *blocks, uint32_t count)
{
    struct ptx_edge way_out = {PTX_NO_INDEX, PTX_NO_INDEX};
    uint32_t head = blocks[0];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t dropped = analysis->best_dropped[blocks[i]];
        if (better_way_out(analysis, way_out.to, dropped) == dropped)
            way_out = (struct ptx_edge){blocks[i], dropped};
        if (analysis->regions[blocks[i]].number < analysis->regions[head].number)
            head = blocks[i];
    }
    if (way_out.to != PTX_NO_INDEX && analysis->regions[way_out.to].prospect != FAILS)
        add_edge(analysis, way_out.from, way_out.to);
    else
        analysis->stand_in[head] = analysis->node_count++;
}

/* As in Kosaraju's algorithm: the node that a backward walk finishes last lies in a component that leads to
 * no other. Once that has a way out, so has everything that leads to it. */
static void open_closed_loops(struct analysis *analysis)
{
    struct ptx_two_way_graph graph = current_graph(analysis);
    struct ptx_walk order = ptx_walk_new(&analysis->arena, &graph.backward);
    struct ptx_walk can_end = ptx_walk_new(&analysis->arena, &graph.backward);
    struct ptx_walk loops = ptx_walk_new(&analysis->arena, &graph.forward);
    for (uint32_t block = 0; block < analysis->end; block++)
        ptx_walk_from(&order, block);
    ptx_walk_from(&can_end, analysis->end);
    for (uint32_t i = order.count; i-- > 0;) {
        uint32_t block = order.postorder[i], start = loops.count;
        if (ptx_walk_saw(&can_end, block))
            continue;
        ptx_walk_from(&loops, block);
        open_loop(analysis, loops.preorder + start, loops.count - start);
        ptx_walk_from(&can_end, block);
    }
}

/* Coming to the head of an endless loop counts as the end, so its lanes meet at least once a turn. */
static void cut_endless_loops(struct analysis *analysis)
{
    WS_VEC_EACH (edge, &analysis->edges) {
        if (analysis->stand_in[edge->from] != PTX_NO_INDEX)
            edge->from = analysis->stand_in[edge->from];
    }
    for (uint32_t block = 0; block < analysis->end; block++) {
        if (analysis->stand_in[block] != PTX_NO_INDEX)
            add_edge(analysis, block, analysis->end);
    }
}

static void set_rejoins(struct analysis *analysis)
{
    struct ptx_flow *flow = analysis->flow;
    struct ptx_two_way_graph graph = current_graph(analysis);
    struct ptx_walk walk = ptx_walk_new(&analysis->arena, &graph.backward);
    ptx_walk_from(&walk, analysis->end);
    const uint32_t *post_dominator = ptx_dominators(&analysis->arena, &walk, &graph.forward);
    for (uint32_t block = 0; block < analysis->end; block++) {
        struct ptx_insn *last = &flow->insns[flow->blocks[block].end - 1];
        uint32_t stand_in = analysis->stand_in[block];
        uint32_t meeting = post_dominator[stand_in != PTX_NO_INDEX ? stand_in : block];
        if (last->target_count && meeting < analysis->end)
            last->rejoin = flow->blocks[meeting].first;
    }
}

void ptx_find_rejoins(struct ptx_flow *flow)
{
    struct analysis analysis = {.flow = flow, .end = flow->block_count, .node_count = flow->block_count + 1};
    analysis.regions = WS_ARENA_NEW(&analysis.arena, struct region, flow->block_count);
    analysis.best_dropped = ptx_new_indices(&analysis.arena, flow->block_count);
    analysis.stand_in = ptx_new_indices(&analysis.arena, flow->block_count);
    rate_blocks(&analysis);
    analysis.edges.count = 0;
    for (uint32_t block = 0; block < flow->block_count; block++)
        keep_best_edges(&analysis, block);
    open_closed_loops(&analysis);
    cut_endless_loops(&analysis);
    set_rejoins(&analysis);
    WS_VEC_FREE(&analysis.edges);
    ws_arena_free(&analysis.arena);
}
