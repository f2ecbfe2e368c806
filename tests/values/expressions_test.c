/* Expressions over plain PTX. Where the answer is C's, the host's compiler gives it. */
#include "base/random.h"
#include "tests/values/halt.h"

enum { WHOLE_WARP = 17, SPLIT_WARP = 22 };

static const char kernel[] = RIG_HEADER
    ".global .align 4 .b8 _ZN3app5tableE[16] = {1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 255, 255, 255, 255};\n"
    ".const .f32 scale = 0f3FC00000; .const .u32 ulong = 8;\n"
    ".extern .shared .align 4 .b8 spill[];\n"
    ".entry k(.param .u64 out, .param .u32 n) {\n"
    "  .shared .align 4 .b8 _ZZ1kE5cells[512]; .reg .b32 %r<9>; .reg .b64 %rd<4>; .reg .pred %p;\n"
    "  mov.u32 %r1, %tid.x;\n"
    "  mov.u32 %r2, _ZZ1kE5cells;\n"
    "  mad.lo.s32 %r3, %r1, 4, %r2;\n"
    "  cvt.rn.f32.s32 %r4, %r1;\n"
    "  st.shared.b32 [%r3], %r4;\n"
    "  st.shared.u16 [spill], 7;\n"
    "  ld.param.u64 %rd1, [out];\n"
    "  ld.global.f64 %rd2, [%rd1];\n"
    "  ld.global.u32 %r5, [_ZN3app5tableE];\n"
    "  ld.shared.u32 %r6, [%r3+64];\n"
    "  setp.ge.u32 %p, %r1, 24;\n" /* WHOLE_WARP */
    "  @%p exit;\n"
    "  and.b32 %r7, %r1, 1;\n"
    "  setp.eq.u32 %p, %r7, 0;\n"
    "  @%p bra done;\n"
    "  st.global.f64 [%rd1], %rd2;\n" /* SPLIT_WARP */
    "done:\n"
    "  st.shared.u16 [spill], 8;\n"
    "  ret;\n"
    "}\n";

static bool halt_in_kernel(struct halt *halt, struct test *t, uint32_t line)
{
    if (!halt_open(halt, t, kernel))
        return false;
    struct ws_allocation *out = ws_device_allocate(
        halt->rig.device, &(struct ws_memory_request){.kind = WS_MEMORY_MANAGED, .size = 4 * sizeof(double)});
    memcpy(out->bytes, (double[]){0.1, -2, 1e100, 4}, out->size);
    rig_queue(&halt->rig,
              (struct rig_launch){.blocks = 2, .shared_bytes = 6, .arguments = {out->address, 40}});
    return halt_at(halt, line);
}

static void check_at(struct test *t, uint32_t line, const struct exchange *exchanges, size_t count)
{
    struct halt halt;
    if (halt_in_kernel(&halt, t, line))
        check_exchanges(&halt, exchanges, count);
    halt_close(&halt);
}

#define CHECK_AT(t, line, exchanges) check_at(t, line, exchanges, ARRAY_LEN(exchanges))

#define TYPE_OF(expression)                    \
    _Generic((expression), int                 \
             : "int", unsigned                 \
             : "unsigned int", long            \
             : "long", unsigned long           \
             : "unsigned long", long long      \
             : "long long", unsigned long long \
             : "unsigned long long", float     \
             : "float", double                 \
             : "double", short                 \
             : "short", unsigned char          \
             : "unsigned char")

#define AS_IN_C(expression)                                         \
    {                                                               \
#expression, TYPE_OF(expression), (long double)(expression) \
    }

#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"

