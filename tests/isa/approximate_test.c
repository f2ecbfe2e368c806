/* Approximate instructions stay within the bounds of their sections in the PTX ISA. The host's libm, in
 * double precision, is far closer to the truth than any of the bounds. */
#include "base/random.h"
#include "tests/isa/runner.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { COUNT = 1 << 16 };

enum format { F16, BF16, F32, F64 };
enum measure { ULPS, RELATIVE, ABSOLUTE };

struct bound {
    const char *statement;
    enum format format;
    enum measure measure;
    double log2_error;
    double (*exact)(double a, double b);
    double least, most; /* Of `a`. */
};

static const struct {
    unsigned bits, mantissa_bits;
    int bias;
} formats[] = {[F16] = {16, 10, 15}, [BF16] = {16, 7, 127}, [F32] = {32, 23, 127}, [F64] = {64, 52, 1023}};

static double value_of(uint64_t bits, enum format format)
{
    unsigned size = formats[format].bits, mantissa_bits = formats[format].mantissa_bits;
    int bias = formats[format].bias, exponent = (int)((bits & ws_bit_mask(size - 1)) >> mantissa_bits);
    double fraction = ldexp((double)(bits & ws_bit_mask(mantissa_bits)), -(int)mantissa_bits);
    double magnitude =
        exponent > 2 * bias ? NAN : ldexp(fraction + (exponent > 0), WS_MAX(exponent, 1) - bias);
    return bits & ~ws_bit_mask(size - 1) ? -magnitude : magnitude;
}

/* Evenly spread over the bit patterns in the range, except that every other one is near 1. */
static uint64_t draw(enum format format, double least, double most, struct ws_random *random)
{
    bool moderate = ws_random_below(random, 2) && least < 64;
    for (;;) {
        uint64_t bits = ws_random_next(random) & ws_bit_mask(formats[format].bits);
        double value = value_of(bits, format);
        if (value >= least && value <= most && (!moderate || (fabs(value) > 0x1p-4 && fabs(value) < 512)))
            return bits;
    }
}

static double allowed_error(const struct bound *bound, double exact)
{
    int least_exponent = 1 - formats[bound->format].bias;
    double error = exp2(bound->log2_error);
    if (bound->measure == ULPS)
        return ldexp(error, WS_MAX(ilogb(exact), least_exponent) - (int)formats[bound->format].mantissa_bits);
    return bound->measure == RELATIVE ? error * fabs(exact) : error;
}

static void check_results(struct test *t, const struct bound *bound, struct cases cases)
{
    for (size_t i = 0; i < cases.count; i++) {
        double a = value_of(cases.inputs[i].operands[0], bound->format);
        double b = value_of(cases.inputs[i].operands[1], bound->format);
        double got = value_of(written_bits(&cases.results[i]), bound->format), exact = bound->exact(a, b);
        if (!(fabs(got - exact) <= allowed_error(bound, exact))) {
            test_fail(t, __FILE__, __LINE__, "`%s` of %a, %a: got %a for %a", bound->statement, a, b, got,
                      exact);
            return;
        }
    }
}

#define EXACT(name, expression)                                            \
    static double exact_##name(double a, double b __attribute__((unused))) \
    {                                                                      \
        return expression;                                                 \
    }

EXACT(div, a / b)
EXACT(rcp, 1 / a)
EXACT(sqrt, sqrt(a))
EXACT(rsqrt, 1 / sqrt(a))
EXACT(sin, sin(a))
EXACT(cos, cos(a))
EXACT(lg2, log2(a))
EXACT(ex2, exp2(a))
EXACT(tanh, tanh(a))

