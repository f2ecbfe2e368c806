/* Any binary floating-point format, read and rounded in integer arithmetic. This is the plain, slow way
 * that serves every conversion without a handler of its own. */
#ifndef WS_SIM_ISA_FLOAT_FORMAT_H
#define WS_SIM_ISA_FLOAT_FORMAT_H

#include "sim/isa/form.h"
#include "sim/isa/scalar_float.h"

struct ws_format {
    unsigned bits, mantissa_bits;
    uint64_t largest; /* The bits of the largest finite number. Infinity comes next, except in e4m3. */
};

/* For a pair, the format of one element. */
static inline struct ws_format ws_format_of(enum ptx_type type)
{
    static const struct ws_format formats[PTX_TYPE_COUNT] = {
        [PTX_E4M3X2] = {8, 3, 0x7e},
        [PTX_E5M2X2] = {8, 2, 0x7b},
        [PTX_F16] = {16, 10, 0x7bff},
        [PTX_F16X2] = {16, 10, 0x7bff},
        [PTX_BF16] = {16, 7, 0x7f7f},
        [PTX_BF16X2] = {16, 7, 0x7f7f},
        [PTX_TF32] = {19, 10, 0x3fbff},
        [PTX_F32] = {32, 23, 0x7f7fffff},
        [PTX_F64] = {64, 52, 0x7fefffffffffffff},
    };
    return formats[type];
}

static inline uint64_t ws_sign_bit(struct ws_format format)
{
    return ws_bit_mask(format.bits - 1) + 1;
}

/* The power of two that the last bit of a subnormal number stands for. */
static inline int ws_least_exponent(struct ws_format format)
{
    int bias = (int)ws_bit_mask(format.bits - format.mantissa_bits - 2);
    return 1 - bias - (int)format.mantissa_bits;
}

/* A number, digits * 2^exponent, or else an infinity, or a NaN whose payload is at the top of `digits`. */
struct ws_unpacked {
    enum { WS_FINITE, WS_INFINITE, WS_NOT_A_NUMBER } class;
    bool negative;
    int exponent;
    uint64_t digits;
};

/* Reads the low bits. */
static inline struct ws_unpacked ws_unpack(uint64_t bits, struct ws_format format)
{
    bool negative = bits & ws_sign_bit(format);
    uint64_t magnitude = bits & (ws_sign_bit(format) - 1),
             mantissa = bits & ws_bit_mask(format.mantissa_bits);
    if (magnitude > format.largest)
        return (struct ws_unpacked){mantissa ? WS_NOT_A_NUMBER : WS_INFINITE, negative, 0,
                                    mantissa << 1 << (63 - format.mantissa_bits)};
    int field = (int)(magnitude >> format.mantissa_bits);
    if (field == 0)
        return (struct ws_unpacked){WS_FINITE, negative, ws_least_exponent(format), mantissa};
    return (struct ws_unpacked){WS_FINITE, negative, ws_least_exponent(format) + field - 1,
                                mantissa | UINT64_C(1) << format.mantissa_bits};
}

/* Whether a directed rounding moves numbers of this sign away from zero. */
static inline bool ws_rounds_outward(enum ws_rounding rounding, bool negative)
{
    return rounding == (negative ? WS_DOWNWARD : WS_UPWARD);
}

/* Rounds a finite number to a multiple of 2^exponent, unless it is one already. */
static inline struct ws_unpacked ws_round_at(struct ws_unpacked number, int exponent,
                                             enum ws_rounding rounding)
{
    if (number.exponent >= exponent)
        return number;
    unsigned dropped = WS_MIN(exponent - number.exponent, 65);
    unsigned __int128 digits = number.digits, unit = (unsigned __int128)1 << dropped;
    if (rounding == WS_NEAREST_EVEN)
        digits += unit / 2 - 1 + (digits >> dropped & 1);
    else if (ws_rounds_outward(rounding, number.negative))
        digits += unit - 1;
    return (struct ws_unpacked){WS_FINITE, number.negative, exponent, (uint64_t)(digits >> dropped)};
}

/* The least power of two above a finite number that is not zero. */
static inline int ws_exponent_above(struct ws_unpacked number)
{
    return number.exponent + 64 - __builtin_clzll(number.digits);
}

/* The bits of a number that is not a NaN, without its sign. */
static inline uint64_t ws_pack_magnitude(struct ws_unpacked number, struct ws_format format,
                                         enum ws_rounding rounding)
{
    if (number.class == WS_INFINITE)
        return format.largest + 1;
    if (number.digits == 0)
        return 0;
    int least = ws_least_exponent(format);
    int last_digit = WS_MAX(ws_exponent_above(number) - 1 - (int)format.mantissa_bits, least);
    number = ws_round_at(number, last_digit, rounding);
    /* The leading digit, and any carry out of the mantissa, add to the exponent field. */
    uint64_t bits = ((uint64_t)(last_digit - least) << format.mantissa_bits) +
                    (number.digits << (number.exponent - last_digit));
    bool can_overflow = rounding == WS_NEAREST_EVEN || ws_rounds_outward(rounding, number.negative);
    return WS_MIN(bits, format.largest + can_overflow);
}

#endif
