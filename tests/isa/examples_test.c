/* One-line cases from the PTX ISA, and from what an H100 does where the ISA is silent. probe.h names the
 * registers. */
#include "tests/isa/runner.h"

struct example {
    const char *name, *statement;
    uint64_t operands[PROBE_OPERANDS];
    uint64_t want; /* As written_bits gives it. */
};

static void check_examples(struct test *t, const struct example *examples, size_t count)
{
    struct cases cases = new_cases(t, 1);
    for (const struct example *example = examples; example < examples + count; example++) {
        for (size_t i = 0; i < PROBE_OPERANDS; i++)
            cases.inputs->operands[i] = example->operands[i];
        struct probe probe = load_probe(t, example->statement);
        for (enum ws_width width = WS_WIDTH_PORTABLE; width; width = next_width(width)) {
            *cases.results = (struct probe_result){0};
            if (run_probe(t, probe, width, cases))
                CHECK_EQ_HEX(t, example->name, written_bits(cases.results), example->want);
        }
        free_probe(probe);
    }
}

#define ONES32 UINT32_MAX
#define ONES64 UINT64_MAX
#define TOP32 0x80000000
#define TOP64 0x8000000000000000

/* Single precision */
#define ONE 0x3f800000
#define TWO 0x40000000
#define INF 0x7f800000
#define LEAST_NORMAL 0x00800000
#define SOME_NAN 0xffc12345
#define THE_NAN 0x7fffffff

static void test_integers(struct test *t)
{
    static const struct example examples[] = {
        {"add wraps", "add.u16 d16, a16, b16", {0xffff, 2}, 1},
        {"add saturates", "add.sat.s32 d32, a32, b32", {0x7fffffff, 1}, 0x7fffffff},
        {"pairs carry nothing across", "add.u16x2 d32, a32, b32", {0x0001ffff, 0x00010001}, 0x00020000},
        {"signed high half", "mul.hi.s32 d32, a32, b32", {ONES32, 1}, ONES32},
        {"unsigned high half", "mul.hi.u64 d64, a64, b64", {ONES64, ONES64}, ONES64 - 1},
        {"wide product extends", "mad.wide.s32 d64, a32, b32, c64", {ONES32, 4, 3}, ONES64},
        {"mul24 ignores the top byte", "mul24.lo.s32 d32, a32, b32", {0x12ffffff, 2}, 0xfffffffe},
        {"mul24.hi is bits 47 to 16", "mul24.hi.u32 d32, a32, b32", {0x800000, 0x800000}, 0x40000000},
        {"quotient rounds toward zero", "div.s32 d32, a32, b32", {-7, 2}, 0xfffffffd},
        {"remainder follows the dividend", "rem.s32 d32, a32, b32", {-7, 2}, ONES32},
        {"divide by zero", "div.u32 d32, a32, b32", {7, 0}, ONES32},
        {"remainder by zero", "rem.s64 d64, a64, b64", {7, 0}, ONES64},
        {"least over -1", "div.s32 d32, a32, b32", {TOP32, ONES32}, TOP32},
        {"least over -1 leaves nothing", "rem.s64 d64, a64, b64", {TOP64, ONES64}, 0},
        {"abs of the least", "abs.s32 d32, a32", {TOP32}, TOP32},
        {"relu clamps each half", "min.relu.s16x2 d32, a32, b32", {0xffff0005, 0x00030007}, 5},
        {"distance", "sad.s32 d32, a32, b32, c32", {-3, 4, 10}, 17},
        {"distances of bytes",
         "vabsdiff4.u32.u32.u32 d32, a32, b32, c32",
         {0x00ff8005, 0xff007f07, 9},
         0xffff0102},
        {"their sum", "vabsdiff4.u32.u32.u32.add d32, a32, b32, c32", {0x00ff8005, 0xff007f07, 9}, 522},
        {"distances of halves",
         "vabsdiff2.u32.u32.u32 d32, a32, b32, c32",
         {0x00008000, 0xffff7fff, 9},
         0xffff0001},
        {"their sum wraps",
         "vabsdiff2.u32.u32.u32.add d32, a32, b32, c32",
         {0x00008000, 0xffff7fff, ONES32},
         0xffff},
        {"bytes of mixed signs", "dp4a.u32.s32 d32, a32, b32, c32", {0xff000002, 0xff000003, 1000}, 751},
        {"carry goes on", "add.cc.u32 t32, a32, b32; addc.u32 d32, 0, 0", {ONES32, 1}, 1},
        {"borrow goes on", "sub.cc.u32 t32, a32, b32; subc.u32 d32, 5, 0", {0, 1}, 4},
        {"subc after add.cc takes 1 - carry", "add.cc.u32 t32, a32, b32; subc.u32 d32, 5, 0", {1, 1}, 4},
    };
    check_examples(t, examples, ARRAY_LEN(examples));
}

