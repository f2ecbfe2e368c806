/* Single- and double-precision instructions that never round: signs, extremes and classes. */
#include "sim/isa/extreme.h"

#include <float.h>

/* The GPU does these as arithmetic, so a NaN fares as in an addition and keeps its sign in f64. */
WS_UNARY(absolute_f32, 32, float, ws_f32_result(fabsf(a)))
WS_UNARY(absolute_ftz, 32, float, ws_f32_result(fabsf(ws_flush(a))))
WS_UNARY(absolute_f64, 64, double, ws_f64_result(fabs(a), a, a, a))
WS_UNARY(negate_f32, 32, float, ws_f32_result(-a))
WS_UNARY(negate_ftz, 32, float, ws_f32_result(-ws_flush(a)))
WS_UNARY(negate_f64, 64, double, ws_f64_result(-a, a, a, a))

WS_BIND(float_absolute)
{
    return insn->type == PTX_F64 ? absolute_f64 : ptx_has(insn, PTX_MOD_FTZ) ? absolute_ftz : absolute_f32;
}

WS_BIND(float_negate)
{
    return insn->type == PTX_F64 ? negate_f64 : ptx_has(insn, PTX_MOD_FTZ) ? negate_ftz : negate_f32;
}

/* PTX ISA, "copysign": the sign comes from the first source, unlike in C. */
WS_BINARY(copy_sign_f32, 32, uint32_t, (a & WS_F32_SIGN) | (b & ~WS_F32_SIGN))
WS_BINARY(copy_sign_f64, 64, uint64_t, (a & WS_F64_SIGN) | (b & ~WS_F64_SIGN))

WS_BIND(copy_sign)
{
    return insn->type == PTX_F64 ? copy_sign_f64 : copy_sign_f32;
}

/* As ws_extreme_f32. Of two NaNs, the second is passed on. */
WS_INLINE uint64_t extreme_f64(double a, double b, bool maximum)
{
    uint64_t x = ws_f64_bits(a), y = ws_f64_bits(b);
    uint64_t tie = maximum ? x & y : x | y;
    uint64_t of_numbers = (maximum ? b > a : b < a) ? y : x;
    uint64_t beside_nan = y | (isnan(b) ? WS_F64_QUIET : 0);
    of_numbers = a == b ? tie : of_numbers;
    return isnan(a) ? beside_nan : of_numbers;
}

WS_BINARY(minimum_f32, 32, float, ws_f32_result(ws_extreme_f32(a, b, false)))
WS_BINARY(maximum_f32, 32, float, ws_f32_result(ws_extreme_f32(a, b, true)))
WS_BINARY(minimum_ftz, 32, float, ws_f32_result(ws_flush(ws_extreme_f32(a, b, false))))
WS_BINARY(maximum_ftz, 32, float, ws_f32_result(ws_flush(ws_extreme_f32(a, b, true))))
WS_BINARY(minimum_f64, 64, double, extreme_f64(a, b, false))
WS_BINARY(maximum_f64, 64, double, extreme_f64(a, b, true))

static uint32_t extreme(struct ws_form form, struct ws_sources in, bool maximum)
{
    float result = ws_modified_extreme(form, ws_f32(in.a), ws_f32(in.b), maximum);
    return ws_f32_result(form.ftz ? ws_flush(result) : result);
}

static uint64_t minimum(struct ws_form form, struct ws_sources in)
{
    return extreme(form, in, false);
}

static uint64_t maximum(struct ws_form form, struct ws_sources in)
{
    return extreme(form, in, true);
}

WS_GENERAL(minimum_any, minimum)
WS_GENERAL(maximum_any, maximum)

WS_BIND(float_minimum)
{
    if (ptx_has(insn, PTX_MOD_PROPAGATE_NAN) || ptx_has(insn, PTX_MOD_XORSIGN))
        return ws_with_form(minimum_any, insn, op);
    return insn->type == PTX_F64 ? minimum_f64 : ptx_has(insn, PTX_MOD_FTZ) ? minimum_ftz : minimum_f32;
}

WS_BIND(float_maximum)
{
    if (ptx_has(insn, PTX_MOD_PROPAGATE_NAN) || ptx_has(insn, PTX_MOD_XORSIGN))
        return ws_with_form(maximum_any, insn, op);
    return insn->type == PTX_F64 ? maximum_f64 : ptx_has(insn, PTX_MOD_FTZ) ? maximum_ftz : maximum_f32;
}

/* The mode of testp is a set of these. PTX ISA, "testp": zero counts as normal. */
enum { NORMAL = 1, SUBNORMAL = 2, INFINITE = 4, NOT_A_NUMBER = 8 };

WS_INLINE unsigned class_of(double value, double least_normal)
{
    double magnitude = fabs(value);
    if (!isfinite(value))
        return isnan(value) ? NOT_A_NUMBER : INFINITE;
    return magnitude > 0 && magnitude < least_normal ? SUBNORMAL : NORMAL;
}

WS_HANDLER(classify_f32)
{
    ws_lanes found = WS_LANES_WHERE(32, class_of(WS_LANE(float, 1), FLT_MIN) & op->mode);
    ws_write_predicate(&WS_PREDICATE(0), found, exec->writable);
    return op + 1;
}

WS_HANDLER(classify_f64)
{
    ws_lanes found = WS_LANES_WHERE(64, class_of(WS_LANE(double, 1), DBL_MIN) & op->mode);
    ws_write_predicate(&WS_PREDICATE(0), found, exec->writable);
    return op + 1;
}

WS_BIND(classify)
{
    static const struct {
        enum ptx_modifier name;
        uint32_t classes;
    } tests[] = {
        {PTX_MOD_NORMAL, NORMAL},
        {PTX_MOD_SUBNORMAL, SUBNORMAL},
        {PTX_MOD_FINITE, NORMAL | SUBNORMAL},
        {PTX_MOD_INFINITE, INFINITE},
        {PTX_MOD_NUMBER, NORMAL | SUBNORMAL | INFINITE},
        {PTX_MOD_NOTANUMBER, NOT_A_NUMBER},
    };
    for (size_t i = 0; i < ARRAY_LEN(tests); i++)
        if (ptx_has(insn, tests[i].name))
            op->mode = tests[i].classes;
    return insn->type == PTX_F64 ? classify_f64 : classify_f32;
}
