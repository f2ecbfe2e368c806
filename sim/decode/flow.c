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

struct liveness {
    const struct ptx_function *function;
    struct ws_register_flow *flows;
    bool counts_reads;
    struct lists predecessors; /* By basic block. */
    struct lists overwritten;  /* By register: the blocks that write it whatever the guards. */
    struct lists exposed;      /* By register: the blocks that read it before they overwrite it. */
    /* By basic block: the last register, counted from 1, that it overwrites and that is live on entry. */
    uint32_t *overwrites, *needs;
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

/* Walks back from each exposed read to the writes that feed it. `pending` has room for every block. */
static void trace_register(struct liveness *liveness, uint32_t reg, uint32_t *pending)
{
    struct ws_register_flow *flow = &liveness->flows[reg];
    size_t pending_count = 0;
    EACH_LINK (link, &liveness->overwritten, reg)
        liveness->overwrites[link->value] = reg + 1;
    EACH_LINK (link, &liveness->exposed, reg) {
        liveness->needs[link->value] = reg + 1;
        pending[pending_count++] = link->value;
    }
    while (pending_count) {
        uint32_t block = pending[--pending_count];
        cover(flow, liveness->function->blocks[block].first);
        flow->live_at_entry |= block == 0;
        EACH_LINK (link, &liveness->predecessors, block) {
            uint32_t before = link->value;
            cover(flow, liveness->function->blocks[before].end - 1);
            if (liveness->overwrites[before] != reg + 1 && liveness->needs[before] != reg + 1) {
                liveness->needs[before] = reg + 1;
                pending[pending_count++] = before;
            }
        }
    }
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
        .overwrites = ws_calloc(function->block_count, sizeof(uint32_t)),
        .needs = ws_calloc(function->block_count, sizeof(uint32_t)),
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
    uint32_t *pending = ws_calloc(function->block_count, sizeof *pending);
    for (uint32_t reg = 0; reg < function->register_count; reg++)
        trace_register(&liveness, reg, pending);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (function->parameters[i].kind == PTX_OPERAND_REGISTER) {
            flows[function->parameters[i].index].live_at_entry = true;
            cover(&flows[function->parameters[i].index], 0);
        }
    }
    free(pending);
    free_lists(&liveness.predecessors);
    free_lists(&liveness.overwritten);
    free_lists(&liveness.exposed);
    free(liveness.overwrites);
    free(liveness.needs);
}

/* Returns whether that is news. */
static bool mark_register(bool *marks, const struct ptx_operand *operand)
{
    if (operand->kind != PTX_OPERAND_REGISTER || marks[operand->index])
        return false;
    return marks[operand->index] = true;
}

static bool lets_sources_escape(const struct ptx_insn *insn, const bool *escapes)
{
    if (insn->opcode == PTX_OP_VOTE || insn->opcode == PTX_OP_VOTE_LEGACY || insn->opcode == PTX_OP_BALLOT ||
        insn->opcode == PTX_OP_BALLOT_LEGACY)
        return false;
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        if (insn->dst[i].kind == PTX_OPERAND_REGISTER && escapes[insn->dst[i].index])
            return true;
    }
    return insn->address.kind != PTX_OPERAND_NONE;
}

bool *ws_find_escaping_values(const struct ptx_function *function)
{
    bool *escapes = ws_calloc(function->register_count, sizeof *escapes);
    for (uint32_t i = 0; i < function->result_count; i++)
        mark_register(escapes, &function->results[i]);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t pc = function->insn_count; pc-- > 0;) {
            const struct ptx_insn *insn = &function->insns[pc];
            changed |= mark_register(escapes, &insn->address);
            for (uint32_t i = 0; i < insn->src_count && lets_sources_escape(insn, escapes); i++)
                changed |= mark_register(escapes, &insn->src[i]);
        }
    }
    return escapes;
}

struct span {
    uint32_t first, last;
};

/* Holds every instruction on a cycle through `pc`. A function can also be left and called again. */
static struct span loop_around(const struct ptx_function *function, uint32_t pc)
{
    struct span loop =
        function->is_kernel ? (struct span){pc, pc} : (struct span){0, function->insn_count - 1};
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t from = loop.first; from < function->insn_count; from++) {
            const struct ptx_insn *insn = &function->insns[from];
            for (uint32_t i = 0; i < insn->target_count; i++) {
                uint32_t to = insn->targets[i];
                if (to > from || to > loop.last || (to >= loop.first && from <= loop.last))
                    continue;
                loop = (struct span){WS_MIN(loop.first, to), WS_MAX(loop.last, from)};
                grew = true;
            }
        }
    }
    return loop;
}

static bool has_effect(const struct ptx_insn *insn, const bool *steers)
{
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        if (insn->dst[i].kind == PTX_OPERAND_REGISTER && steers[insn->dst[i].index])
            return true;
    }
    return insn->opcode != PTX_OP_NANOSLEEP &&
           (!insn->dst_count || insn->address.kind != PTX_OPERAND_NONE || ws_synchronises(insn));
}

enum { LONGEST_PAUSE = 256 }; /* In instructions, over all its paths. */

/* Whether every path from `pc` soon comes to `end`, with no effect on the way. */
static bool only_pauses(const struct ptx_function *function, uint32_t pc, uint32_t end, const bool *steers,
                        int *budget)
{
    for (; pc != end; pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        if (--*budget < 0 || (insn->opcode != PTX_OP_BRA && has_effect(insn, steers)))
            return false;
        if (insn->opcode == PTX_OP_BRA && !only_pauses(function, insn->targets[0], end, steers, budget))
            return false;
        if (insn->opcode == PTX_OP_BRA && insn->guard.kind == PTX_OPERAND_NONE)
            break;
    }
    return true;
}

/* A branch that only chooses how long to sleep steers nothing. libcu++ makes that choice by the clock. */
static bool steers_loop(const struct ptx_function *function, uint32_t pc, const bool *steers)
{
    const struct ptx_insn *insn = &function->insns[pc];
    if (insn->opcode == PTX_OP_BRA)
        return !only_pauses(function, pc, insn->rejoin, steers, &(int){LONGEST_PAUSE});
    return has_effect(insn, steers);
}

bool *ws_find_steering_values(const struct ptx_function *function, uint32_t pc)
{
    bool *steers = ws_calloc(function->register_count, sizeof *steers);
    struct span loop = loop_around(function, pc);
    for (uint32_t i = 0; i < function->result_count; i++)
        mark_register(steers, &function->results[i]);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t at = loop.last + 1; at-- > loop.first;) {
            const struct ptx_insn *insn = &function->insns[at];
            if (!steers_loop(function, at, steers))
                continue;
            changed |= mark_register(steers, &insn->guard);
            changed |= mark_register(steers, &insn->address);
            for (uint32_t i = 0; i < insn->src_count; i++)
                changed |= mark_register(steers, &insn->src[i]);
        }
    }
    return steers;
}
