/* cvt from one integer type to another, and between integers and floats. */
#include "sim/isa/float_format.h"

/* In these the mode is how many bits of a 32-bit lane lie above the source. */
WS_INLINE uint32_t unsigned_source(uint32_t lane, const struct ws_op *op)
{
    return lane & UINT32_MAX >> op->mode;
}

WS_INLINE int32_t signed_source(uint32_t lane, const struct ws_op *op)
{
    return (int32_t)(lane << op->mode) >> op->mode;
}

WS_COPY(copy32, 32)
WS_COPY(copy64, 64)
WS_UNARY(low_word, 32, uint64_t, a)
WS_UNARY(widen_u32, 64, uint32_t, a)
WS_UNARY(widen_s32, 64, int32_t, a)
WS_UNARY(zero_extend32, 32, uint32_t, unsigned_source(a, op))
WS_UNARY(sign_extend32, 32, uint32_t, signed_source(a, op))
WS_UNARY(zero_extend64, 64, uint32_t, unsigned_source(a, op))
WS_UNARY(sign_extend64, 64, uint32_t, signed_source(a, op))

static uint64_t saturate(struct ws_form form, struct ws_sources in)
{
    return ws_saturate_integer(ws_integer_value(in.a, form.second_type), form.type);
}

WS_GENERAL(saturate_any, saturate)

WS_BIND(convert_integer)
{
    unsigned to = ptx_type_bits(insn->type), from = ptx_type_bits(insn->second_type);
    bool is_signed = ptx_type_is_signed(insn->second_type);
    if (ptx_has(insn, PTX_MOD_SAT))
        return ws_with_form(saturate_any, insn, op);
    if (from == 64)
        return to == 64 ? copy64 : low_word;
    if (to <= from)
        return copy32;
    if (from == 32)
        return is_signed ? widen_s32 : widen_u32;
    op->mode = 32 - from;
    if (to == 64)
        return is_signed ? sign_extend64 : zero_extend64;
    return is_signed ? sign_extend32 : zero_extend32;
}

static uint64_t saturate_and_pack(struct ws_form form, struct ws_sources in)
{
    unsigned bits = ptx_type_bits(form.type);
    uint64_t high = ws_saturate_integer((int32_t)in.a, form.type) & ws_bit_mask(bits);
    uint64_t low = ws_saturate_integer((int32_t)in.b, form.type) & ws_bit_mask(bits);
    return (in.c << bits | high) << bits | low;
}

WS_GENERAL(saturate_and_pack_any, saturate_and_pack)

WS_BIND(convert_and_pack)
{
    return ws_with_form(saturate_and_pack_any, insn, op);
}

static uint64_t to_float(struct ws_form form, struct ws_sources in)
{
    __int128 value = ws_integer_value(in.a, form.second_type);
    if (form.sat)
        value = value > 0;
    struct ws_unpacked number = {WS_FINITE, value < 0, 0, value < 0 ? -value : value};
    struct ws_format format = ws_format_of(form.type);
    return ws_pack_magnitude(number, format, form.rounding) | (number.negative ? ws_sign_bit(format) : 0);
}

WS_GENERAL(to_float_any, to_float)
WS_UNARY(f32_from_short_unsigned, 32, uint32_t, ws_f32_bits((float)(int32_t)unsigned_source(a, op)))
WS_UNARY(f32_from_short_signed, 32, uint32_t, ws_f32_bits((float)signed_source(a, op)))
WS_UNARY(f32_from_u32, 32, uint32_t, ws_f32_bits((float)a))
WS_UNARY(f32_from_s32, 32, int32_t, ws_f32_bits((float)a))
WS_UNARY(f32_from_u64, 32, uint64_t, ws_f32_bits((float)a))
WS_UNARY(f32_from_s64, 32, int64_t, ws_f32_bits((float)a))
WS_UNARY(f64_from_u32, 64, uint32_t, ws_f64_bits((double)a))
WS_UNARY(f64_from_s32, 64, int32_t, ws_f64_bits((double)a))
WS_UNARY(f64_from_u64, 64, uint64_t, ws_f64_bits((double)a))
WS_UNARY(f64_from_s64, 64, int64_t, ws_f64_bits((double)a))

WS_BIND(integer_to_float)
{
    static const struct {
        ws_handler *f32, *f64;
    } from[PTX_TYPE_COUNT] = {
        [PTX_U8] = {f32_from_short_unsigned, NULL},  [PTX_S8] = {f32_from_short_signed, NULL},
        [PTX_U16] = {f32_from_short_unsigned, NULL}, [PTX_S16] = {f32_from_short_signed, NULL},
        [PTX_U32] = {f32_from_u32, f64_from_u32},    [PTX_S32] = {f32_from_s32, f64_from_s32},
        [PTX_U64] = {f32_from_u64, f64_from_u64},    [PTX_S64] = {f32_from_s64, f64_from_s64},
    };
    struct ws_form form = ws_form_of(insn);
    ws_handler *own = form.type == PTX_F32   ? from[form.second_type].f32
                      : form.type == PTX_F64 ? from[form.second_type].f64
                                             : NULL;
    if (!own || form.sat || form.rounding != WS_NEAREST_EVEN)
        return ws_with_form(to_float_any, insn, op);
    op->mode = 32 - WS_MIN(ptx_type_bits(form.second_type), 32);
    return own;
}

