/* Whether one register is live at one instruction. */
#include "base/vec.h"
#include "sim/decode/flow.h"

static bool names(const struct ws_register_flow *flows, const struct ptx_operand *operands, uint32_t count,
                  uint32_t reg)
{
    for (uint32_t i = 0; i < count; i++) {
        if (operands[i].kind == PTX_OPERAND_REGISTER && flows[operands[i].index].same_as == reg)
            return true;
    }
    return false;
}

static bool reads(const struct ptx_function *function, const struct ws_register_flow *flows,
                  const struct ptx_insn *insn, uint32_t reg)
{
    return names(flows, insn->src, insn->src_count, reg) || names(flows, &insn->guard, 1, reg) ||
           names(flows, &insn->address, 1, reg) ||
           (insn->opcode == PTX_OP_RET && names(flows, function->results, function->result_count, reg));
}

static bool overwrites(const struct ptx_insn *insn, uint32_t reg)
{
    for (uint32_t i = 0; i < insn->dst_count && insn->guard.kind == PTX_OPERAND_NONE; i++) {
        if (insn->dst[i].kind == PTX_OPERAND_REGISTER && insn->dst[i].index == reg)
            return true;
    }
    return false;
}

bool ws_is_live(const struct ptx_function *function, const struct ws_register_flow *flows, uint32_t reg,
                uint32_t pc)
{
    reg = flows[reg].same_as;
    uint32_t first = flows[reg].first, last = flows[reg].last;
    if (pc < first || pc > last)
        return false;
    bool *is_seen = ws_calloc(last - first + 1, sizeof *is_seen), is_live = false;
    WS_VEC(uint32_t) pending = {0};
    WS_VEC_PUSH(&pending, pc);
    while (!is_live && pending.count) {
        uint32_t at = pending.items[--pending.count];
        if (at < first || at > last || is_seen[at - first])
            continue;
        is_seen[at - first] = true;
        const struct ptx_insn *insn = &function->insns[at];
        is_live = reads(function, flows, insn, reg);
        if (overwrites(insn, reg))
            continue;
        for (uint32_t i = 0; i < insn->target_count; i++)
            WS_VEC_PUSH(&pending, insn->targets[i]);
        if (ws_falls_through(insn))
            WS_VEC_PUSH(&pending, at + 1);
    }
    WS_VEC_FREE(&pending);
    free(is_seen);
    return is_live;
}
