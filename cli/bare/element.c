#include "cli/bare/element.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NumPy has no bfloat16, so its bits travel as u2. Where two rows share a NumPy name, the first is taken. */
static const struct ws_element_type types[] = {
    {"u8", 1, PTX_UNSIGNED, 0, "u1"},  {"u16", 2, PTX_UNSIGNED, 0, "u2"}, {"u32", 4, PTX_UNSIGNED, 0, "u4"},
    {"u64", 8, PTX_UNSIGNED, 0, "u8"}, {"s8", 1, PTX_SIGNED, 0, "i1"},    {"s16", 2, PTX_SIGNED, 0, "i2"},
    {"s32", 4, PTX_SIGNED, 0, "i4"},   {"s64", 8, PTX_SIGNED, 0, "i8"},   {"i8", 1, PTX_SIGNED, 0, "i1"},
    {"i16", 2, PTX_SIGNED, 0, "i2"},   {"i32", 4, PTX_SIGNED, 0, "i4"},   {"i64", 8, PTX_SIGNED, 0, "i8"},
    {"b8", 1, PTX_BITS, 0, "u1"},      {"b16", 2, PTX_BITS, 0, "u2"},     {"b32", 4, PTX_BITS, 0, "u4"},
    {"b64", 8, PTX_BITS, 0, "u8"},     {"f16", 2, PTX_FLOAT, 10, "f2"},   {"bf16", 2, PTX_FLOAT, 7, "u2"},
    {"f32", 4, PTX_FLOAT, 23, "f4"},   {"f64", 8, PTX_FLOAT, 52, "f8"},
};

const struct ws_element_type *ws_element_type_named(const char *name, size_t length)
{
    for (size_t i = 0; i < ARRAY_LEN(types); i++) {
        if (strlen(types[i].name) == length && strncmp(types[i].name, name, length) == 0)
            return &types[i];
    }
    return NULL;
}

const struct ws_element_type *ws_element_type_from_numpy(const char *numpy)
{
    for (size_t i = 0; i < ARRAY_LEN(types); i++) {
        if (strcmp(types[i].numpy, strcmp(numpy, "b1") == 0 ? "u1" : numpy) == 0)
            return &types[i];
    }
    return NULL;
}

static uint64_t sign_bit(const struct ws_element_type *type)
{
    return UINT64_C(1) << (type->size * 8 - 1);
}

static uint64_t infinity_bits(const struct ws_element_type *type)
{
    return sign_bit(type) - (UINT64_C(1) << type->fraction_bits);
}

static int exponent_bias(const struct ws_element_type *type)
{
    return (int)(infinity_bits(type) >> (type->fraction_bits + 1));
}

/* Rounds to nearest, ties to even. A significand that rounds up carries into the exponent by itself. */
static uint64_t encode_float(const struct ws_element_type *type, double value)
{
    uint64_t sign = signbit(value) ? sign_bit(type) : 0;
    if (isnan(value))
        return sign | infinity_bits(type) | UINT64_C(1) << (type->fraction_bits - 1);
    int bias = exponent_bias(type), exponent = WS_MAX(ilogb(value), 1 - bias);
    if (exponent > bias)
        return sign | infinity_bits(type);
    uint64_t significand = (uint64_t)rint(ldexp(fabs(value), (int)type->fraction_bits - exponent));
    return sign | (((uint64_t)(exponent + bias - 1) << type->fraction_bits) + significand);
}

double ws_element_as_double(const struct ws_element_type *type, uint64_t bits)
{
    uint64_t magnitude = bits & (sign_bit(type) - 1);
    int biased = WS_MAX((int)(magnitude >> type->fraction_bits), 1);
    uint64_t significand = magnitude - ((uint64_t)(biased - 1) << type->fraction_bits);
    double value = ldexp((double)significand, biased - exponent_bias(type) - (int)type->fraction_bits);
    if (magnitude >= infinity_bits(type))
        value = magnitude == infinity_bits(type) ? INFINITY : NAN;
    return bits & sign_bit(type) ? -value : value;
}

