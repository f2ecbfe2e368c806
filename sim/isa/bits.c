/* Counting and finding bits, bit fields, and permutations of bits and bytes. */
#include "sim/isa/form.h"
#include "sim/isa/scalar_float.h"

WS_UNARY(count_ones32, 32, uint32_t, __builtin_popcount(a))
WS_UNARY(count_ones64, 32, uint64_t, __builtin_popcountll(a))

WS_BIND(count_ones)
{
    return ws_is_wide(insn->type) ? count_ones64 : count_ones32;
}

/* How many bits it takes to write the value. */
WS_INLINE uint32_t bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* AVX2 cannot count zeros, but a float's exponent tells the same. Clearing the bit below the top one keeps
 * the conversion from rounding up to the next power of two. */
WS_INLINE uint32_t bit_length32(uint32_t value)
{
    uint32_t half = value >> 1;
    int32_t exponent = (int32_t)(ws_f32_bits((float)(int32_t)(half & ~(half >> 1))) >> 23);
    return WS_MAX(exponent - 125, (int32_t)(value & 1));
}

WS_UNARY(count_leading_zeros32, 32, uint32_t, 32 - bit_length32(a))
WS_UNARY(count_leading_zeros64, 32, uint64_t, 64 - bit_length(a))

WS_BIND(count_leading_zeros)
{
    return ws_is_wide(insn->type) ? count_leading_zeros64 : count_leading_zeros32;
}

/* The mode of bfind says whether it has .shiftamt. */
WS_INLINE uint32_t top_bit(uint32_t length, uint32_t bits, const struct ws_op *op)
{
    uint32_t shift_amount = (bits - length) | -(uint32_t)(length == 0);
    return op->mode ? shift_amount : length - 1;
}

WS_UNARY(find_top_bit_u32, 32, uint32_t, top_bit(bit_length32(a), 32, op))
WS_UNARY(find_top_bit_s32, 32, int32_t, top_bit(bit_length32(a ^ a >> 31), 32, op))
WS_UNARY(find_top_bit_u64, 32, uint64_t, top_bit(bit_length(a), 64, op))
WS_UNARY(find_top_bit_s64, 32, int64_t, top_bit(bit_length(a ^ a >> 63), 64, op))

WS_BIND(find_top_bit)
{
    static ws_handler *const by_type[PTX_TYPE_COUNT] = {
        [PTX_U32] = find_top_bit_u32,
        [PTX_U64] = find_top_bit_u64,
        [PTX_S32] = find_top_bit_s32,
        [PTX_S64] = find_top_bit_s64,
    };
    op->mode = ptx_has(insn, PTX_MOD_SHIFTAMT);
    return by_type[insn->type];
}

static uint64_t find_nth_bit(struct ws_form form, struct ws_sources in)
{
    int32_t offset = (int32_t)in.c;
    int64_t left = offset < 0 ? -(int64_t)offset : offset;
    for (uint32_t position = in.b; position < ptx_type_bits(form.type); position += offset < 0 ? -1 : 1) {
        if (in.a >> position & 1 && --left <= 0)
            return position;
        if (offset == 0)
            break;
    }
    return UINT32_MAX;
}

WS_GENERAL(find_nth_bit_any, find_nth_bit)

WS_BIND(find_nth_bit)
{
    return ws_with_form(find_nth_bit_any, insn, op);
}

/* Swaps each group of bits that `low` marks with the group above it. */
WS_INLINE uint32_t swap_groups(uint32_t word, uint32_t low, unsigned size)
{
    return (word & low) << size | (word >> size & low);
}

WS_INLINE uint32_t reverse(uint32_t word)
{
    word = swap_groups(word, 0x55555555, 1);
    word = swap_groups(word, 0x33333333, 2);
    word = swap_groups(word, 0x0f0f0f0f, 4);
    return __builtin_bswap32(word);
}

WS_UNARY(reverse32, 32, uint32_t, reverse(a))
WS_UNARY(reverse64, 64, uint64_t, (uint64_t)reverse(a) << 32 | reverse(a >> 32))

WS_BIND(reverse_bits)
{
    return ws_is_wide(insn->type) ? reverse64 : reverse32;
}

/* bfe and bfi. A field ends with the word. */
#define DEFINE_FIELDS(bits, word, signed_word)                                           \
    WS_INLINE word low_ones##bits(word count)                                            \
    {                                                                                    \
        return ~(~(word)0 << count % (bits)) | -(word)(count >= (bits));                 \
    }                                                                                    \
                                                                                         \
    WS_INLINE word extract##bits(word value, word position, word length, bool is_signed) \
    {                                                                                    \
        word start = WS_MIN(position, (bits)-1), mask = low_ones##bits(length);          \
        if (!is_signed)                                                                  \
            return value >> start & mask & -(word)(position < (bits));                   \
        word sign = mask ^ mask >> 1;                                                    \
        return (((signed_word)value >> start & mask) ^ sign) - sign;                     \
    }                                                                                    \
                                                                                         \
    WS_INLINE word insert##bits(word field, word value, word position, word length)      \
    {                                                                                    \
        word mask = low_ones##bits(position + length) & ~low_ones##bits(position);       \
        return (value & ~mask) | (field << position % (bits)&mask);                      \
    }