static void test_arithmetic_is_that_of_c(struct test *t)
{
    static const struct {
        const char *text, *type;
        long double value;
    } cases[] = {
        // NOLINTBEGIN(bugprone-integer-division): dividing integers is what is tested.
        AS_IN_C(1 + 2 * 3 - 4 / 3),
        AS_IN_C(100 - 10 - 1),
        AS_IN_C(1 << 2 + 1),
        AS_IN_C(1 | 6 ^ 3 & 2),
        AS_IN_C(6 & 3 == 3),
        AS_IN_C(+(1 < 2 == 3 > 2)),
        AS_IN_C(+(1 || 0 && 0)),
        AS_IN_C(0   ? 1
                : 0 ? 2
                    : 3),
        AS_IN_C(1 ? -1 : 2u),
        AS_IN_C(1 ? 1 : 2.5),
        AS_IN_C(-7 / 2 * 10 + -7 % 2),
        AS_IN_C(-8 >> 1),
        AS_IN_C(-8u >> 1),
        AS_IN_C(1 << 3L),
        AS_IN_C(+(-1 < 1u)),
        AS_IN_C(+(-1L < 1u)),
        AS_IN_C(~0u + 1),
        AS_IN_C(~0ul / 3),
        AS_IN_C(2147483648),
        AS_IN_C(0x80000000),
        AS_IN_C(0xffffffffffffffff),
        AS_IN_C(017 + 1ULL),
        AS_IN_C(1LL + 1L),
        AS_IN_C(1L + 1LL),
        AS_IN_C(1UL + 1LL),
        AS_IN_C('a' + '\n' + '\x10' + '\0'),
        AS_IN_C((unsigned char)300),
        AS_IN_C((unsigned char)200 + (unsigned char)100),
        AS_IN_C((short)40000),
        AS_IN_C(-(unsigned short)1),
        AS_IN_C((long unsigned int)-1),
        AS_IN_C((int)-2.9),
        AS_IN_C((size_t)-1 >> 60),
        AS_IN_C((uint32_t)1e9),
        AS_IN_C((size_t).5e1),
        AS_IN_C(1 / 3.0),
        AS_IN_C(1 / 3.0f),
        AS_IN_C(16777216.f + 1),
        AS_IN_C((float)0.1 + .2),
        AS_IN_C((float)9007199791611905),
        AS_IN_C(0x1p-3 - 1e-2),
        AS_IN_C(+!(1 / 2.) + !-0.0), /* NOLINT(clang-diagnostic-literal-conversion) */
        AS_IN_C(sizeof(int) + sizeof 1L + sizeof(char *)),
        AS_IN_C(sizeof(short[3][5]) + sizeof(int(*)[7]) + sizeof(int *[7])),
        AS_IN_C(sizeof(uint32_t) + 1),
        AS_IN_C(sizeof(size_t) * 2 - sizeof(int8_t) - 1),
        // NOLINTEND(bugprone-integer-division)
    };
    struct halt halt;
    bool is_halted = halt_in_kernel(&halt, t, WHOLE_WARP);
    for (size_t i = 0; is_halted && i < ARRAY_LEN(cases); i++) {
        const char *text = halt_ask(&halt, ws_arena_printf(&t->arena, "p %s", cases[i].text));
        bool is_float = strcmp(cases[i].type, "float") == 0, is_double = strcmp(cases[i].type, "double") == 0;
        long double got = is_float    ? strtof(text, NULL)
                          : is_double ? strtod(text, NULL)
                                      : strtold(text, NULL);
        if (got != cases[i].value || ws_starts_with(text, "error"))
            test_fail(t, __FILE__, __LINE__, "%s is %s, not %.20Lg", cases[i].text, text, cases[i].value);
        CHECK_EQ_TEXT(t, cases[i].text,
                      halt_ask(&halt, ws_arena_printf(&t->arena, "whatis %s", cases[i].text)), cases[i].type);
    }
    halt_close(&halt);
}