static void test_bits(struct test *t)
{
    static const struct example examples[] = {
        {"shift reaches the top bit", "shl.b32 d32, a32, b32", {1, 31}, TOP32},
        {"shift by the width", "shl.b32 d32, a32, b32", {1, 32}, 0},
        {"literal shift", "shl.b64 d64, a64, 63", {1}, TOP64},
        {"literal shift of a word", "shl.b32 d32, a32, 4", {0x12345678}, 0x23456780},
        {"literal shift of a word's sign", "shr.s32 d32, a32, 28", {TOP32}, 0xfffffff8},
        {"literal shift across words", "shr.u64 d64, a64, 36", {TOP64}, 0x8000000},
        {"literal shift by the width", "shr.u64 d64, a64, 64", {ONES64}, 0},
        {"literal shift of zeros", "shr.u32 d32, a32, 28", {TOP32}, 8},
        {"literal shift of the sign", "shr.s64 d64, a64, 60", {TOP64}, ONES64 - 7},
        {"literal shift of a short", "shr.s16 d16, a16, 4", {0x12348000}, 0xf800},
        {"long shift leaves the sign", "shr.s32 d32, a32, 100", {TOP32}, ONES32},
        {"funnel rotates", "shf.l.wrap.b32 d32, a32, a32, b32", {0x80000001, 33}, 3},
        {"funnel clamps", "shf.r.clamp.b32 d32, a32, b32, c32", {1, 2, 40}, 2},
        {"a table is its own result", "lop3.b32 d32, a32, b32, c32, 0x1a", {0xf0, 0xcc, 0xaa}, 0x1a},
        {"leading zeros of zero", "clz.b64 d32, a64", {0}, 64},
        {"no bit but the sign", "bfind.s32 d32, a32", {ONES32}, ONES32},
        {"shift to the top", "bfind.shiftamt.u32 d32, a32", {0x10}, 27},
        {"next set bit upward", "fns.b32 d32, a32, 2, 1", {0xaaaaaaaa}, 3},
        {"next set bit downward", "fns.b32 d32, a32, 2, -1", {0xaaaaaaaa}, 1},
        {"field extends its sign", "bfe.s32 d32, a32, 4, 4", {0x90}, 0xfffffff9},
        {"field past the top", "bfe.s32 d32, a32, 40, 4", {TOP32}, ONES32},
        {"insertion stops at the top", "bfi.b32 d32, a32, b32, 28, 8", {0xff, 1}, 0xf0000001},
        {"two words are joined",
         "bfi.b64 d64, a64, b64, 32, 32",
         {0x1111111122222222, 0x3333333344444444},
         0x2222222244444444},
        {"extension wraps to nothing", "szext.wrap.s32 d32, a32, 32", {ONES32}, 0},
        {"mask", "bmsk.wrap.b32 d32, 1, 2", {0}, 6},
        {"bytes and a sign", "prmt.b32 d32, a32, b32, 0x8740", {0x03020180, 0x07060504}, 0xff070480},
    };
    check_examples(t, examples, ARRAY_LEN(examples));
}