static const struct bound bounds[] = {
    {"div.approx.f32 d32, a32, b32", F32, ULPS, 1, exact_div, -0x1p100, 0x1p100},
    {"div.full.f32 d32, a32, b32", F32, ULPS, 1, exact_div, -0x1p100, 0x1p100},
    {"rcp.approx.f32 d32, a32", F32, ULPS, 0, exact_rcp, 0x1p-127, FLT_MAX},
    {"rcp.approx.ftz.f32 d32, a32", F32, ULPS, 0, exact_rcp, FLT_MIN, 0x1p126},
    {"sqrt.approx.f32 d32, a32", F32, RELATIVE, -23, exact_sqrt, 0, FLT_MAX},
    {"rsqrt.approx.f32 d32, a32", F32, RELATIVE, -22.9, exact_rsqrt, FLT_TRUE_MIN, FLT_MAX},
    {"rsqrt.approx.ftz.f32 d32, a32", F32, RELATIVE, -22.9, exact_rsqrt, FLT_MIN, FLT_MAX},
    {"sin.approx.f32 d32, a32", F32, ABSOLUTE, -20.5, exact_sin, -2 * M_PI, 2 * M_PI},
    {"sin.approx.f32 d32, a32", F32, ABSOLUTE, -14.7, exact_sin, -100 * M_PI, 100 * M_PI},
    {"cos.approx.f32 d32, a32", F32, ABSOLUTE, -20.5, exact_cos, -2 * M_PI, 2 * M_PI},
    {"cos.approx.f32 d32, a32", F32, ABSOLUTE, -14.7, exact_cos, -100 * M_PI, 100 * M_PI},
    {"lg2.approx.f32 d32, a32", F32, ABSOLUTE, -22, exact_lg2, 0.5, 2},
    {"lg2.approx.f32 d32, a32", F32, RELATIVE, -22, exact_lg2, FLT_TRUE_MIN, 0.5},
    {"lg2.approx.ftz.f32 d32, a32", F32, RELATIVE, -22, exact_lg2, 2, FLT_MAX},
    {"ex2.approx.f32 d32, a32", F32, ULPS, 1, exact_ex2, -200, 127.999},
    {"ex2.approx.ftz.f32 d32, a32", F32, ULPS, 1, exact_ex2, -126, 127.999},
    {"tanh.approx.f32 d32, a32", F32, RELATIVE, -11, exact_tanh, -FLT_MAX, FLT_MAX},
    {"ex2.approx.f16 d16, a16", F16, RELATIVE, -9.9, exact_ex2, -14, 15.99},
    {"ex2.approx.ftz.bf16 d16, a16", BF16, RELATIVE, -7, exact_ex2, -126, 127.9},
    {"tanh.approx.f16 d16, a16", F16, ABSOLUTE, -10.987, exact_tanh, -FLT_MAX, FLT_MAX},
    {"tanh.approx.bf16 d16, a16", BF16, ABSOLUTE, -8, exact_tanh, -FLT_MAX, FLT_MAX},
    /* The ISA gives no figure for these. An upper word has 20 bits of mantissa, going in and coming out. */
    {"rcp.approx.ftz.f64 d64, a64", F64, RELATIVE, -19, exact_rcp, DBL_MIN, 0x1p1021},
    {"rsqrt.approx.ftz.f64 d64, a64", F64, RELATIVE, -19, exact_rsqrt, DBL_MIN, DBL_MAX},
    {"rsqrt.approx.f64 d64, a64", F64, ULPS, 1, exact_rsqrt, DBL_TRUE_MIN, DBL_MAX},
};

static void test_error_bounds(struct test *t)
{
    struct cases cases = new_cases(t, COUNT);
    for (const struct bound *bound = bounds; bound < bounds + ARRAY_LEN(bounds); bound++) {
        struct ws_random random = {0};
        for (size_t i = 0; i < COUNT; i++) {
            cases.inputs[i].operands[0] = draw(bound->format, bound->least, bound->most, &random);
            if (bound->exact == exact_div)
                cases.inputs[i].operands[1] = draw(bound->format, 0x1p-26, 0x1p126, &random);
        }
        memset(cases.results, 0, COUNT * sizeof *cases.results);
        struct probe probe = load_probe(t, bound->statement);
        if (run_probe(t, probe, WS_WIDTH_BEST, cases))
            check_results(t, bound, cases);
        free_probe(probe);
    }
}

TEST_MAIN(TEST_CASE(test_error_bounds))