static void test_names_and_guessed_types(struct test *t)
{
    static const struct exchange exchanges[] = {
        {"p %r1", "[lanes 0-31: 0, 1, ..., 31]"},
        {"p $r4 / 2", "[lanes 0-31: 0, 0.5, ..., 15.5]"},
        {"p 7 % %r5", "0"},
        {"p %rd1", "0x?"},
        {"p %rd2", "0.1"},
        {"p threadIdx", "{x = [lanes 0-31: 0, 1, ..., 31], y = 0, z = 0}"},
        {"p blockDim.x * gridDim.x + blockIdx.x + warpSize", "96"},
        {"p %nctaid.x + $ntid.x", "34"},
        {"p/x %lanemask_lt >> 29", "[lanes 0-29: 0x0; lanes 30-31: 0x1, 0x3]"},
        {"p cells[3]", "3"},
        {"p k::cells[30] + 0.5", "30.5"},
        {"p cells[31 - threadIdx.x]", "[lanes 0-31: 31, 30, ..., 0]"},
        {"p cells[30]@4", "{30, 31, <undefined>, <undefined>}"},
        {"p *(cells + 31)@97", "{31, <undefined> <repeats 96 times>}"},
        {"whatis cells", "float [128] (from the accesses to it; `-G` gives the declared type)"},
        {"p/x ((int *)cells)[1]", "0x3f800000"},
        {"p/x (int &)cells[1]", "0x3f800000"},
        {"p ((float (*)[8])cells)[1][2]", "10"},
        {"p ((float4 *)cells)[1]", "{x = 4, y = 5, z = 6, w = 7}"},
        {"p (bf16[2])cells[3]", "{0, 3}"},
        {"p (half)0.1 == (half)0.09999", "true"},
        {"p &cells[2]", "(float *) 0x? <cells+8>"},
        {"p &cells[9] - cells", "9"},
        {"p *(@shared float *)%r3", "[lanes 0-31: 0, 1, ..., 31]"},
        {"p table", "{1, 2, 3, -1}"},
        {"p app::table[1] + _ZN3app5tableE[2]", "5"},
        {"p scale", "1.5"},
        {"p ulong - 1 + sizeof(ulong)", "11"},
        {"p (ulong) - 1", "error at 1: `ulong` is both a variable and a type here"},
        {"p spill", "{7, <undefined>, <undefined>}"},
        {"p *out@4", "{0.1, -2, 1e+100, 4}"},
        {"p param1 + n", "80"},
        {"list shared", "spill cells"},
        {"list globals", "table scale ulong"},
        {"list registers", "%p %r1 %r2 %r3 %r4 %r5 %r6 %r7 %rd1 %rd2"},
        {"tab 1 + blo", "1 + blockIdx | 1 + blockDim"},
        {"tab $rd", "$rd1 | $rd2"},
        {"tab (threadIdx.", "(threadIdx.x | (threadIdx.y | (threadIdx.z"},
        {"at cells", "512 bytes, [127] = 1e-45"},
        {"at %r1", "4 bytes of a register,  = 1"},
        {"at cells[0] + 1", "error at 0: this value is only computed, and is not kept anywhere"},
    };
    CHECK_AT(t, WHOLE_WARP, exchanges);
}

static void test_lanes_are_brief(struct test *t)
{
    static const struct exchange whole[] = {
        {"p %r1 / 16", "[lanes 0-15: 0; lanes 16-31: 1]"},
        {"p %r1 % 2 == 0", "[lanes 0, 2, ..., 30: true; lanes 1, 3, ..., 31: false]"},
        {"p %r1 < 3 ? %r1 * %r1 : 9", "[lanes 0-2: 0, 1, 4; lanes 3-31: 9]"},
        {"p %r1 % 16 * -2", "[lanes 0-15: 0, -2, ..., -30; lanes 16-31: 0, -2, ..., -30]"},
        {"p (%r6 >> 19) - 2080", "[lanes 0-15: 16, 17, ..., 31; lanes 16-31: <undefined>]"},
        {"p table[%r1]", "[lanes 0-3: 1, 2, 3, -1; lanes 4-31: <unreadable>]"},
        {"p 1 / (%r1 / 31)", "[lanes 0-30: <division by zero>; lane 31: 1]"},
        {"p %r1 < 4 && table[%r1] > 1", "[lanes 0, 3-31: false; lanes 1-2: true]"},
        {"if %r1 > 3 || table[%r1] == 2", "fffffff2"},
        {"if %r6 != 0x41800000", "0000fffe"},
        {"if cells", "ffffffff"},
    };
    static const struct exchange split[] = {
        {"p %r1", "[lanes 1, 3, ..., 23: 1, 3, ..., 23] (lanes 0, 2, ..., 22 inactive; lanes 24-31 exited)"},
        {"p %r7", "1 (lanes 0, 2, ..., 22 inactive; lanes 24-31 exited)"},
        {"p cells[2] + blockDim.x", "34"},
        {"if 1", "00aaaaaa"},
    };
    CHECK_AT(t, WHOLE_WARP, whole);
    CHECK_AT(t, SPLIT_WARP, split);
}