static void test_floats(struct test *t)
{
    static const struct example examples[] = {
        {"tie goes to even", "add.f32 d32, a32, b32", {ONE, 0x33800000}, ONE},
        {"upward", "add.rp.f32 d32, a32, b32", {ONE, 1}, ONE + 1},
        {"rounding mode does not linger", "add.rp.f32 t32, a32, b32; add.f32 d32, a32, b32", {ONE, 1}, ONE},
        {"exact zero rounds down to -0", "sub.rm.f32 d32, a32, a32", {ONE}, TOP32},
        {"overflow toward zero", "mul.rz.f32 d32, a32, b32", {INF - 1, TWO}, INF - 1},
        {"fma rounds once", "fma.rn.f32 d32, a32, a32, b32", {ONE + 1, TOP32 + ONE + 2}, 0x28800000},
        {"early mad is fused", "mad.f32 d32, a32, a32, b32", {ONE + 1, TOP32 + ONE + 2}, 0x28800000},
        {"early div", "div.f32 d32, a32, b32", {ONE, TWO}, 0x3f000000},
        {"ftz keeps the sign", "mul.ftz.f32 d32, a32, b32", {TOP32 + 1, TWO}, TOP32},
        {"ftz comes before subnormal rounding", "mul.ftz.f32 d32, a32, b32", {LEAST_NORMAL, ONE - 1}, 0},
        {"sat clamps", "add.sat.f32 d32, a32, a32", {ONE}, ONE},
        {"sat drops a NaN", "add.sat.f32 d32, a32, a32", {SOME_NAN}, 0},
        {"f32 has one NaN", "add.f32 d32, a32, b32", {SOME_NAN, ONE}, THE_NAN},
        {"even from neg", "neg.f32 d32, a32", {SOME_NAN}, THE_NAN},
        {"invalid f64 operation", "div.rn.f64 d64, a64, a64", {0}, 0xfff8000000000000},
        {"f64 NaN is quieted", "mul.f64 d64, a64, b64", {0xfff0000000000123, 0}, 0xfff8000000000123},
        {"-0 is less than +0", "min.f32 d32, a32, b32", {0, TOP32}, TOP32},
        {"NaN gives way", "max.f32 d32, a32, b32", {ONE, SOME_NAN}, ONE},
        {"NaN wins on request", "max.NaN.f32 d32, a32, b32", {ONE, SOME_NAN}, THE_NAN},
        {"signs multiply", "max.xorsign.abs.f32 d32, a32, b32", {TOP32 + ONE, TWO}, TOP32 + TWO},
        {"sign from the first", "copysign.f32 d32, a32, b32", {TOP32, ONE}, TOP32 + ONE},
        {"zero is normal", "testp.normal.f32 p, a32", {0}, 1},
        {"halves in pairs", "add.f16x2 d32, a32, b32", {0x3c004000, 0x3c00c000}, 0x40000000},
        {"halves have one NaN", "mul.bf16 d16, a16, b16", {0x7f80, 0}, 0x7fff},
        {"a tiny addend breaks a tie", "fma.rn.bf16 d16, a16, b16, c16", {0x3f88, 0x3f88, 1}, 0x3f91},
        {"relu", "fma.rn.relu.f16 d16, a16, b16, c16", {0x3c00, 0xc000, 0x3c00}, 0},
    };
    check_examples(t, examples, ARRAY_LEN(examples));
}

static void test_approximate_corners(struct test *t)
{
    static const struct example examples[] = {
        {"huge divisor", "div.approx.f32 d32, a32, b32", {0x7f000000, 0x7f000000}, 0},
        {"infinity over a huge divisor", "div.approx.f32 d32, a32, b32", {INF, 0x7f000000}, THE_NAN},
        {"full range", "div.full.f32 d32, a32, b32", {0x7f000000, 0x7f000000}, ONE},
        {"flushed source", "rcp.approx.ftz.f32 d32, a32", {TOP32 + 0x400000}, TOP32 + INF},
        {"flushed result", "ex2.approx.ftz.f32 d32, a32", {0xc3020000}, 0},
        {"subnormal power", "ex2.approx.f32 d32, a32", {0xc3020000}, 0x00080000},
        {"power overflows", "ex2.approx.f32 d32, a32", {0x43000000}, INF},
        {"logarithm of one", "lg2.approx.f32 d32, a32", {ONE}, 0},
        {"logarithm of a negative", "lg2.approx.f32 d32, a32", {TOP32 + ONE}, THE_NAN},
        {"logarithm of a flushed source", "lg2.approx.ftz.f32 d32, a32", {TOP32 + 1}, TOP32 + INF},
        {"root of a negative", "rsqrt.approx.f32 d32, a32", {TOP32 + ONE}, THE_NAN},
        {"sine of a subnormal", "sin.approx.f32 d32, a32", {TOP32 + 1}, TOP32},
        {"tanh passes a subnormal", "tanh.approx.f32 d32, a32", {1}, 1},
        {"upper word only", "rcp.approx.ftz.f64 d64, a64", {0x3ff8000012345678}, 0x3fe5555500000000},
        {"NaN of the upper word", "rsqrt.approx.ftz.f64 d64, a64", {0xbff0000000000000}, 0x7fffffff00000000},
    };
    check_examples(t, examples, ARRAY_LEN(examples));
}

