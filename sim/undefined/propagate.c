/* Which bits of a result are undefined, given those of the sources. Unless a rule here knows better, one
 * undefined bit spoils the whole result. */
#include "sim/isa/isa.h"
#include "sim/undefined/undefined.h"

/* One lane of one source. */
struct source {
    uint64_t value;
    struct ws_undefined undefined;
};

struct computation {
    const struct ptx_insn *insn;
    struct source in[WS_MAX_ELEMENTS];
    struct ws_undefined all; /* The union of the sources. */
};

static uint64_t value_of(const struct ws_warp *warp, const struct ptx_operand *operand, unsigned lane)
{
    const struct ws_code *code = warp->frame->code;
    uint64_t value = operand->value;
    if (operand->kind == PTX_OPERAND_REGISTER)
        value = ws_read_lane(ws_register(&warp->exec, code->slots[operand->index]),
                             ws_layout_of(code->function->registers[operand->index].type), lane);
    return (value ^ operand->negated) & ws_bit_mask(ptx_type_bits(operand->type));
}

static void read_sources(struct computation *computation, const struct ws_warp *warp, unsigned lane)
{
    const struct ptx_insn *insn = computation->insn;
    computation->all = (struct ws_undefined){0};
    for (uint32_t i = 0; i < WS_MIN(insn->src_count, WS_MAX_ELEMENTS); i++) {
        computation->in[i] = (struct source){value_of(warp, &insn->src[i], lane),
                                             ws_operand_undefined(warp->frame, &insn->src[i], lane)};
        computation->all = ws_undefined_union(computation->all, computation->in[i].undefined);
    }
}

/* The bits that are known to be 1, and known to be 0. */
static uint64_t ones(struct source source)
{
    return source.value & ~source.undefined.bits;
}

static uint64_t zeros(struct source source)
{
    return ~source.value & ~source.undefined.bits;
}

static struct ws_undefined spoil(const struct computation *c)
{
    return ws_computed(c->all);
}

/* Masking and merging are how bit-fields and padding move, so these two compute nothing. */
static struct ws_undefined mask_bits(const struct computation *c)
{
    return (struct ws_undefined){c->all.bits & ~zeros(c->in[0]) & ~zeros(c->in[1]), c->all.tag};
}

static struct ws_undefined merge_bits(const struct computation *c)
{
    return (struct ws_undefined){c->all.bits & ~ones(c->in[0]) & ~ones(c->in[1]), c->all.tag};
}

static struct ws_undefined bitwise(const struct computation *c)
{
    return (struct ws_undefined){c->all.bits, c->all.tag | WS_TAG_COMPUTED};
}

/* Carries go only upwards. */
static struct ws_undefined carry(const struct computation *c)
{
    return (struct ws_undefined){c->all.bits | -c->all.bits, c->all.tag | WS_TAG_COMPUTED};
}

/* An integer product with a factor of zero is zero. */
static struct ws_undefined multiply(const struct computation *c)
{
    if (zeros(c->in[0]) != UINT64_MAX && zeros(c->in[1]) != UINT64_MAX)
        return ptx_has(c->insn, PTX_MOD_HI) ? spoil(c) : carry(c);
    return c->insn->src_count > 2 ? c->in[2].undefined : (struct ws_undefined){0};
}

/* An integer comparison is defined if it comes out the same for every value that the sources could have. */
static struct ws_undefined compare(const struct computation *c)
{
    const struct ptx_insn *insn = c->insn;
    struct source a = c->in[0], b = c->in[1];
    uint64_t sign = ptx_type_is_signed(insn->type) ? UINT64_C(1) << (ptx_type_bits(insn->type) - 1) : 0;
    a.value ^= sign;
    b.value ^= sign;
    uint64_t a_least = ones(a), a_most = ~zeros(a), b_least = ones(b), b_most = ~zeros(b);
    bool is_settled;
    if (ptx_has(insn, PTX_MOD_EQ) || ptx_has(insn, PTX_MOD_NE))
        is_settled = (ones(a) & zeros(b)) | (zeros(a) & ones(b));
    else if (ptx_has(insn, PTX_MOD_LT) || ptx_has(insn, PTX_MOD_GE) || ptx_has(insn, PTX_MOD_LO) ||
             ptx_has(insn, PTX_MOD_HS))
        is_settled = a_most < b_least || a_least >= b_most;
    else
        is_settled = a_least > b_most || a_most <= b_least;
    return is_settled ? (struct ws_undefined){0} : spoil(c);
}

typedef struct ws_undefined rule(const struct computation *computation);

