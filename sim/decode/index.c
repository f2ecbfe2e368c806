/* Lets an access such as `a[i]` take its 32-bit index as it is, so that no operation need widen and scale it.
 * The wide register then shares the index's slot, as a copy does. */
#include "sim/decode/decoder.h"

/* In instructions. A longer life of an address is not searched for writes to its index. */
enum { LONGEST_LIFE = 512 };

/* How a register is used, together with all that share its slot. */
struct usage {
    uint32_t element_size; /* Of every access that it addresses. 0 if there is none. */
    bool has_other_use;
    uint32_t first, last;
};

static void note_use(const struct ws_decoder *decoder, struct usage *usages,
                     const struct ptx_operand *operand, uint32_t element_size)
{
    if (operand->kind != PTX_OPERAND_REGISTER)
        return;
    struct usage *usage = &usages[decoder->flows[operand->index].same_as];
    usage->has_other_use |= !element_size || (usage->element_size && usage->element_size != element_size);
    usage->element_size = element_size;
}

/* 0 unless it is an access whose shortcut takes an index. */
static uint32_t indexed_size(const struct ptx_insn *insn)
{
    if ((insn->opcode != PTX_OP_LD && insn->opcode != PTX_OP_ST) || insn->vector != 1 ||
        (insn->space != PTX_GLOBAL && insn->space != PTX_GENERIC))
        return 0;
    unsigned bits = ptx_type_bits(insn->type);
    return bits == 32 || (bits == 8 && insn->opcode == PTX_OP_LD) ? bits / 8 : 0;
}

/* By register. Free the result. */
static struct usage *find_usages(const struct ws_decoder *decoder)
{
    const struct ptx_function *function = decoder->function;
    struct usage *usages = ws_calloc(function->register_count, sizeof *usages);
    for (uint32_t reg = 0; reg < function->register_count; reg++)
        usages[reg].first = UINT32_MAX;
    for (const struct ws_register_flow *flow = decoder->flows;
         flow < decoder->flows + function->register_count; flow++) {
        usages[flow->same_as].first = WS_MIN(usages[flow->same_as].first, flow->first);
        usages[flow->same_as].last = WS_MAX(usages[flow->same_as].last, flow->last);
    }
    for (uint32_t i = 0; i < function->result_count; i++)
        note_use(decoder, usages, &function->results[i], 0);
    for (uint32_t pc = 0; pc < function->insn_count; pc++) {
        const struct ptx_insn *insn = &function->insns[pc];
        for (uint32_t i = 0; i < insn->src_count && !decoder->folded[pc]; i++)
            note_use(decoder, usages, &insn->src[i], 0);
        note_use(decoder, usages, &insn->address, indexed_size(insn));
    }
    return usages;
}

/* What the instruction multiplies a 32-bit register by as it widens it. 0 if it does anything else. */
static uint64_t scale_of(const struct ws_decoder *decoder, const struct ptx_insn *insn)
{
    bool is_conversion = insn->opcode == PTX_OP_CVT_INTEGER && !ptx_has(insn, PTX_MOD_SAT);
    bool is_product = insn->opcode == PTX_OP_MUL_WIDE && insn->src[1].kind == PTX_OPERAND_IMMEDIATE;
    if (!(is_conversion || is_product) || insn->guard.kind != PTX_OPERAND_NONE ||
        insn->src->kind != PTX_OPERAND_REGISTER || ptx_type_bits(insn->dst->type) != 64 ||
        ptx_type_bits(insn->src->type) != 32 || ws_register_layout(decoder, insn->src->index) != WS_LANES32)
        return 0;
    return is_product ? insn->src[1].value : 1;
}

static bool is_written_during(const struct ptx_function *function, uint32_t reg, const struct usage *usage)
{
    if (usage->last - usage->first > LONGEST_LIFE)
        return true;
    for (const struct ptx_insn *insn = function->insns + usage->first; insn <= function->insns + usage->last;
         insn++) {
        for (uint32_t i = 0; i < insn->dst_count; i++) {
            if (insn->dst[i].kind == PTX_OPERAND_REGISTER && insn->dst[i].index == reg)
                return true;
        }
    }
    return false;
}

static bool fold_index(struct ws_decoder *decoder, const struct ptx_insn *insn, const struct usage *usages)
{
    uint64_t scale = scale_of(decoder, insn);
    if (!scale || !ws_is_written_once(decoder, insn->dst))
        return false;
    uint32_t wide = insn->dst->index, index = decoder->flows[insn->src->index].same_as;
    const struct usage *usage = &usages[wide];
    if (usage->has_other_use || usage->element_size != scale ||
        (!ws_is_written_once(decoder, insn->src) && is_written_during(decoder->function, index, usage)))
        return false;
    decoder->indices[wide] = (struct ws_index){true, ptx_type_is_signed(insn->src->type), index};
    return true;
}

void ws_fold_indices(struct ws_decoder *decoder)
{
    const struct ptx_function *function = decoder->function;
    struct usage *usages = find_usages(decoder);
    for (uint32_t pc = 0; pc < function->insn_count; pc++)
        decoder->folded[pc] = decoder->folded[pc] || fold_index(decoder, &function->insns[pc], usages);
    for (uint32_t reg = 0; reg < function->register_count; reg++) {
        struct ws_register_flow *flow = &decoder->flows[reg];
        decoder->indices[reg] = decoder->indices[flow->same_as];
        if (decoder->indices[reg].is_used)
            flow->same_as = decoder->indices[reg].reg;
    }
    free(usages);
}