/* PTX ISA, "cvt", Integer Notes: the result saturates. A NaN gives zero, or the top bit alone where either
 * type has 64 bits. */
static uint64_t to_integer(struct ws_form form, struct ws_sources in)
{
    uint64_t bits = form.ftz ? ws_f32_bits(ws_flush(ws_f32(in.a))) : in.a;
    struct ws_unpacked number = ws_unpack(bits, ws_format_of(form.second_type));
    if (number.class == WS_NOT_A_NUMBER)
        return form.wide_args ? UINT64_C(1) << (ptx_type_bits(form.type) - 1) : 0;

    __int128 magnitude = UINT64_MAX;
    if (number.class == WS_FINITE && number.exponent < 64) {
        number = ws_round_at(number, 0, form.rounding);
        magnitude = (__int128)number.digits << number.exponent;
    }
    return ws_saturate_integer(number.negative ? -magnitude : magnitude, form.type);
}

WS_GENERAL(to_integer_any, to_integer)

/* The same for the common types, rounding toward zero. C converts only what is in range, so clamp first.
 * No f32 is the largest integer, so clamping falls short of it, and the missing bits are set after. */
WS_INLINE uint32_t s32_from_f32(float value)
{
    float number = isnan(value) ? 0 : value;
    float above = number > -0x1p31f ? number : -0x1p31f;
    return (int32_t)(above < 0x1.fffffep30f ? above : 0x1.fffffep30f) | (value >= 0x1p31f ? INT32_MAX : 0);
}

WS_INLINE uint32_t u32_from_f32(float value)
{
    float above = value > 0 ? value : 0;
    return (uint32_t)(above < 0x1.fffffep31f ? above : 0x1.fffffep31f) | (value >= 0x1p32f ? UINT32_MAX : 0);
}

WS_INLINE uint32_t s32_from_f64(double value)
{
    double above = value > INT32_MIN ? value : INT32_MIN;
    return (int32_t)(above < INT32_MAX ? above : INT32_MAX);
}

WS_INLINE uint64_t s64_from_f64(double value)
{
    double above = value > -0x1p63 ? value : -0x1p63;
    return (int64_t)(above < 0x1.fffffffffffffp62 ? above : 0x1.fffffffffffffp62) |
           (value >= 0x1p63 ? INT64_MAX : 0);
}

/* The handlers of a conversion, in the order of enum ws_rounding. `suffix` is that of C's functions. */
#define DEFINE_ROUNDINGS(name, bits, type, convert, suffix)                                           \
    WS_UNARY(name##_nearest, bits, type, convert(rint##suffix(a)))                                    \
    WS_UNARY(name##_toward_zero, bits, type, convert(a))                                              \
    WS_UNARY(name##_downward, bits, type, convert(floor##suffix(a)))                                  \
    WS_UNARY(name##_upward, bits, type, convert(ceil##suffix(a)))                                     \
    static ws_handler *const name##_rounded[] = {name##_nearest, name##_toward_zero, name##_downward, \
                                                 name##_upward};

DEFINE_ROUNDINGS(s32_from_f32, 32, float, s32_from_f32, f)
DEFINE_ROUNDINGS(u32_from_f32, 32, float, u32_from_f32, f)
DEFINE_ROUNDINGS(s32_from_f64, 32, double, s32_from_f64, )
DEFINE_ROUNDINGS(s64_from_f32, 64, float, s64_from_f64, f)
DEFINE_ROUNDINGS(s64_from_f64, 64, double, s64_from_f64, )

WS_BIND(float_to_integer)
{
    static const struct {
        enum ptx_type to, from;
        ws_handler *const *by_rounding;
    } rows[] = {
        {PTX_S32, PTX_F32, s32_from_f32_rounded}, {PTX_U32, PTX_F32, u32_from_f32_rounded},
        {PTX_S32, PTX_F64, s32_from_f64_rounded}, {PTX_S64, PTX_F32, s64_from_f32_rounded},
        {PTX_S64, PTX_F64, s64_from_f64_rounded},
    };
    struct ws_form form = ws_form_of(insn);
    bool flushing_matters = form.ftz && (form.rounding == WS_DOWNWARD || form.rounding == WS_UPWARD);
    for (size_t i = 0; i < ARRAY_LEN(rows) && !flushing_matters; i++)
        if (rows[i].to == form.type && rows[i].from == form.second_type)
            return rows[i].by_rounding[form.rounding];
    return ws_with_form(to_integer_any, insn, op);
}
