#include "sim/undefined/taint.h"

#include "sim/undefined/undefined.h"

void ws_taints_define(struct ws_taints *taints, uint32_t reg, ws_lanes lanes)
{
    struct ws_taint *taint = ws_taints_find(taints, reg);
    if (!taint || (taint->lanes &= ~lanes))
        return;
    const struct ws_taint *last = &taints->list.items[--taints->list.count];
    taints->numbers[last->reg] = taints->numbers[reg];
    taints->numbers[reg] = 0;
    if (taint != last)
        *taint = *last;
}

void ws_taints_set(struct ws_taints *taints, uint32_t reg, ws_lanes lanes, struct ws_undefined undefined)
{
    if (!undefined.bits) {
        ws_taints_define(taints, reg, lanes);
        return;
    }
    if (!taints->numbers)
        taints->numbers = ws_calloc(ws_choice_register(taints) + 1, sizeof *taints->numbers);
    if (!taints->numbers[reg]) {
        WS_VEC_RESERVE(&taints->list, taints->list.count + 1);
        taints->numbers[reg] = ++taints->list.count;
        WS_VEC_LAST(&taints->list)->reg = reg;
        WS_VEC_LAST(&taints->list)->lanes = 0;
    }
    struct ws_taint *taint = &taints->list.items[taints->numbers[reg] - 1];
    taint->lanes |= lanes;
    WS_EACH_LANE_IN (lane, lanes) {
        taint->of[lane] = undefined;
        if (!undefined.terms)
            taint->of[lane].terms = ws_hash_mix(UINT64_C(0x9e3779b97f4a7c15), ++taints->terms_made) | 1;
    }
}

void ws_taints_clear(struct ws_taints *taints)
{
    WS_VEC_EACH (taint, &taints->list)
        taints->numbers[taint->reg] = 0;
    taints->list.count = 0;
}

void ws_taints_free(struct ws_taints *taints)
{
    WS_VEC_FREE(&taints->list);
    free(taints->numbers);
}

struct ws_undefined ws_operand_undefined(const struct ws_frame *frame, const struct ptx_operand *operand,
                                         unsigned lane)
{
    const struct ws_taint *taint = ws_operand_taint(frame, operand);
    if (!taint || !(taint->lanes & ws_lane_bit(lane)))
        return (struct ws_undefined){0};
    uint64_t used = operand->type == PTX_NONE ? UINT64_MAX : ws_bit_mask(ptx_type_bits(operand->type));
    struct ws_undefined undefined = taint->of[lane];
    undefined.bits &= used;
    return undefined.bits ? undefined : (struct ws_undefined){0};
}

void ws_operand_set_undefined(struct ws_frame *frame, const struct ptx_operand *operand, unsigned lane,
                              struct ws_undefined undefined)
{
    if (operand->kind != PTX_OPERAND_REGISTER || (!undefined.bits && !frame->taints.list.count))
        return;
    unsigned bits = ptx_type_bits(operand->type);
    undefined.bits &= ws_bit_mask(bits);
    if (ptx_type_is_signed(operand->type) && undefined.bits >> (bits - 1))
        undefined.bits |= ~ws_bit_mask(bits);
    undefined.bits &= ws_bit_mask(ptx_type_bits(frame->code->function->registers[operand->index].type));
    ws_taints_set(&frame->taints, frame->code->flows[operand->index].same_as, ws_lane_bit(lane), undefined);
}
