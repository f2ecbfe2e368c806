#include "sim/decode/inputs.h"

enum { REGISTER_ALIGNMENT = 64 };

/* Those that are not listed are the same for the whole launch. */
static const uint8_t special_banks[PTX_SPECIAL_COUNT] = {
    [PTX_SR_TID_X] = WS_BANK_WARP,
    [PTX_SR_TID_Y] = WS_BANK_WARP,
    [PTX_SR_TID_Z] = WS_BANK_WARP,
    [PTX_SR_LANEID] = WS_BANK_WARP,
    [PTX_SR_WARPID] = WS_BANK_WARP,
    [PTX_SR_LANEMASK_EQ] = WS_BANK_WARP,
    [PTX_SR_LANEMASK_LE] = WS_BANK_WARP,
    [PTX_SR_LANEMASK_LT] = WS_BANK_WARP,
    [PTX_SR_LANEMASK_GE] = WS_BANK_WARP,
    [PTX_SR_LANEMASK_GT] = WS_BANK_WARP,
    [PTX_SR_CTAID_X] = WS_BANK_BLOCK,
    [PTX_SR_CTAID_Y] = WS_BANK_BLOCK,
    [PTX_SR_CTAID_Z] = WS_BANK_BLOCK,
    [PTX_SR_CLUSTERID_X] = WS_BANK_BLOCK,
    [PTX_SR_CLUSTERID_Y] = WS_BANK_BLOCK,
    [PTX_SR_CLUSTERID_Z] = WS_BANK_BLOCK,
    [PTX_SR_CLUSTER_CTAID_X] = WS_BANK_BLOCK,
    [PTX_SR_CLUSTER_CTAID_Y] = WS_BANK_BLOCK,
    [PTX_SR_CLUSTER_CTAID_Z] = WS_BANK_BLOCK,
    [PTX_SR_CLUSTER_CTARANK] = WS_BANK_BLOCK,
    [PTX_SR_SMID] = WS_BANK_BLOCK,
};

enum ws_bank ws_special_bank(enum ptx_special special)
{
    return special_banks[special] ? special_banks[special] : WS_BANK_CONSTANT;
}

bool ws_special_is_clock(enum ptx_special special)
{
    return special == PTX_SR_CLOCK || special == PTX_SR_CLOCK_HI || special == PTX_SR_CLOCK64 ||
           special == PTX_SR_GLOBALTIMER || special == PTX_SR_GLOBALTIMER_LO ||
           special == PTX_SR_GLOBALTIMER_HI;
}

ws_operand ws_inputs_reserve_bytes(struct ws_inputs *inputs, enum ws_bank bank, uint32_t size)
{
    ws_operand operand = inputs->bank_bytes[bank] + bank;
    inputs->bank_bytes[bank] += ws_align_up(size, REGISTER_ALIGNMENT);
    return operand;
}

ws_operand ws_inputs_reserve(struct ws_inputs *inputs, enum ws_bank bank, enum ws_layout layout)
{
    return ws_inputs_reserve_bytes(inputs, bank, ws_layout_bytes(layout));
}

ws_operand ws_input_operand(struct ws_inputs *inputs, struct ws_input input)
{
    uint64_t key =
        ws_hash_mix(ws_hash_mix(0, input.kind << 16 | input.type << 8 | input.layout), input.value);
    uint64_t *known = ws_map_at(&inputs->known, key);
    if (*known)
        return *known;
    enum ws_bank bank = input.kind == WS_INPUT_SPECIAL ? ws_special_bank(input.value) : WS_BANK_CONSTANT;
    input.operand = *known = ws_inputs_reserve(inputs, bank, input.layout);
    WS_VEC_PUSH(&inputs->banks[bank], input);
    return input.operand;
}

static int compare_with_input(const void *operand, const void *input)
{
    ws_operand a = *(const ws_operand *)operand, b = ((const struct ws_input *)input)->operand;
    return (a > b) - (a < b);
}

const struct ws_input *ws_input_at(const struct ws_inputs *inputs, ws_operand operand)
{
    const struct ws_input *bank = inputs->banks[operand % WS_BANK_COUNT].items;
    size_t count = inputs->banks[operand % WS_BANK_COUNT].count;
    return count ? bsearch(&operand, bank, count, sizeof *bank, compare_with_input) : NULL;
}

void ws_inputs_free(struct ws_inputs *inputs)
{
    for (int bank = 0; bank < WS_BANK_COUNT; bank++) {
        WS_VEC_FREE(&inputs->banks[bank]);
        WS_VEC_FREE(&inputs->derivations[bank]);
    }
    ws_map_free(&inputs->known);
}
