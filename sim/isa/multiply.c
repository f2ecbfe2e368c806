/* Integer products. */
#include "sim/isa/form.h"

/* The handlers of mul and mad for one part of a product. */
#define DEFINE_PRODUCT(name, bits, type, part) \
    WS_BINARY(name, bits, type, part)          \
    WS_BINARY(name##_add, bits, type, (uint##bits##_t)(part) + WS_LANE(uint##bits##_t, 3))

DEFINE_PRODUCT(low32, 32, uint32_t, (a * b))
DEFINE_PRODUCT(low64, 64, uint64_t, (a * b))
DEFINE_PRODUCT(high_u16, 32, uint32_t, ws_u16(a) * ws_u16(b) >> 16)
DEFINE_PRODUCT(high_s16, 32, uint32_t, ws_s16(a) * ws_s16(b) >> 16)
DEFINE_PRODUCT(high_u32, 32, uint32_t, ((uint64_t)a * b) >> 32)
DEFINE_PRODUCT(high_s32, 32, int32_t, ((int64_t)a * b) >> 32)
DEFINE_PRODUCT(high_u64, 64, uint64_t, ((unsigned __int128)a * b) >> 64)
DEFINE_PRODUCT(high_s64, 64, int64_t, ((__int128)a * b) >> 64)
DEFINE_PRODUCT(wide_u16, 32, uint32_t, ws_u16(a) * ws_u16(b))
DEFINE_PRODUCT(wide_s16, 32, uint32_t, ws_s16(a) * ws_s16(b))
DEFINE_PRODUCT(wide_u32, 64, uint32_t, ((uint64_t)a * b))
DEFINE_PRODUCT(wide_s32, 64, int32_t, ((int64_t)a * b))

WS_TERNARY(high_add_saturating, 32, int32_t, ws_saturate_integer((((int64_t)a * b) >> 32) + c, PTX_S32))

WS_BIND(multiply)
{
    /* Each has the handler of mul, then that of mad. */
    static const struct {
        ws_handler *low[2], *high[2], *wide[2];
    } by_type[PTX_TYPE_COUNT] = {
        [PTX_U16] = {{low32, low32_add}, {high_u16, high_u16_add}, {wide_u16, wide_u16_add}},
        [PTX_S16] = {{low32, low32_add}, {high_s16, high_s16_add}, {wide_s16, wide_s16_add}},
        [PTX_U32] = {{low32, low32_add}, {high_u32, high_u32_add}, {wide_u32, wide_u32_add}},
        [PTX_S32] = {{low32, low32_add}, {high_s32, high_s32_add}, {wide_s32, wide_s32_add}},
        [PTX_U64] = {{low64, low64_add}, {high_u64, high_u64_add}, {NULL, NULL}},
        [PTX_S64] = {{low64, low64_add}, {high_s64, high_s64_add}, {NULL, NULL}},
    };
    bool adds = insn->src_count == 3;
    if (ptx_has(insn, PTX_MOD_SAT))
        return high_add_saturating;
    if (ptx_has(insn, PTX_MOD_WIDE))
        return by_type[insn->type].wide[adds];
    return ptx_has(insn, PTX_MOD_HI) ? by_type[insn->type].high[adds] : by_type[insn->type].low[adds];
}

/* Element `index` of a word that is cut into elements of `bits` bits. */
WS_INLINE int32_t element(uint32_t word, unsigned index, unsigned bits, bool is_signed)
{
    uint32_t sign = (uint32_t)is_signed << (bits - 1);
    return (int32_t)((word >> index * bits & ((1u << bits) - 1)) ^ sign) - (int32_t)sign;
}

static uint64_t high24(struct ws_form form, struct ws_sources in)
{
    bool is_signed = form.type == PTX_S32;
    int64_t product = (int64_t)element(in.a, 0, 24, is_signed) * element(in.b, 0, 24, is_signed);
    int32_t part = (int32_t)(product >> 16);
    return form.sat ? ws_saturate_integer((int64_t)part + (int32_t)in.c, PTX_S32) : part + in.c;
}

WS_GENERAL(high24_any, high24)
/* The mode says whether the sources are signed. */
DEFINE_PRODUCT(low24, 32, uint32_t, (uint32_t)element(a, 0, 24, op->mode) * element(b, 0, 24, op->mode))

WS_BIND(multiply24)
{
    if (ptx_has(insn, PTX_MOD_HI))
        return ws_with_form(high24_any, insn, op);
    op->mode = insn->type == PTX_S32;
    return insn->src_count == 3 ? low24_add : low24;
}

enum { SIGNED_A = 1, SIGNED_B = 2, UPPER_BYTES = 4 };

WS_INLINE uint32_t term(uint32_t a, uint32_t b, unsigned index, unsigned a_bits, uint32_t mode)
{
    uint32_t bytes = b >> (mode & UPPER_BYTES ? 16 : 0);
    return element(a, index, a_bits, mode & SIGNED_A) * element(bytes, index, 8, mode & SIGNED_B);
}

WS_TERNARY(dot_product2, 32, uint32_t, c + term(a, b, 0, 16, op->mode) + term(a, b, 1, 16, op->mode))
WS_TERNARY(dot_product4, 32, uint32_t,
           c + term(a, b, 0, 8, op->mode) + term(a, b, 1, 8, op->mode) + term(a, b, 2, 8, op->mode) +
               term(a, b, 3, 8, op->mode))

WS_BIND(dot_product)
{
    op->mode = (insn->type == PTX_S32 ? SIGNED_A : 0) | (insn->second_type == PTX_S32 ? SIGNED_B : 0) |
               (ptx_has(insn, PTX_MOD_HI) ? UPPER_BYTES : 0);
    return insn->opcode == PTX_OP_DP4A ? dot_product4 : dot_product2;
}