static void test_formats(struct test *t)
{
    static const struct exchange exchanges[] = {
        {"p/x -2", "0xfffffffe"},
        {"p/z (short)5", "0x0005"},
        {"p/d 0xffffffff", "-1"},
        {"p/u -1", "4294967295"},
        {"p/o 8", "010"},
        {"p/t 10", "1010"},
        {"p/c 10", "10 '\\n'"},
        {"p/f 0x3fc00000", "1.5"},
        {"p/x table", "{0x1, 0x2, 0x3, 0xffffffff}"},
        {"p/a (long)&table[1]", "0x? <table+4>"},
        {"p 'a'", "97 'a'"},
        {"p 1 / 0.0", "inf"},
        {"x/6 &cells[1]", "0x? <cells+4>:\t1\t2\t3\t4\n0x? <cells+20>:\t5\t6\n"},
        {"x/2x", "0x? <cells+28>:\t0x40e00000\t0x41000000\n"},
        {"x/3db table + 2", "0x? <table+8>:\t3\t0\t0\n"},
        {"x/g table", "0x? <table>:\t0x0000000200000001\n"},
        {"x/s table", "0x? <table>:\t\"\\001\"\n"},
        {"x/2 &table[3]", "0x? <table+12>:\t-1\nerror at 0: there is no memory to read at 0x?"},
        {"p/i 1", "error at 0: there is no format `i`"},
    };
    CHECK_AT(t, WHOLE_WARP, exchanges);
}

static void test_assignment_and_history(struct test *t)
{
    static const struct exchange exchanges[] = {
        {"p $", "error at 0: the history has no `$`: it holds 0 values"},
        {"p table", "{1, 2, 3, -1}"},
        {"p table[0] = table[1] += 5.9", "7"},
        {"p table", "{7, 7, 3, -1}"},
        {"p $1", "{1, 2, 3, -1}"},
        {"p $[0] * 100 + $$[0] * 10 + $$2", "177"},
        {"p $1[0] = 0", "error at 6: only a variable, a register or memory can be assigned to"},
        {"p %r5 = %r1 * 2", "[lanes 0-31: 0, 2, ..., 62]"},
        {"p %r5 >>= 1", "[lanes 0-31: 0, 1, ..., 31]"},
        {"p %p = %r1 == 3", "[lanes 0-2, 4-31: false; lane 3: true]"},
        {"p cells[%r1 + 64] = -%r1", "[lanes 0-31: 0, -1, ..., -31]"},
        {"p cells[64] + 1", "1"},
        {"p cells[100] = %r1 + 8", "8"},
        {"p $mine = %r1 + 1", "[lanes 0-31: 1, 2, ..., 32]"},
        {"p $mine *= 2", "[lanes 0-31: 2, 4, ..., 64]"},
        {"p table[%r1] = 0", "error at 11: there is no memory to read at 0x?"},
        {"p table[0]", "7"},
        {"p %r5 = %r6", "error at 4: the value is undefined"},
        {"p n = 1",
         "error at 2: a kernel's parameter cannot be changed, since the code works on copies of it"},
        {"if %r5 = 1", "error at 4: an assignment is not allowed here; `==` compares"},
    };
    CHECK_AT(t, WHOLE_WARP, exchanges);
}

static void test_mistakes_are_located(struct test *t)
{
    static const struct exchange exchanges[] = {
        {"p ", "error at 0: expected a value, but the expression ends"},
        {"p (1 + 2", "error at 6: expected `)`, but the expression ends"},
        {"p 1 two", "error at 2: expected an operator, but found `two`"},
        {"p 1 + tile", "error at 4: there is no variable `tile` here"},
        {"p %r99", "error at 0: there is no register `%r99` here"},
        {"p %clock", "error at 0: `%clock` has a value only when an instruction reads it"},
        {"p 12abc", "error at 0: this is not a number"},
        {"p 99999999999999999999", "error at 0: this number needs more than 64 bits"},
        {"p 'ab'", "error at 0: expected one character between the quotes"},
        {"p %r1++", "error at 3: `++` is not supported; assign with `+= 1`"},
        {"p sqrt(2)", "error at 4: functions cannot be called"},
        {"p (Item *)out", "error at 1: there is no type `Item`"},
        {"p 1.5 % 2", "error at 4: `%` cannot take values of types `double` and `int`"},
        {"p threadIdx + 1", "error at 10: `+` needs a number or a pointer, but this is of type `uint3`"},
        {"p threadIdx.w", "error at 10: `uint3` has no member `w`"},
        {"p cells[1][2]", "error at 8: a value of type `float` cannot be indexed"},
        {"p &%r1", "error at 0: this is kept in a register, so it has no address"},
        {"p *(int *)8", "error at 0: there is no memory to read at 0x8"},
        {"p 1 / 0", "error at 0: division by zero"},
        {"p cells[0]@-1", "error at 8: what follows `@` must be a positive count that memory could hold"},
        {"p (-9223372036854775807 - 1) / -1", "-9223372036854775808"},
    };
    CHECK_AT(t, WHOLE_WARP, exchanges);
}

