/* Which values can reach memory, and which can steer a loop. */
#include "sim/decode/flow.h"

#include "base/alloc.h"
#include "base/text.h"

/* Returns whether that is news. */
static bool mark_register(bool *marks, const struct ptx_operand *operand)
{
    if (operand->kind != PTX_OPERAND_REGISTER || marks[operand->index])
        return false;
    return marks[operand->index] = true;
}

/* Under -G a vote is a call, and the predicate is the argument that is stored last. */
static bool passes_to_vote(const struct ptx_module *module, const struct ptx_insn *insn)
{
    static const char *const votes[] = {"10__any_syncE", "10__all_syncE", "10__uni_syncE",
                                        "13__ballot_syncE"};
    if (insn->opcode != PTX_OP_ST || insn->space != PTX_PARAM || insn[1].opcode != PTX_OP_CALL ||
        insn[1].address.kind != PTX_OPERAND_FUNCTION)
        return false;
    return ws_contains_any(module->functions[insn[1].address.index].name, votes, ARRAY_LEN(votes));
}

static bool lets_sources_escape(const struct ptx_module *module, const struct ptx_insn *insn,
                                const bool *escapes)
{
    if (insn->opcode == PTX_OP_VOTE || insn->opcode == PTX_OP_VOTE_LEGACY || insn->opcode == PTX_OP_BALLOT ||
        insn->opcode == PTX_OP_BALLOT_LEGACY || passes_to_vote(module, insn))
        return false;
    for (uint32_t i = 0; i < insn->dst_count; i++) {
        if (insn->dst[i].kind == PTX_OPERAND_REGISTER && escapes[insn->dst[i].index])
            return true;
    }
    return insn->address.kind != PTX_OPERAND_NONE;
}

bool *ws_find_escaping_values(const struct ptx_module *module, const struct ptx_function *function)
{
    bool *escapes = ws_calloc(function->register_count, sizeof *escapes);
    for (uint32_t i = 0; i < function->result_count; i++)
        mark_register(escapes, &function->results[i]);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t pc = function->insn_count; pc-- > 0;) {
            const struct ptx_insn *insn = &function->insns[pc];
            changed |= mark_register(escapes, &insn->address);
            for (uint32_t i = 0; i < insn->src_count && lets_sources_escape(module, insn, escapes); i++)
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