static bool parse_float(const struct ws_element_type *type, const char *text, uint64_t *bits)
{
    char *end;
    /* Through a double, a few decimals would be rounded twice. */
    double value = type->size == sizeof(float) ? strtof(text, &end) : strtod(text, &end);
    bool means_infinity = strcasestr(text, "inf");
    *bits = encode_float(type, value);
    bool overflows = isinf(ws_element_as_double(type, *bits)) && !means_infinity;
    return end != text && !*end && !overflows;
}

static bool parse_integer(const struct ws_element_type *type, const char *text, uint64_t *bits)
{
    bool negative = *text == '-';
    text += negative || *text == '+';
    bool is_hex = text[0] == '0' && tolower((uint8_t)text[1]) == 'x';
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(text, &end, is_hex ? 16 : 10), all = ws_bit_mask(type->size * 8);
    *bits = (negative ? -magnitude : magnitude) & all;
    uint64_t most_negative = type->class == PTX_UNSIGNED ? 0 : sign_bit(type);
    uint64_t most_positive = type->class == PTX_SIGNED && !is_hex ? sign_bit(type) - 1 : all;
    return isdigit((uint8_t)*text) && !*end && !errno &&
           magnitude <= (negative ? most_negative : most_positive);
}

bool ws_element_parse(const struct ws_element_type *type, const char *text, uint64_t *bits)
{
    return type->class == PTX_FLOAT ? parse_float(type, text, bits) : parse_integer(type, text, bits);
}

static void print_float(const struct ws_element_type *type, uint64_t bits, struct ws_text *out)
{
    double value = ws_element_as_double(type, bits);
    if (!isfinite(value) || (value == rint(value) && fabs(value) < 1e15)) {
        ws_text_printf(out, "%.0f", value);
        return;
    }
    char digits[32];
    uint64_t read_back = ~bits;
    for (int precision = 1; read_back != bits && precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        parse_float(type, digits, &read_back);
    }
    ws_text_printf(out, "%s", digits);
}

void ws_element_print(const struct ws_element_type *type, uint64_t bits, struct ws_text *out)
{
    if (type->class == PTX_FLOAT)
        print_float(type, bits, out);
    else if (type->class == PTX_SIGNED)
        ws_text_printf(out, "%" PRId64, (int64_t)((bits ^ sign_bit(type)) - sign_bit(type)));
    else
        ws_text_printf(out, "%" PRIu64, bits);
}

uint64_t ws_element_from_index(const struct ws_element_type *type, uint64_t index)
{
    return type->class == PTX_FLOAT ? encode_float(type, (double)index) : index & ws_bit_mask(type->size * 8);
}

bool ws_element_is_less(const struct ws_element_type *type, uint64_t a, uint64_t b)
{
    if (type->class == PTX_FLOAT)
        return ws_element_as_double(type, a) < ws_element_as_double(type, b);
    uint64_t flip = type->class == PTX_SIGNED ? sign_bit(type) : 0;
    return (a ^ flip) < (b ^ flip);
}

uint64_t ws_element_random(const struct ws_element_type *type, uint64_t low, uint64_t high,
                           struct ws_random *random)
{
    uint64_t all = ws_bit_mask(type->size * 8);
    if (type->class != PTX_FLOAT)
        return (low + ws_random_below(random, (high - low) & all)) & all;
    double share = ldexp((double)(ws_random_next(random) >> (64 - DBL_MANT_DIG)), -DBL_MANT_DIG);
    uint64_t bits = encode_float(type, ws_element_as_double(type, low) * (1 - share) +
                                           ws_element_as_double(type, high) * share);
    return ws_element_is_less(type, bits, high) && !ws_element_is_less(type, bits, low) ? bits : low;
}