static void test_nesting_is_limited(struct test *t)
{
    static const char *const units[] = {"(", "-~", "1+", "1?1:", "cells[", "(int)", "sizeof ", "%r5=", "*&"};
    struct halt halt;
    bool is_halted = halt_in_kernel(&halt, t, WHOLE_WARP);
    for (size_t i = 0; is_halted && i < ARRAY_LEN(units); i++) {
        struct ws_text text = {0};
        for (unsigned count = 0; count < 100000; count++)
            ws_text_printf(&text, "%s%s", count ? "" : "p ", units[i]);
        CHECK_CONTAINS(t, units[i], halt_ask(&halt, text.chars), "nested more than 100 deep");
        ws_text_free(&text);
    }
    halt_close(&halt);
}

/* The sanitizers are the judge. */
static void test_any_text_is_survived(struct test *t)
{
    static const char *const commands[] = {"p ",     "p/x ", "p/s ", "x/3 ", "x/s ",
                                           "ptype ", "if ",  "at ",  "tab "};
    static const char *const operands[] = {
        "cells", "table", "out",   "%r1", "%r6", "%rd1", "%p",    "threadIdx",         "0",
        "-1",    "1e300", "'\\0'", "$",   "$$",  "$a",   "spill", "0x7fffffffffffffff"};
    static const char *const prefixes[] = {"",
                                           "",
                                           "",
                                           "",
                                           "*",
                                           "&",
                                           "-",
                                           "!",
                                           "sizeof ",
                                           "(",
                                           "(char *)",
                                           "(float4 *)",
                                           "(void)",
                                           "(char[99999999999])",
                                           "(int[])",
                                           "(long &)",
                                           "(@local int *)",
                                           "(half)",
                                           "(void *)",
                                           "(int (*)[4611686018427387904])"};
    static const char *const joins[] = {"+", "-", "*",  "/",  "%", "<<", ">>",  "@", "<",   "&&",
                                        "=", "[", "]+", ")+", "?", ":",  ".x+", "'", "\xff"};
    struct ws_random random = {1};
    struct halt halt;
    unsigned answers = 0;
#define PICK(words) words[ws_random_below(&random, ARRAY_LEN(words))]
    for (unsigned round = halt_in_kernel(&halt, t, SPLIT_WARP) ? 4000 : 0; round; round--) {
        struct ws_text text = {0};
        ws_text_printf(&text, "%s", PICK(commands));
        for (unsigned term = ws_random_below(&random, 3) + 1; term--;) {
            ws_text_printf(&text, "%s", PICK(prefixes));
            ws_text_printf(&text, "%s", PICK(operands));
            ws_text_printf(&text, "%s", term ? PICK(joins) : "");
        }
        answers += !strstr(halt_ask(&halt, text.chars), "error at");
        ws_text_free(&text);
    }
    CHECK(t, "many have a value", answers > 800);
    halt_close(&halt);
}

TEST_MAIN(TEST_CASE(test_arithmetic_is_that_of_c), TEST_CASE(test_names_and_guessed_types),
          TEST_CASE(test_lanes_are_brief), TEST_CASE(test_formats), TEST_CASE(test_assignment_and_history),
          TEST_CASE(test_mistakes_are_located), TEST_CASE(test_nesting_is_limited),
          TEST_CASE(test_any_text_is_survived))