DEFINE_FIELDS(32, uint32_t, int32_t)
DEFINE_FIELDS(64, uint64_t, int64_t)

/* PTX ISA, "bfe": only the low byte of a position or a length counts. On an H100 that holds for 32-bit
 * types; for 64-bit ones the whole number counts. */
#define WHOLE(index) WS_LANE(uint32_t, index)
#define LOW_BYTE(index) (WHOLE(index) & 0xff)

WS_UNARY(extract_u32, 32, uint32_t, extract32(a, LOW_BYTE(2), LOW_BYTE(3), false))
WS_UNARY(extract_s32, 32, uint32_t, extract32(a, LOW_BYTE(2), LOW_BYTE(3), true))
WS_UNARY(extract_u64, 64, uint64_t, extract64(a, WHOLE(2), WHOLE(3), false))
WS_UNARY(extract_s64, 64, uint64_t, extract64(a, WHOLE(2), WHOLE(3), true))
WS_BINARY(insert_b32, 32, uint32_t, insert32(a, b, LOW_BYTE(3), LOW_BYTE(4)))
WS_BINARY(insert_b64, 64, uint64_t, insert64(a, b, WHOLE(3), WHOLE(4)))

WS_BIND(extract_field)
{
    static ws_handler *const by_type[PTX_TYPE_COUNT] = {
        [PTX_U32] = extract_u32, [PTX_S32] = extract_s32, [PTX_U64] = extract_u64, [PTX_S64] = extract_s64};
    return by_type[insn->type];
}

/* nvcc joins two words into one with `bfi.b64 d, high, low, 32, 32`. */
WS_BINARY(insert_high_word, 64, uint64_t, a << 32 | (b & UINT32_MAX))

static bool is_literal(const struct ptx_operand *operand, uint64_t value)
{
    return operand->kind == PTX_OPERAND_IMMEDIATE && operand->value == value;
}

WS_BIND(insert_field)
{
    if (ws_is_wide(insn->type) && is_literal(&insn->src[2], 32) && is_literal(&insn->src[3], 32))
        return insert_high_word;
    return ws_is_wide(insn->type) ? insert_b64 : insert_b32;
}

WS_BINARY(extend_u32_clamp, 32, uint32_t, extract32(a, 0, b, false))
WS_BINARY(extend_u32_wrap, 32, uint32_t, extract32(a, 0, b % 32, false))
WS_BINARY(extend_s32_clamp, 32, uint32_t, extract32(a, 0, b, true))
WS_BINARY(extend_s32_wrap, 32, uint32_t, extract32(a, 0, b % 32, true))

WS_BIND(extend_field)
{
    if (insn->type == PTX_S32)
        return ptx_has(insn, PTX_MOD_CLAMP) ? extend_s32_clamp : extend_s32_wrap;
    return ptx_has(insn, PTX_MOD_CLAMP) ? extend_u32_clamp : extend_u32_wrap;
}

WS_BINARY(field_mask_clamp, 32, uint32_t, insert32(UINT32_MAX, 0, WS_MIN(a, 32), WS_MIN(b, 32)))
WS_BINARY(field_mask_wrap, 32, uint32_t, insert32(UINT32_MAX, 0, a % 32, b % 32))

WS_BIND(field_mask)
{
    return ptx_has(insn, PTX_MOD_CLAMP) ? field_mask_clamp : field_mask_wrap;
}

/* The low three bits of the selector number a byte. The fourth asks for copies of that byte's sign. */
WS_INLINE uint32_t select_byte(uint32_t low, uint32_t high, uint32_t selector)
{
    uint32_t word = selector & 4 ? high : low;
    uint32_t byte = word >> (selector & 3) * 8;
    return (selector & 8 ? -(byte >> 7 & 1) : byte) & 0xff;
}

WS_INLINE uint32_t permute(uint32_t low, uint32_t high, uint32_t selectors)
{
    return select_byte(low, high, selectors) | select_byte(low, high, selectors >> 4) << 8 |
           select_byte(low, high, selectors >> 8) << 16 | select_byte(low, high, selectors >> 12) << 24;
}

/* PTX ISA, "prmt": in a named mode, the low two bits of the third source choose among four patterns. */
static const struct {
    enum ptx_modifier name;
    uint16_t selectors[4];
} patterns[] = {
    {PTX_MOD_F4E, {0x3210, 0x4321, 0x5432, 0x6543}}, {PTX_MOD_B4E, {0x5670, 0x6701, 0x7012, 0x0123}},
    {PTX_MOD_RC8, {0x0000, 0x1111, 0x2222, 0x3333}}, {PTX_MOD_ECL, {0x3210, 0x3211, 0x3222, 0x3333}},
    {PTX_MOD_ECR, {0x0000, 0x1110, 0x2210, 0x3210}}, {PTX_MOD_RC16, {0x1010, 0x3232, 0x1010, 0x3232}},
};

WS_TERNARY(permute_freely, 32, uint32_t, permute(a, b, c))
WS_TERNARY(permute_by_pattern, 32, uint32_t, permute(a, b, patterns[op->mode].selectors[c % 4]))

WS_BIND(permute)
{
    for (size_t i = 0; i < ARRAY_LEN(patterns); i++) {
        if (ptx_has(insn, patterns[i].name)) {
            op->mode = i;
            return permute_by_pattern;
        }
    }
    return permute_freely;
}
