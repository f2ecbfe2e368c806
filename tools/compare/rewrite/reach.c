/* Which code a kernel can reach, and which rewrites would change it. */
#include "tools/compare/rewrite/edits.h"

/* PTX ISA, "add" and "mul": only those with no rounding modifier may be fused. */
bool ws_may_be_fused(const struct ptx_insn *insn)
{
    const char *mnemonic = ws_mnemonic(insn);
    return ptx_type_info(insn->type)->class == PTX_FLOAT &&
           (strcmp(mnemonic, "add") == 0 || strcmp(mnemonic, "sub") == 0 || strcmp(mnemonic, "mul") == 0) &&
           !ptx_has(insn, PTX_MOD_RN) && !ptx_has(insn, PTX_MOD_RZ) && !ptx_has(insn, PTX_MOD_RM) &&
           !ptx_has(insn, PTX_MOD_RP);
}

typedef WS_VEC(uint32_t) worklist;

static void reach(struct ws_kernel_code *code, worklist *pending, uint32_t function)
{
    if (!code->is_reached[function])
        WS_VEC_PUSH(pending, function);
    code->is_reached[function] = true;
}

static void visit(struct ws_kernel_code *code, worklist *pending, const struct ptx_insn *insn)
{
    code->rewrites |= (ws_may_be_fused(insn) ? WS_REWRITE_UNFUSED : 0) |
                      (ws_is_approximate(insn) ? WS_REWRITE_EXACT : 0) |
                      (ws_reads_unsteady(insn) ? WS_REWRITE_STEADY : 0);
    bool multiplies = strcmp(ws_mnemonic(insn), "mul") == 0;
    code->has_fusable_sum |= ws_may_be_fused(insn) && !multiplies;
    /* ptxas ends an approximate quotient, among others, with a multiplication. */
    code->has_fusable_product |= (ws_may_be_fused(insn) && multiplies) || ws_is_approximate(insn);
    if (insn->opcode != PTX_OP_CALL)
        return;
    if (insn->address.kind == PTX_OPERAND_FUNCTION) {
        reach(code, pending, insn->address.index);
        return;
    }
    for (uint32_t i = 0; i < code->module->function_count; i++) {
        if (!code->module->functions[i].is_kernel)
            reach(code, pending, i);
    }
}

static void note_taken_addresses(struct ws_kernel_code *code, const struct ptx_function *function)
{
    for (uint32_t pc = 0; pc < function->insn_count; pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        if (insn->src_count && insn->src[0].kind == PTX_OPERAND_FUNCTION) {
            const struct ptx_function *target = &code->module->functions[insn->src[0].index];
            code->is_pointed_at[insn->src[0].index] = target->is_defined && !target->is_kernel;
        }
    }
}

struct ws_kernel_code ws_kernel_code_of(const struct ptx_module *module, const struct ptx_function *kernel,
                                        struct ws_arena *arena)
{
    struct ws_kernel_code code = {module, kernel,
                                  .is_reached = WS_ARENA_NEW(arena, bool, module->function_count),
                                  .is_pointed_at = WS_ARENA_NEW(arena, bool, module->function_count)};
    worklist pending = {0};
    reach(&code, &pending, kernel - module->functions);
    while (pending.count) {
        const struct ptx_function *function = &module->functions[pending.items[--pending.count]];
        for (uint32_t pc = 0; pc < function->insn_count; pc++)
            visit(&code, &pending, &function->insns[pc]);
    }
    WS_VEC_FREE(&pending);
    for (uint32_t i = 0; i < module->function_count; i++)
        note_taken_addresses(&code, &module->functions[i]);
    return code;
}
