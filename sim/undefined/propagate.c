/* Undefined bits on their way through instructions that compute registers from registers. */
#include "sim/isa/isa.h"
#include "sim/undefined/rules.h"
#include "sim/undefined/undefined.h"

static uint64_t value_of(const struct ws_warp *warp, const struct ptx_operand *operand, unsigned lane)
{
    const struct ws_code *code = warp->frame->code;
    uint64_t value = operand->value;
    if (operand->kind == PTX_OPERAND_REGISTER)
        value = ws_read_lane(ws_register(&warp->exec, code->slots[operand->index]),
                             ws_layout_of(code->function->registers[operand->index].type), lane);
    return (value ^ operand->negated) & ws_bit_mask(ptx_type_bits(operand->type));
}

static void read_sources(struct ws_computation *computation, const struct ws_warp *warp, unsigned lane)
{
    const struct ptx_insn *insn = computation->insn;
    computation->all = (struct ws_undefined){0};
    for (uint32_t i = 0; i < WS_MIN(insn->src_count, WS_MAX_ELEMENTS); i++) {
        computation->in[i] = (struct ws_source){value_of(warp, &insn->src[i], lane),
                                                ws_operand_undefined(warp->frame, &insn->src[i], lane)};
        computation->all = ws_undefined_union(computation->all, computation->in[i].undefined);
    }
}

/* These only move bits about. Bit N is set if source N is data, and not a count, a selector or the like. */
static const uint8_t data_sources[PTX_OPCODE_COUNT] = {
    [PTX_OP_MOV_PACK] = 0xf, [PTX_OP_MOV_UNPACK] = 0x3, [PTX_OP_CVT_INTEGER] = 0x1, [PTX_OP_SHL] = 0x1,
    [PTX_OP_SHR] = 0x1,      [PTX_OP_SHF] = 0x3,        [PTX_OP_BREV] = 0x1,        [PTX_OP_BFE] = 0x1,
    [PTX_OP_BFI] = 0x3,      [PTX_OP_SZEXT] = 0x1,      [PTX_OP_PRMT] = 0x3,        [PTX_OP_SLCT_S32] = 0x3,
    [PTX_OP_SLCT_F32] = 0x3,
};

/* `2 * x` is compiled to a shift. Padding moves by whole bytes, or beside bits that are defined. */
static bool shifts_number(const struct ws_computation *c)
{
    return c->insn->opcode == PTX_OP_SHL && c->in[1].value % 8 &&
           c->in[0].undefined.bits == ws_bit_mask(ptx_type_bits(c->insn->type));
}

/* The instruction's own handler moves the undefined bits, in registers of ours, as it would the data. */
static void move_bits(struct ws_warp *warp, const struct ptx_insn *insn, ws_lanes lanes)
{
    _Alignas(64) uint64_t registers[WS_MAX_ARGS][WS_WARP_SIZE] = {0};
    struct ws_undefined steering[WS_WARP_SIZE] = {0}, data[WS_WARP_SIZE] = {0};
    struct ws_computation computation = {.insn = insn};
    WS_EACH_LANE_IN (lane, lanes) {
        read_sources(&computation, warp, lane);
        for (uint32_t i = 0; i < insn->src_count; i++) {
            bool is_data = data_sources[insn->opcode] >> i & 1;
            struct ws_source source = computation.in[i];
            struct ws_undefined *gathered = is_data ? &data[lane] : &steering[lane];
            *gathered = ws_undefined_union(*gathered, source.undefined);
            ws_write_lane(registers[insn->dst_count + i], ws_layout_of(insn->src[i].type), lane,
                          is_data ? source.undefined.bits : source.value);
        }
        data[lane].tag |= shifts_number(&computation) ? WS_TAG_COMPUTED : 0;
    }
    struct ws_exec exec = {.banks = {(uint8_t *)registers}, .lanes = lanes, .writable = WS_ALL_LANES};
    struct ws_op op = {0};
    for (uint32_t i = 0; i < WS_MAX_ARGS; i++)
        op.args[i] = i * sizeof registers[0];
    warp->block->grid->device->isa->binders[insn->opcode](insn, &op)(&exec, &op);
    WS_EACH_LANE_IN (lane, lanes) {
        for (uint32_t i = 0; i < insn->dst_count; i++) {
            struct ws_undefined moved = ws_undefined_bits(
                ws_read_lane(registers[i], ws_layout_of(insn->dst[i].type), lane), data[lane].tag);
            ws_operand_set_undefined(warp->frame, &insn->dst[i], lane,
                                     steering[lane].bits ? ws_computed(steering[lane]) : moved);
        }
    }
}

/* CUB makes a sum exclusive by taking the thread's own item away. Under -G both go through memory, where they
 * lose the terms that would show that the item cancels. */
static bool cancels_in_library(const struct ws_warp *warp, struct ws_place place,
                               const struct ws_computation *c)
{
    struct ws_undefined sum = c->in[0].undefined, item = c->in[1].undefined;
    return c->insn->opcode == PTX_OP_SUB && sum.bits && item.bits &&
           sum.tag == (item.tag | WS_TAG_COMPUTED) && ws_is_library_scratch(warp, place, item.tag);
}

/* A loop of compare-and-swap writes the first field of a word, and compares the word with an earlier copy.
 * Under -G both have lost the terms that would show them to be copies. */
static bool checks_swap(const struct ws_warp *warp, const struct ws_computation *c)
{
    struct ws_undefined a = c->in[0].undefined, b = c->in[1].undefined;
    return (ptx_has(c->insn, PTX_MOD_EQ) || ptx_has(c->insn, PTX_MOD_NE)) && a.bits && b.bits &&
           a.tag == b.tag && !(a.tag & WS_TAG_COMPUTED) && ws_is_swap_seed(warp, a.tag);
}

void ws_propagate(struct ws_warp *warp, struct ws_place place, ws_lanes lanes)
{
    const struct ptx_insn *insn = ws_insn_at(place);
    if (data_sources[insn->opcode] && !ptx_has(insn, PTX_MOD_SAT)) {
        move_bits(warp, insn, lanes);
        return;
    }
    struct ws_computation computation = {.insn = insn};
    WS_EACH_LANE_IN (lane, lanes) {
        read_sources(&computation, warp, lane);
        bool cancels = cancels_in_library(warp, place, &computation) || checks_swap(warp, &computation);
        for (computation.result = 0; computation.result < insn->dst_count; computation.result++) {
            const struct ptx_operand *result = &insn->dst[computation.result];
            if (result->kind == PTX_OPERAND_REGISTER)
                ws_operand_set_undefined(warp->frame, result, lane,
                                         cancels ? (struct ws_undefined){0} : ws_apply_rule(&computation));
        }
    }
}
