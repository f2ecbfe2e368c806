/* Gives the registers that were not folded away slots in the frame. Slots are reused, so that a warp
 * stays in the host's cache. Lanes are independent threads and every write is masked, so this is sound
 * however the lanes of a warp drift apart. */
#include "sim/decode/decoder.h"

enum { SLOT_ALIGNMENT = 64 };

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
        enum ws_layout layout = ws_register_layout(decoder, boundary->reg);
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
        ws_fold_instructions(decoder);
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
