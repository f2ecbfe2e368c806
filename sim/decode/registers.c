/* Folds moves away, and gives the remaining registers slots in the frame. Slots are reused, so that a warp
 * stays in the host's cache. Lanes are independent threads and every write is masked, so this is sound
 * however the lanes of a warp drift apart. */
#include "sim/decode/decoder.h"

enum { SLOT_ALIGNMENT = 64 };

static enum ws_layout register_layout(const struct ws_decoder *decoder, uint32_t reg)
{
    return ws_layout_of(decoder->function->registers[reg].type);
}

/* Written by one instruction, which comes before every read. */
static bool is_written_once(const struct ws_decoder *decoder, const struct ptx_operand *operand)
{
    return operand->kind == PTX_OPERAND_REGISTER && decoder->flows[operand->index].writes == 1 &&
           !decoder->flows[operand->index].live_at_entry;
}

static uint32_t original_of(const struct ws_decoder *decoder, uint32_t reg)
{
    while (decoder->flows[reg].same_as != reg)
        reg = decoder->flows[reg].same_as;
    return reg;
}

static bool is_copy(const struct ptx_insn *insn)
{
    return insn->opcode == PTX_OP_MOV || (insn->opcode == PTX_OP_CVTA && insn->space == PTX_GLOBAL);
}

static bool try_fold(struct ws_decoder *decoder, const struct ptx_insn *insn)
{
    if (insn->guard.kind != PTX_OPERAND_NONE || insn->dst_count != 1 || !is_written_once(decoder, insn->dst))
        return false;
    if (ws_missing_variable(decoder->module, insn))
        return false;
    uint32_t reg = insn->dst->index;
    struct ws_input input;
    if (is_copy(insn) ? ws_as_input(decoder, insn->src, &input)
                      : ws_load_as_input(decoder, insn, 0, &input)) {
        input.layout = register_layout(decoder, reg);
        decoder->slots[reg] = ws_input_operand(&decoder->kernel->inputs, input);
        return true;
    }
    /* The source's write comes before the copy, and the copy before each read. So no read can see the
     * source written again without the copy being made again. */
    if (!is_copy(insn) || !is_written_once(decoder, insn->src) || insn->src->negated)
        return false;
    uint32_t original = original_of(decoder, insn->src->index);
    if (original == reg || register_layout(decoder, original) != register_layout(decoder, reg))
        return false;
    decoder->flows[reg].same_as = original;
    return true;
}

static void fold_moves(struct ws_decoder *decoder)
{
    const struct ptx_function *function = decoder->function;
    for (uint32_t pc = 0; pc < function->insn_count; pc++)
        decoder->folded[pc] = try_fold(decoder, &function->insns[pc]);
    for (uint32_t reg = 0; reg < function->register_count; reg++)
        decoder->flows[reg].same_as = original_of(decoder, reg);
    ws_find_lifetimes(function, decoder->folded, decoder->flows);
}

static ws_operand new_slot(struct ws_decoder *decoder, enum ws_layout layout)
{
    uint32_t size = ws_layout_bytes(layout);
    uint32_t offset = ws_align_up(decoder->code->register_bytes, WS_MIN(size, SLOT_ALIGNMENT));
    decoder->code->register_bytes = offset + size;
    return offset + WS_BANK_FRAME;
}

/* A register's life begins or ends. */
struct boundary {
    uint64_t order;
    uint32_t reg;
    bool ends;
};

static int compare_boundaries(const void *left, const void *right)
{
    const struct boundary *a = left, *b = right;
    return a->order != b->order ? (a->order > b->order) - (a->order < b->order)
                                : (a->reg > b->reg) - (a->reg < b->reg);
}

static bool needs_slot(const struct ws_decoder *decoder, uint32_t reg)
{
    bool is_input = decoder->slots[reg] % WS_BANK_COUNT != WS_BANK_FRAME;
    return !is_input && decoder->flows[reg].same_as == reg && decoder->flows[reg].first != UINT32_MAX;
}

static void allocate_slots(struct ws_decoder *decoder, bool reuse)
{
    WS_VEC(struct boundary) boundaries = {0};
    WS_VEC(ws_operand) unused[WS_LAYOUT_COUNT] = {0};
    for (uint32_t reg = 0; reg < decoder->function->register_count; reg++) {
        const struct ws_register_flow *flow = &decoder->flows[reg];
        if (!needs_slot(decoder, reg))
            continue;
        /* Those that must start as zero come first. A life that ends at an instruction ends after those
         * that begin there, so a destination never takes the slot of another register that is a source. */
        bool is_zeroed = flow->live_at_entry || !reuse;
        WS_VEC_PUSH(&boundaries,
                    (struct boundary){is_zeroed ? 0 : 2 * (uint64_t)flow->first + 1, reg, false});
        if (reuse)
            WS_VEC_PUSH(&boundaries, (struct boundary){2 * (uint64_t)flow->last + 2, reg, true});
    }
    if (boundaries.count)
        qsort(boundaries.items, boundaries.count, sizeof *boundaries.items, compare_boundaries);
    WS_VEC_EACH (boundary, &boundaries) {
        enum ws_layout layout = register_layout(decoder, boundary->reg);
        ws_operand *slot = &decoder->slots[boundary->reg];
        if (boundary->ends)
            WS_VEC_PUSH(&unused[layout], *slot);
        else
            *slot = unused[layout].count ? unused[layout].items[--unused[layout].count]
                                         : new_slot(decoder, layout);
        if (boundary->order == 0)
            decoder->code->zeroed_bytes = decoder->code->register_bytes;
    }
    WS_VEC_FREE(&boundaries);
    for (int layout = 0; layout < WS_LAYOUT_COUNT; layout++)
        WS_VEC_FREE(&unused[layout]);
}

void ws_assign_registers(struct ws_decoder *decoder, bool optimise)
{
    uint32_t count = decoder->function->register_count;
    for (uint32_t reg = 0; reg < count; reg++)
        decoder->flows[reg].same_as = reg;
    ws_find_lifetimes(decoder->function, NULL, decoder->flows);
    if (optimise)
        fold_moves(decoder);
    allocate_slots(decoder, optimise);
    for (uint32_t reg = 0; reg < count; reg++)
        decoder->slots[reg] = decoder->slots[decoder->flows[reg].same_as];
}

ws_operand ws_take_temporary(struct ws_decoder *decoder, enum ws_layout layout)
{
    if (decoder->temporaries_taken[layout] == decoder->temporaries[layout].count) {
        ws_operand slot = new_slot(decoder, layout);
        WS_VEC_PUSH(&decoder->temporaries[layout], slot);
    }
    return decoder->temporaries[layout].items[decoder->temporaries_taken[layout]++];
}
