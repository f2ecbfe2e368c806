/* Integer products and quotients. */
#include "sim/isa/form.h"

WS_BINARY(multiply32, 32, uint32_t, (a * b))
WS_BINARY(multiply64, 64, uint64_t, (a * b))
WS_BINARY(multiply_high_u32, 32, uint32_t, ((uint64_t)a * b) >> 32)
WS_BINARY(multiply_high_s32, 32, int32_t, ((int64_t)a * b) >> 32)
WS_BINARY(multiply_high_u64, 64, uint64_t, ((unsigned __int128)a * b) >> 64)
WS_BINARY(multiply_high_s64, 64, int64_t, ((__int128)a * b) >> 64)
WS_BINARY(multiply_wide_u16, 32, uint32_t, ws_u16(a) * ws_u16(b))
WS_BINARY(multiply_wide_s16, 32, uint32_t, ws_s16(a) * ws_s16(b))
WS_BINARY(multiply_wide_u32, 64, uint32_t, ((uint64_t)a * b))
WS_BINARY(multiply_wide_s32, 64, int32_t, ((int64_t)a * b))

WS_TERNARY(multiply_add32, 32, uint32_t, (a * b) + c)
WS_TERNARY(multiply_add64, 64, uint64_t, (a * b) + c)
WS_BINARY(multiply_add_wide_u32, 64, uint32_t, ((uint64_t)a * b) + WS_LANE(uint64_t, 3))
WS_BINARY(multiply_add_wide_s32, 64, int32_t, ((int64_t)a * b) + WS_LANE(uint64_t, 3))

/* Adds the third source, if there is one, to the chosen part of a product. */
static uint64_t accumulate(struct ws_form form, uint64_t part, uint64_t addend)
{
    return form.sat ? ws_saturate_integer((int64_t)(int32_t)part + (int32_t)addend, PTX_S32) : part + addend;
}

static uint64_t multiply(struct ws_form form, struct ws_sources in)
{
    unsigned __int128 a = ws_integer_value(in.a, form.type), b = ws_integer_value(in.b, form.type);
    return accumulate(form, a * b >> (form.hi ? ptx_type_bits(form.type) : 0), in.c);
}

WS_GENERAL(multiply_any, multiply)

WS_BIND(multiply)
{
    static const struct {
        ws_handler *high, *wide, *wide_add;
    } by_type[PTX_TYPE_COUNT] = {
        [PTX_U16] = {NULL, multiply_wide_u16, NULL},
        [PTX_S16] = {NULL, multiply_wide_s16, NULL},
        [PTX_U32] = {multiply_high_u32, multiply_wide_u32, multiply_add_wide_u32},
        [PTX_S32] = {multiply_high_s32, multiply_wide_s32, multiply_add_wide_s32},
        [PTX_U64] = {multiply_high_u64, NULL, NULL},
        [PTX_S64] = {multiply_high_s64, NULL, NULL},
    };
    bool adds = insn->src_count == 3;
    if (ptx_has(insn, PTX_MOD_LO) && ws_is_wide(insn->type))
        return adds ? multiply_add64 : multiply64;
    if (ptx_has(insn, PTX_MOD_LO))
        return adds ? multiply_add32 : multiply32;

    ws_handler *own = NULL;
    if (ptx_has(insn, PTX_MOD_WIDE))
        own = adds ? by_type[insn->type].wide_add : by_type[insn->type].wide;
    else if (!adds)
        own = by_type[insn->type].high;
    return own ? own : ws_with_form(multiply_any, insn, op);
}

/* Element `index` of a word that is cut into elements of `bits` bits. */
WS_INLINE int32_t element(uint32_t word, unsigned index, unsigned bits, bool is_signed)
{
    uint32_t sign = (uint32_t)is_signed << (bits - 1);
    return (int32_t)((word >> index * bits & ((1u << bits) - 1)) ^ sign) - (int32_t)sign;
}

static uint64_t multiply24(struct ws_form form, struct ws_sources in)
{
    bool is_signed = form.type == PTX_S32;
    int64_t product = (int64_t)element(in.a, 0, 24, is_signed) * element(in.b, 0, 24, is_signed);
    return accumulate(form, product >> (form.hi ? 16 : 0), in.c);
}

WS_GENERAL(multiply24_any, multiply24)
/* The mode says whether the sources are signed. */
WS_BINARY(multiply24_low, 32, uint32_t, (uint32_t)element(a, 0, 24, op->mode) * element(b, 0, 24, op->mode))

WS_BIND(multiply24)
{
    if (insn->opcode == PTX_OP_MUL24 && ptx_has(insn, PTX_MOD_LO)) {
        op->mode = insn->type == PTX_S32;
        return multiply24_low;
    }
    return ws_with_form(multiply24_any, insn, op);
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

/* PTX ISA, "div", leaves division by zero to the machine. An H100 gives all ones, as the remainder too.
 *
 * No vector unit divides integers, but a quotient of 32-bit numbers that is not whole is too far from a
 * whole number for a double to round to it. */
WS_INLINE uint32_t quotient_u32(uint32_t a, uint32_t b)
{
    return (uint32_t)((double)a / (b | (b == 0))) | -(uint32_t)(b == 0);
}

WS_INLINE uint32_t quotient_s32(int32_t a, int32_t b)
{
    /* Dividing the least number by -1 overflows, and wraps to the same number. */
    int32_t divisor = b + 2 * (b == -1) + (b == 0);
    uint32_t quotient = (int32_t)((double)a / divisor);
    return (b == -1 ? -quotient : quotient) | -(uint32_t)(b == 0);
}

WS_INLINE uint32_t left_over(uint32_t a, uint32_t b, uint32_t quotient)
{
    return (a - quotient * b) | -(uint32_t)(b == 0);
}

WS_BINARY(divide_u32, 32, uint32_t, quotient_u32(a, b))
WS_BINARY(divide_s32, 32, int32_t, quotient_s32(a, b))
WS_BINARY(remainder_u32, 32, uint32_t, left_over(a, b, quotient_u32(a, b)))
WS_BINARY(remainder_s32, 32, int32_t, left_over(a, b, quotient_s32(a, b)))

static uint64_t quotient(struct ws_form form, struct ws_sources in)
{
    uint64_t a = ws_integer_value(in.a, form.type), b = ws_integer_value(in.b, form.type);
    if (b == 0)
        return UINT64_MAX;
    if (!ptx_type_is_signed(form.type))
        return a / b;
    return (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t remainder_of(struct ws_form form, struct ws_sources in)
{
    return ws_integer_value(in.b, form.type) == 0 ? UINT64_MAX : in.a - quotient(form, in) * in.b;
}

WS_GENERAL(divide_any, quotient)
WS_GENERAL(remainder_any, remainder_of)

WS_BIND(divide)
{
    if (ptx_type_bits(insn->type) != 32)
        return ws_with_form(divide_any, insn, op);
    return insn->type == PTX_S32 ? divide_s32 : divide_u32;
}

WS_BIND(remainder)
{
    if (ptx_type_bits(insn->type) != 32)
        return ws_with_form(remainder_any, insn, op);
    return insn->type == PTX_S32 ? remainder_s32 : remainder_u32;
}
