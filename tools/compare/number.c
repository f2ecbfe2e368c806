#include "tools/compare/number.h"

#include <inttypes.h>
#include <math.h>

#include "tools/compare/rewrite/rewrite.h"

static unsigned fraction_bits(enum ptx_type type)
{
    static const uint8_t bits[PTX_TYPE_COUNT] = {
        [PTX_F16] = 10, [PTX_BF16] = 7, [PTX_F32] = 23, [PTX_F64] = 52};
    return bits[type];
}

bool ws_is_real(enum ptx_type type)
{
    return fraction_bits(type);
}

static double value_of(enum ptx_type type, uint64_t bits)
{
    unsigned width = ptx_type_bits(type), fraction_width = fraction_bits(type);
    int top = (int)ws_bit_mask(width - 1 - fraction_width), exponent = (int)(bits >> fraction_width) & top;
    uint64_t fraction = bits & ws_bit_mask(fraction_width);
    double size = exponent == top ? (fraction ? NAN : INFINITY)
                                  : ldexp((double)(fraction | (uint64_t)(exponent > 0) << fraction_width),
                                          WS_MAX(exponent, 1) - top / 2 - (int)fraction_width);
    return bits >> (width - 1) & 1 ? -size : size;
}

const char *ws_number_text(enum ptx_type type, uint64_t bits, struct ws_arena *arena)
{
    unsigned width = ptx_type_bits(type);
    bits &= ws_bit_mask(width);
    if (ws_is_real(type) && isnan(value_of(type, bits)))
        return ws_arena_printf(arena, "NaN (0x%" PRIx64 ")", bits);
    if (ws_is_real(type))
        return ws_arena_printf(arena, "%.*g",
                               type == PTX_F64   ? 17
                               : type == PTX_F32 ? 9
                                                 : 5,
                               value_of(type, bits));
    if (ptx_type_is_signed(type))
        return ws_arena_printf(arena, "%" PRId64, (int64_t)(bits << (64 - width)) >> (64 - width));
    if (ptx_type_info(type)->class == PTX_UNSIGNED || type == PTX_PRED)
        return ws_arena_printf(arena, "%" PRIu64, bits);
    return ws_arena_printf(arena, "0x%" PRIx64, bits);
}

uint64_t ws_distance(enum ptx_type type, uint64_t a, uint64_t b)
{
    if (!ws_is_real(type))
        return 0;
    if (isnan(value_of(type, a)) || isnan(value_of(type, b)))
        return WS_NO_DISTANCE;
    unsigned sign = ptx_type_bits(type) - 1;
    uint64_t first = a & ws_bit_mask(sign), second = b & ws_bit_mask(sign);
    return (a ^ b) >> sign & 1 ? first + second : WS_MAX(first, second) - WS_MIN(first, second);
}

/* The errors that each instruction's section of the PTX ISA allows, rounded up to whole ULPs. Either bound is
 * enough. Where it names no figure, doubles are taken to have the 20 bits of their upper word. */
static const struct bound {
    const char *mnemonic;
    enum ptx_type type;
    uint64_t ulps;
    double absolute;
} bounds[] = {
    {"rcp", PTX_F32, 1, 0},
    {"div", PTX_F32, 2, 0},
    {"sqrt", PTX_F32, 2, 0},
    {"rsqrt", PTX_F32, 3, 0},
    {"ex2", PTX_F32, 2, 0},
    {"lg2", PTX_F32, 4, 0x1p-22},
    {"tanh", PTX_F32, 1 << 13, 0},
    {"sin", PTX_F32, 0, 0x1.7p-21},
    {"cos", PTX_F32, 0, 0x1.7p-21},
    {"ex2", PTX_F16, 3, 0},
    {"ex2", PTX_BF16, 2, 0},
    {"tanh", PTX_F16, 0, 0x1.1p-11},
    {"tanh", PTX_BF16, 0, 0x1p-8},
    {"rcp", PTX_F64, UINT64_C(1) << 32, 0},
    {"rsqrt", PTX_F64, UINT64_C(1) << 32, 0},
};

/* PTX ISA, "sin": the bound is wider beyond 2 pi, and there is none beyond 100 pi. */
static double absolute_bound(const struct bound *bound, double operand)
{
    bool is_periodic = strcmp(bound->mnemonic, "sin") == 0 || strcmp(bound->mnemonic, "cos") == 0;
    if (!is_periodic || fabs(operand) <= 2 * M_PI)
        return bound->absolute;
    return fabs(operand) <= 100 * M_PI ? 0x1.4p-15 : INFINITY;
}

static bool element_is_within(const struct bound *bound, uint64_t operand, uint64_t a, uint64_t b)
{
    enum ptx_type type = bound->type;
    return a == b || ws_distance(type, a, b) <= 2 * bound->ulps ||
           fabs(value_of(type, a) - value_of(type, b)) <= 2 * absolute_bound(bound, value_of(type, operand));
}

bool ws_are_within_bound(const struct ptx_insn *insn, uint64_t operand, uint64_t a, uint64_t b)
{
    enum ptx_type type = ws_element_of(insn->type);
    unsigned width = ptx_type_bits(type);
    uint64_t mask = ws_bit_mask(width);
    for (size_t i = 0; i < ARRAY_LEN(bounds); i++) {
        if (bounds[i].type != type || strcmp(bounds[i].mnemonic, ws_mnemonic(insn)) != 0)
            continue;
        return element_is_within(&bounds[i], operand & mask, a & mask, b & mask) &&
               (type == insn->type ||
                element_is_within(&bounds[i], operand >> width, a >> width, b >> width));
    }
    return false;
}