static rule *const rules[PTX_OPCODE_COUNT] = {
    [PTX_OP_AND] = mask_bits,     [PTX_OP_OR] = merge_bits,       [PTX_OP_XOR] = bitwise,
    [PTX_OP_NOT] = bitwise,       [PTX_OP_LOP3] = bitwise,        [PTX_OP_ADD] = carry,
    [PTX_OP_SUB] = carry,         [PTX_OP_NEG] = carry,           [PTX_OP_MUL] = multiply,
    [PTX_OP_MUL_WIDE] = multiply, [PTX_OP_MAD] = multiply,        [PTX_OP_MAD_WIDE] = multiply,
    [PTX_OP_SETP_BITS] = compare, [PTX_OP_SETP_SIGNED] = compare, [PTX_OP_SETP_UNSIGNED] = compare,
};

/* These only move bits about. Bit N is set if source N is data, and not a count, a selector or the like. */
static const uint8_t data_sources[PTX_OPCODE_COUNT] = {
    [PTX_OP_MOV_PACK] = 0xf, [PTX_OP_MOV_UNPACK] = 0x3, [PTX_OP_CVT_INTEGER] = 0x1, [PTX_OP_SHL] = 0x1,
    [PTX_OP_SHR] = 0x1,      [PTX_OP_SHF] = 0x3,        [PTX_OP_BREV] = 0x1,        [PTX_OP_BFE] = 0x1,
    [PTX_OP_BFI] = 0x3,      [PTX_OP_SZEXT] = 0x1,      [PTX_OP_PRMT] = 0x3,        [PTX_OP_SELP] = 0x3,
    [PTX_OP_SLCT_S32] = 0x3, [PTX_OP_SLCT_F32] = 0x3,
};

/* The instruction's own handler moves the undefined bits, in registers of ours, as it would the data. */
static void move_bits(struct ws_warp *warp, const struct ptx_insn *insn, ws_lanes lanes)
{
    _Alignas(64) uint64_t registers[WS_MAX_ARGS][WS_WARP_SIZE] = {0};
    struct ws_undefined steering[WS_WARP_SIZE] = {0}, data[WS_WARP_SIZE] = {0};
    struct computation computation = {.insn = insn};
    WS_EACH_LANE_IN (lane, lanes) {
        read_sources(&computation, warp, lane);
        for (uint32_t i = 0; i < insn->src_count; i++) {
            bool is_data = data_sources[insn->opcode] >> i & 1;
            struct source source = computation.in[i];
            struct ws_undefined *gathered = is_data ? &data[lane] : &steering[lane];
            *gathered = ws_undefined_union(*gathered, source.undefined);
            ws_write_lane(registers[insn->dst_count + i], ws_layout_of(insn->src[i].type), lane,
                          is_data ? source.undefined.bits : source.value);
        }
    }
    struct ws_exec exec = {.banks = {(uint8_t *)registers}, .lanes = lanes, .writable = WS_ALL_LANES};
    struct ws_op op = {0};
    for (uint32_t i = 0; i < WS_MAX_ARGS; i++)
        op.args[i] = i * sizeof registers[0];
    warp->block->grid->device->isa->binders[insn->opcode](insn, &op)(&exec, &op);
    WS_EACH_LANE_IN (lane, lanes) {
        for (uint32_t i = 0; i < insn->dst_count; i++) {
            struct ws_undefined moved = {ws_read_lane(registers[i], ws_layout_of(insn->dst[i].type), lane),
                                         data[lane].tag};
            ws_operand_set_undefined(warp->frame, &insn->dst[i], lane,
                                     steering[lane].bits ? ws_computed(steering[lane]) : moved);
        }
    }
}

static bool copies(const struct ptx_insn *insn)
{
    return insn->opcode == PTX_OP_MOV || insn->opcode == PTX_OP_MOV_VECTOR ||
           insn->opcode == PTX_OP_MOV_128 || insn->opcode == PTX_OP_CVTA;
}

void ws_propagate(struct ws_warp *warp, const struct ptx_insn *insn, ws_lanes lanes)
{
    if (data_sources[insn->opcode] && !ptx_has(insn, PTX_MOD_SAT)) {
        move_bits(warp, insn, lanes);
        return;
    }
    rule *apply = rules[insn->opcode] ? rules[insn->opcode] : spoil;
    struct computation computation = {.insn = insn};
    WS_EACH_LANE_IN (lane, lanes) {
        read_sources(&computation, warp, lane);
        for (uint32_t i = 0; i < insn->dst_count; i++)
            ws_operand_set_undefined(warp->frame, &insn->dst[i], lane,
                                     copies(insn) ? computation.in[i].undefined : apply(&computation));
    }
}
