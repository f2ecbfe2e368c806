#include "check/race/source.h"

/* nvcc computes only a few cheap steps ahead of a condition. */
enum { MOST_SPECULATIVE_STEPS = 3 };

static bool is_in_wide_tile(struct ws_place place)
{
    struct ws_arena arena = {0};
    struct ws_site site = ws_place_site(place, &arena);
    bool is_inside = false;
    for (uint32_t i = 0; i < site.frame_count; i++) {
        const char *function = site.frames[i].function;
        is_inside |= function && strstr(function, "cooperative_groups::") && strstr(function, "multi_warp");
    }
    ws_arena_free(&arena);
    return is_inside;
}

static bool names(const struct ptx_operand *operand, uint32_t reg)
{
    return operand->kind == PTX_OPERAND_REGISTER && operand->index == reg;
}

static bool reads(const struct ptx_insn *insn, uint32_t reg)
{
    bool found = names(&insn->guard, reg) || names(&insn->address, reg);
    for (uint32_t i = 0; i < insn->src_count; i++)
        found |= names(&insn->src[i], reg);
    return found;
}

/* Whether its one result is used, and every use leads within so many steps to a choice of a `selp`. */
static bool is_only_chosen(const struct ptx_function *function, const struct ptx_insn *maker, unsigned steps)
{
    if (maker->dst_count != 1 || maker->dst[0].kind != PTX_OPERAND_REGISTER)
        return false;
    uint32_t reg = maker->dst[0].index, uses = 0;
    for (const struct ptx_insn *insn = function->insns; insn < function->insns + function->insn_count;
         insn++) {
        if (!reads(insn, reg))
            continue;
        uses++;
        if (insn->opcode == PTX_OP_SELP && !names(&insn->src[2], reg))
            continue;
        bool only_computes = insn->opcode != PTX_OP_SELP && insn->address.kind == PTX_OPERAND_NONE;
        if (!steps || !only_computes || !is_only_chosen(function, insn, steps - 1))
            return false;
    }
    return uses > 0;
}

static bool may_be_speculative(const struct ws_accessor *accessor)
{
    const struct ptx_function *function = accessor->place.context->function;
    const struct ptx_insn *load = &function->insns[accessor->place.pc];
    return accessor->plane == WS_WEAK_READS && !accessor->form->is_chosen &&
           load->address.kind == PTX_OPERAND_VARIABLE &&
           is_only_chosen(function, load, MOST_SPECULATIVE_STEPS);
}

struct ws_source_facts ws_source_facts(ws_source_table *table, const struct ws_accessor *accessor)
{
    while (table->count <= accessor->id)
        WS_VEC_PUSH(table, (struct ws_source_facts){0});
    struct ws_source_facts *facts = &table->items[accessor->id];
    if (!facts->is_known) {
        *facts = (struct ws_source_facts){
            .is_known = true,
            .place_key = ws_place_key(accessor->place),
            .is_in_wide_tile = is_in_wide_tile(accessor->place),
            .may_be_speculative = may_be_speculative(accessor),
        };
    }
    return *facts;
}
