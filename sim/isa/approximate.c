/* Approximate instructions in single and double precision. elementary.h says how close they come. */
#include "sim/isa/elementary.h"
#include "sim/isa/lanewise.h"

/* PTX ISA, "div": the quotient is a * (1 / b), and a reciprocal below 2^-126 is lost. */
WS_INLINE float quotient(float a, float b)
{
    return a / (fabsf(b) > 0x1p126f ? copysignf(INFINITY, b) : b);
}

WS_BINARY(divide, 32, float, ws_f32_result(quotient(a, b)))
WS_BINARY(divide_ftz, 32, float, ws_f32_result(ws_flush(quotient(ws_flush(a), ws_flush(b)))))
WS_UNARY(reciprocal_root, 32, float, ws_f32_result(1 / sqrtf(a)))
WS_UNARY(reciprocal_root_ftz, 32, float, ws_f32_result(1 / sqrtf(ws_flush(a))))
WS_UNARY(logarithm, 32, float, ws_f32_result(ws_log2(a)))
WS_UNARY(logarithm_ftz, 32, float, ws_f32_result(ws_log2(ws_flush(a))))
WS_UNARY(exponential, 32, float, ws_f32_result(ws_exp2(a)))
WS_UNARY(exponential_ftz, 32, float, ws_f32_result(ws_flush(ws_exp2(a))))
/* An H100 gives zero for the sine of a subnormal, with or without .ftz. */
WS_UNARY(sine, 32, float, ws_f32_result(ws_flush(ws_sine(ws_flush(a)))))
WS_UNARY(cosine, 32, float, ws_f32_result(ws_cosine(a)))
WS_UNARY(hyperbolic_tangent, 32, float, ws_f32_result(ws_tanh(a)))

WS_BIND(approximate)
{
    static const struct {
        enum ptx_opcode opcode;
        ws_handler *plain, *flushed;
    } rows[] = {
        {PTX_OP_DIV_APPROX, divide, divide_ftz},
        {PTX_OP_RSQRT_F32, reciprocal_root, reciprocal_root_ftz},
        {PTX_OP_LG2, logarithm, logarithm_ftz},
        {PTX_OP_EX2, exponential, exponential_ftz},
        {PTX_OP_SIN, sine, sine},
        {PTX_OP_COS, cosine, cosine},
        {PTX_OP_TANH, hyperbolic_tangent, NULL},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        if (rows[i].opcode == insn->opcode)
            return ptx_has(insn, PTX_MOD_FTZ) ? rows[i].flushed : rows[i].plain;
    return NULL;
}

/* PTX ISA, "rcp.approx.ftz.f64": source and result are upper words, with their own NaN and no subnormals. */
#define UPPER_WORD UINT64_C(0xffffffff00000000)
#define UPPER_WORD_NAN UINT64_C(0x7fffffff00000000)

WS_INLINE double upper_word(double value)
{
    return ws_f64(ws_f64_bits(value) & (fabs(value) < 0x1p-1022 ? WS_F64_SIGN : UPPER_WORD));
}

WS_INLINE uint64_t upper_word_result(double value)
{
    return isnan(value) ? UPPER_WORD_NAN : ws_f64_bits(upper_word(value));
}

WS_UNARY(reciprocal_upper, 64, double, upper_word_result(1 / upper_word(a)))
WS_UNARY(reciprocal_root_upper, 64, double, upper_word_result(1 / sqrt(upper_word(a))))
WS_UNARY(reciprocal_root_f64, 64, double, ws_f64_result(1 / sqrt(a), a, a, a))

WS_BIND(approximate_double)
{
    if (insn->opcode == PTX_OP_RCP_APPROX_F64)
        return reciprocal_upper;
    return ptx_has(insn, PTX_MOD_FTZ) ? reciprocal_root_upper : reciprocal_root_f64;
}
