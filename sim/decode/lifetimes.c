/* The stretch of a function in which each register is live. */
#include "sim/decode/flow.h"

#include "base/vec.h"

/* Lists that share one array: `heads` has each list's newest link, counted from 1. */
struct link {
    uint32_t value, next;
};

struct lists {
    uint32_t *heads;
    WS_VEC(struct link) links;
};

#define EACH_LINK(link, lists, list)                                           \
    for (const struct link *link = link_at(lists, (lists)->heads[list]); link; \
         link = link_at(lists, link->next))

static const struct link *link_at(const struct lists *lists, uint32_t number)
{
    return number ? &lists->links.items[number - 1] : NULL;
}

static void add_link(struct lists *lists, uint32_t list, uint32_t value)
{
    WS_VEC_PUSH(&lists->links, (struct link){value, lists->heads[list]});
    lists->heads[list] = lists->links.count;
}

static void free_lists(struct lists *lists)
{
    free(lists->heads);
    WS_VEC_FREE(&lists->links);
}

/* Registers are traced in groups, with a bit for each: thousands may be live through thousands of blocks. */
enum { GROUP_SIZE = 64 };

/* Of one basic block. */
struct group_state {
    uint64_t overwritten, live_in, live_out;
    uint64_t passed_on; /* What its predecessors know of `live_in`. */
};

struct liveness {
    const struct ptx_function *function;
    struct ws_register_flow *flows;
    bool counts_reads;
    struct lists predecessors;  /* By basic block. */
    struct lists overwritten;   /* By register: the blocks that write it whatever the guards. */
    struct lists exposed;       /* By register: the blocks that read it before they overwrite it. */
    struct group_state *states; /* By basic block. */
    uint32_t lowest, highest;   /* Of the blocks whose state is not zero. */
};

static void cover(struct ws_register_flow *flow, uint32_t pc)
{
    flow->first = WS_MIN(flow->first, pc);
    flow->last = WS_MAX(flow->last, pc);
}

static bool is_newest(const struct lists *lists, uint32_t list, uint32_t value)
{
    const struct link *newest = link_at(lists, lists->heads[list]);
    return newest && newest->value == value;
}

static void note_read(struct liveness *liveness, const struct ptx_operand *operand, uint32_t block,
                      uint32_t pc)
{
    if (operand->kind != PTX_OPERAND_REGISTER)
        return;
    uint32_t reg = liveness->flows[operand->index].same_as;
    liveness->flows[operand->index].reads += liveness->counts_reads;
    cover(&liveness->flows[reg], pc);
    if (!is_newest(&liveness->overwritten, reg, block) && !is_newest(&liveness->exposed, reg, block))
        add_link(&liveness->exposed, reg, block);
}

static void note_instruction(struct liveness *liveness, uint32_t block, uint32_t pc)
{
    const struct ptx_function *function = liveness->function;
    const struct ptx_insn *insn = &function->insns[pc];
    note_read(liveness, &insn->guard, block, pc);
    note_read(liveness, &insn->address, block, pc);
    for (uint32_t i = 0; i < insn->src_count; i++)
        note_read(liveness, &insn->src[i], block, pc);
    for (uint32_t i = 0; insn->opcode == PTX_OP_RET && i < function->result_count; i++)
        note_read(liveness, &function->results[i], block, pc);
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        if (insn->dst[i].kind != PTX_OPERAND_REGISTER)
            continue;
        uint32_t reg = insn->dst[i].index;
        liveness->flows[reg].writes++;
        cover(&liveness->flows[reg], pc);
        if (insn->guard.kind == PTX_OPERAND_NONE && !is_newest(&liveness->overwritten, reg, block))
            add_link(&liveness->overwritten, reg, block);
    }
}

static struct group_state *state_of(struct liveness *liveness, uint32_t block)
{
    liveness->lowest = WS_MIN(liveness->lowest, block);
    liveness->highest = WS_MAX(liveness->highest, block);
    return &liveness->states[block];
}

/* One pass from the last block to the first. Returns whether a loop calls for another. */
static bool pass_back(struct liveness *liveness)
{
    bool is_unsettled = false;
    for (uint32_t block = liveness->highest + 1; block-- > liveness->lowest;) {
        uint64_t news = liveness->states[block].live_in & ~liveness->states[block].passed_on;
        if (!news)
            continue;
        liveness->states[block].passed_on |= news;
        EACH_LINK (link, &liveness->predecessors, block) {
            struct group_state *before = state_of(liveness, link->value);
            before->live_out |= news;
            before->live_in |= news & ~before->overwritten;
            is_unsettled |= link->value >= block;
        }
    }
    return is_unsettled;
}