static void test_comparisons(struct test *t)
{
    static const struct example examples[] = {
        {"signed order", "setp.lt.s16 p, a16, b16", {0x8000, 1}, 1},
        {"unsigned order", "setp.lo.u16 p, a16, b16", {0x8000, 1}, 0},
        {"zeros are equal", "setp.eq.f32 p, a32, b32", {0, TOP32}, 1},
        {"ne is ordered", "setp.ne.f32 p, a32, b32", {SOME_NAN, ONE}, 0},
        {"neu is not", "setp.neu.f32 p, a32, b32", {SOME_NAN, ONE}, 1},
        {"second destination is the opposite", "setp.lt.f32 p|q, a32, b32", {SOME_NAN, ONE}, 2},
        {"first destination dropped", "setp.lt.s32 _|q, a32, b32", {2, 1}, 2},
        {"joined with its own destination", "setp.lt.xor.s32 p|q, a32, b32, p", {1, 2}, 1},
        {"a destination for each half", "setp.eq.f16x2 p|q, a32, b32", {0x3c003c00, 0x3c004000}, 2},
        {"true as a float", "set.gt.f32.s32 d32, a32, b32", {2, 1}, ONE},
        {"true as an integer", "set.gt.u32.f32 d32, a32, b32", {TWO, ONE}, ONES32},
        {"-0 selects the first", "slct.b32.f32 d32, a32, b32, c32", {1, 2, TOP32}, 1},
        {"NaN selects the second", "slct.b32.f32 d32, a32, b32, c32", {1, 2, THE_NAN}, 2},
    };
    check_examples(t, examples, ARRAY_LEN(examples));
}

static void test_conversions(struct test *t)
{
    static const struct example examples[] = {
        {"the source decides the extension", "cvt.u64.s32 d64, a32", {ONES32}, ONES64},
        {"a wide register is extended", "cvt.s8.u32 d32, a32", {0x180}, 0xffffff80},
        {"integers saturate on request", "cvt.sat.u8.s32 d16, a32", {-5}, 0},
        {"floats always saturate", "cvt.rzi.s32.f32 d32, a32", {INF}, 0x7fffffff},
        {"2.5 goes to even", "cvt.rni.s32.f32 d32, a32", {0x40200000}, 2},
        {"NaN from f32", "cvt.rzi.s32.f32 d32, a32", {SOME_NAN}, 0},
        {"NaN from f64", "cvt.rzi.u32.f64 d32, a64", {ONES64}, TOP32},
        {"NaN into 64 bits", "cvt.rzi.u64.f32 d64, a32", {SOME_NAN}, TOP64},
        {"integer toward zero", "cvt.rz.f32.u32 d32, a32", {ONES32}, 0x4f7fffff},
        {"whole numbers keep the sign", "cvt.rpi.f32.f32 d32, a32", {0xbf000000}, TOP32},
        {"half overflows", "cvt.rn.f16.f32 d16, a32", {0x477ff000}, 0x7c00},
        {"half stays finite", "cvt.rn.satfinite.f16.f32 d16, a32", {INF}, 0x7bff},
        {"first source goes high", "cvt.rn.bf16x2.f32 d32, a32, b32", {ONE, TWO}, 0x3f804000},
        {"tf32 tie goes away", "cvt.rna.tf32.f32 d32, a32", {ONE + 0x1000}, ONE + 0x2000},
        {"e4m3 has no infinity", "cvt.rn.satfinite.e4m3x2.f32 d16, a32, b32", {INF, THE_NAN}, 0x7e7f},
        {"packing shifts the rest up", "cvt.pack.sat.u8.s32.b32 d32, a32, b32, c32", {300, -1, 7}, 0x7ff00},
    };
    check_examples(t, examples, ARRAY_LEN(examples));
}

TEST_MAIN(TEST_CASE(test_integers), TEST_CASE(test_bits), TEST_CASE(test_floats),
          TEST_CASE(test_approximate_corners), TEST_CASE(test_comparisons), TEST_CASE(test_conversions))