/* Returns the registers that are now covered. */
static uint64_t cover_new(struct ws_register_flow *group, uint64_t covered, uint64_t live, uint32_t pc)
{
    for (uint64_t rest = live & ~covered; rest; rest &= rest - 1)
        cover(&group[__builtin_ctzll(rest)], pc);
    return covered | live;
}

/* Each register is covered at the first and the last edge of a block where it is live. */
static void cover_group(const struct liveness *liveness, struct ws_register_flow *group)
{
    const struct ptx_basic_block *blocks = liveness->function->blocks;
    uint64_t covered = 0;
    for (uint32_t block = liveness->lowest; block <= liveness->highest; block++) {
        covered = cover_new(group, covered, liveness->states[block].live_in, blocks[block].first);
        covered = cover_new(group, covered, liveness->states[block].live_out, blocks[block].end - 1);
    }
    covered = 0;
    for (uint32_t block = liveness->highest + 1; block-- > liveness->lowest;) {
        covered = cover_new(group, covered, liveness->states[block].live_out, blocks[block].end - 1);
        covered = cover_new(group, covered, liveness->states[block].live_in, blocks[block].first);
    }
}

/* Walks back from each exposed read to the writes that feed it. */
static void trace_group(struct liveness *liveness, uint32_t first, uint32_t count)
{
    liveness->lowest = UINT32_MAX;
    liveness->highest = 0;
    for (uint32_t bit = 0; bit < count; bit++) {
        EACH_LINK (link, &liveness->overwritten, first + bit)
            state_of(liveness, link->value)->overwritten |= UINT64_C(1) << bit;
        EACH_LINK (link, &liveness->exposed, first + bit)
            state_of(liveness, link->value)->live_in |= UINT64_C(1) << bit;
    }
    while (pass_back(liveness))
        continue;
    cover_group(liveness, &liveness->flows[first]);
    for (uint32_t bit = 0; bit < count && liveness->lowest == 0; bit++)
        liveness->flows[first + bit].live_at_entry = liveness->states[0].live_in >> bit & 1;
    for (uint32_t block = liveness->lowest; block <= liveness->highest; block++)
        liveness->states[block] = (struct group_state){0};
}

void ws_find_lifetimes(const struct ptx_function *function, const bool *skipped,
                       struct ws_register_flow *flows)
{
    struct liveness liveness = {
        .function = function,
        .flows = flows,
        .counts_reads = !skipped,
        .predecessors.heads = ws_calloc(function->block_count, sizeof(uint32_t)),
        .overwritten.heads = ws_calloc(function->register_count, sizeof(uint32_t)),
        .exposed.heads = ws_calloc(function->register_count, sizeof(uint32_t)),
        .states = ws_calloc(function->block_count, sizeof(struct group_state)),
    };
    for (uint32_t reg = 0; reg < function->register_count; reg++)
        flows[reg] = (struct ws_register_flow){
            .same_as = flows[reg].same_as, .reads = flows[reg].reads, .first = UINT32_MAX};
    for (uint32_t index = 0; index < function->block_count; index++) {
        const struct ptx_basic_block *block = &function->blocks[index];
        for (uint32_t i = 0; i < block->successor_count; i++)
            add_link(&liveness.predecessors, block->successors[i], index);
        for (uint32_t pc = block->first; pc < block->end; pc++) {
            if (!skipped || !skipped[pc])
                note_instruction(&liveness, index, pc);
        }
    }
    for (uint32_t reg = 0; reg < function->register_count; reg += GROUP_SIZE)
        trace_group(&liveness, reg, WS_MIN(function->register_count - reg, GROUP_SIZE));
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (function->parameters[i].kind == PTX_OPERAND_REGISTER) {
            flows[function->parameters[i].index].live_at_entry = true;
            cover(&flows[function->parameters[i].index], 0);
        }
    }
    free_lists(&liveness.predecessors);
    free_lists(&liveness.overwritten);
    free_lists(&liveness.exposed);
    free(liveness.states);
}
