/* Single instructions against the table. ptxas accepts those that are resolved here and refuses the invalid.
 */
#include <string.h>

#include "frontend/row.h"
#include "tests/frontend/load.h"

static const char surroundings[] =
    HEADER ".global .u32 g[8]; .shared .u16 s[8]; .global .texref image;\n"
           ".func (.param .b32 result) twice(.param .b32 x) { ret; }\n"
           ".func (.reg .f32 sum) plus(.reg .f32 x, .reg .f32 y) { ret; }\n"
           ".entry k(.param .u64 a) {\n"
           ".reg .b32 r<4>; .reg .u32 u; .reg .f32 f; .reg .f64 fd; .reg .b64 d<2>; .reg .b16 h<2>;\n"
           ".reg .pred p, q; .reg .v2 .u32 v; .reg .b128 wide; .param .b32 in, out; .param .b64 big;\n"
           "shape: .callprototype (.param .b32 _) _ (.param .b32 _); either: .calltargets twice;\n";

static struct ptx_module *load_insn(struct test *t, const char *text, const struct ptx_function **kernel)
{
    struct ptx_module *module = load_text(t, text, ws_arena_printf(&t->arena, "%s%s;}", surroundings, text));
    *kernel = module ? ptx_find_function(module, "k") : NULL;
    return module;
}

static void check_described(struct test *t, const char *text, const char *want)
{
    const struct ptx_function *kernel;
    struct ptx_module *module = load_insn(t, text, &kernel);
    if (kernel)
        CHECK_EQ_TEXT(t, text, describe_insn(t, module, kernel, kernel->insns), want);
    ptx_module_free(module);
}

static void test_operands(struct test *t)
{
    static const struct {
        const char *text, *want;
    } cases[] = {
        {"@!p add.s32 r0, u, -1", "r0:s32 = u:s32 0xffffffff:s32 @!p:pred"},
        {"mad.wide.s32 d0, r1, WARP_SZ, d1", "d0:s64 = r1:s32 0x20:s32 d1:s64"},
        {"add.f32 f, 1.5, 0f3F800001", "f:f32 = 0x3fc00000:f32 0x3f800001:f32"},
        {"add.f32 f, 0d3FF0000000000000, -.5e1", "f:f32 = 0x3f800000:f32 0xc0a00000:f32"},
        {"mov.f64 fd, 0.1", "fd:f64 = 0x3fb999999999999a:f64"},
        {"mov.f64 fd, 0f3F876543", "fd:f64 = 0x3f876543:f64"}, /* As in the code that ptxas makes. */
        {"mov.pred p, 2", "p:pred = 0x1:pred"},
        {"and.pred p, !q, p", "p:pred = !q:pred p:pred"},
        {"add.f16x2 r0, r1, r2", "r0:f16x2 = r1:f16x2 r2:f16x2"},
        {"addc.cc.u32 r0, r1, 0", "r0:u32 CC.CF:pred = r1:u32 0x0:u32 CC.CF:pred"},
        {"setp.lo.and.u32 p|q, r0, r1, !p", "p:pred q:pred = r0:u32 r1:u32 !p:pred"},
        {"setp.eq.b32 _|q, r0, r1", "_ q:pred = r0:b32 r1:b32"},
        {"setp.eq.b32 p, r0, r1", "p:pred _ = r0:b32 r1:b32"},
        {"bar.red.or.pred p, 0, q", "p:pred = 0x0:u32 _ q:pred"},
        {"bar.red.or.pred p, 0, 64, q", "p:pred = 0x0:u32 0x40:u32 q:pred"},
        {"mov.u16 h0, %tid.y", "h0:u16 = %tid.y:u16"},
        {"mov.v4.u32 {r0, r1, r2, r3}, %ntid",
         "r0:u32 r1:u32 r2:u32 r3:u32 = %ntid.x:u32 %ntid.y:u32 %ntid.z:u32 0x0:u32"},
        {"mov.u32 v.y, v.r", "v.y:u32 = v.x:u32"},
        {"mov.b64 d0, {r0, 1}", "d0:b64 = r0:b32 0x1:b32"},
        {"mov.b64 d0, v", "d0:b64 = v.x:b32 v.y:b32"},
        {"mov.b32 {_, h1}, r0", "_ h1:b16 = r0:b32"},
        {"mov.b128 wide, {d0, d1}", "wide.lo:b64 wide.hi:b64 = d0:b64 d1:b64"},
        {"mov.u64 d0, g[2]", "d0:u64 = &g+8:u64"},
        {"mov.u32 r0, s+6", "r0:u32 = &s+6:u32"},
        {"mov.u64 d0, twice", "d0:u64 = &twice():u64"},
        {"cvta.shared.u64 d0, s", "d0:u64 = &s:u64"},
        {"ld.global.s8 d0, [ d1 + -4 ]", "d0:s8 = _ [d1-4:u64]"},
        {"ld.shared.v2.u32 v, [r0+8]", "v.x:u32 v.y:u32 = _ [r0+8:u32]"},
        {"ld.shared.u16 {h0}, s[3]", "h0:u16 = _ [&s+6:u64]"},
        {"ld.local.u32 r0, [16]", "r0:u32 = _ [0x10:u64]"},
        {"st.global.L2::cache_hint.u32 [g+4], 7, d0", "= 0x7:u32 d0:b64 [&g+4:u64]"},
        {"call.uni (out), twice, (in)", "&out:b32 = &in:b32 [&twice():u64]"},
        {"call (f), plus, (r0, 2.0)", "f:f32 = r0:f32 0x40000000:f32 [&plus():u64]"},
        {"call (out), d0, (in), shape", "&out:b32 = &in:b32 [d0:u64]"},
        {"call (out), d0, (5), either", "&out:b32 = 0x5:b32 [d0:u64]"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        check_described(t, cases[i].text, cases[i].want);
}

/* PTX ISA, "Integer Constant Expression Evaluation". */
static void test_constant_expressions(struct test *t)
{
    static const struct {
        const char *text;
        long long want;
    } cases[] = {
        {"010 + 0x1F + 0b11 + 7U", 49},
        {"1 + 2 * 3 << 1", 14},
        {"(1 + 2) * 3", 9},
        {"7 - 2 - 1", 4},
        {"-7 / 2", -3},
        {"-7 % 4", 1},
        {"-8 >> 1", -4},
        {"(.u64)-8 >> 60", 15},
        {"~0 >> 63", 1},
        {"1 << 65", 2}, /* This and the next are ptxas's values. */
        {"-256 >> 68", -16},
        {"(.s64)~0 >> 63", -1},
        {"-1 < 1", 1},
        {"-1 < 1U", 0},
        {"0xffffffffffffffff > 0", 1},
        {"2 <= 2 && 3 >= 4 || 1 != 1", 0},
        {"1 | 6 & 3 ^ 8", 11},
        {"!5 == 0", 1},
        {"0 ? 1 : 0 ? 2 : 3", 3},
        {"1.5 * 2.0 == 6.0 / 2.0", 1},
        {"(1 << 63) / -1", INT64_MIN},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        check_described(t, ws_arena_printf(&t->arena, "mov.u64 d0, %s", cases[i].text),
                        ws_arena_printf(&t->arena, "d0:u64 = 0x%llx:u64", cases[i].want));
}

static void test_suffixes(struct test *t)
{
    static const struct {
        const char *text;
        enum ptx_opcode opcode;
        enum ptx_type type, second_type;
        enum ptx_space space;
        unsigned vector;
        enum ptx_modifier modifier;
    } cases[] = {
        {"atom.add.release.gpu.u32 r0, [d0], 1", PTX_OP_ATOM_INTEGER, PTX_U32, PTX_NONE, PTX_GENERIC, 1,
         PTX_MOD_GPU},
        {"atom.global.gpu.acq_rel.cas.b32 r0, [d0], 1, 2", PTX_OP_ATOM_CAS, PTX_B32, PTX_NONE, PTX_GLOBAL, 1,
         PTX_MOD_ACQ_REL},
        {"ld.acquire.cta.shared::cta.v2.u32 v, [r0]", PTX_OP_LD_SCOPED, PTX_U32, PTX_NONE, PTX_SHARED, 2,
         PTX_MOD_CTA},
        {"cvt.rzi.s32.f64 r0, fd", PTX_OP_CVT_INTEGER_FLOAT, PTX_S32, PTX_F64, PTX_GENERIC, 1, PTX_MOD_RZI},
        {"mul .hi .u32 r0, r1, r2", PTX_OP_MUL, PTX_U32, PTX_NONE, PTX_GENERIC, 1, PTX_MOD_HI},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const struct ptx_function *kernel;
        const char *text = cases[i].text;
        struct ptx_module *module = load_insn(t, text, &kernel);
        if (!kernel)
            continue;
        const struct ptx_insn *insn = kernel->insns;
        CHECK_EQ(t, text, insn->opcode, cases[i].opcode);
        CHECK(t, text, insn->type == cases[i].type && insn->second_type == cases[i].second_type);
        CHECK(t, text, insn->space == cases[i].space && insn->vector == cases[i].vector);
        CHECK(t, text, ptx_has(insn, cases[i].modifier) && !ptx_has(insn, PTX_MOD_SYS));
        CHECK(t, text, insn->offset == strlen(surroundings) && insn->length == strlen(text));
        CHECK_EQ(t, text, insn->ptx_line, 9);
        ptx_module_free(module);
    }
}

/* In `marked`, a `^` stands before the token at fault. */
static void check_problem(struct test *t, const char *marked, enum ws_status status, const char *message)
{
    const struct ptx_function *kernel;
    int mark = (int)strcspn(marked, "^");
    struct ptx_module *module =
        load_insn(t, ws_arena_printf(&t->arena, "%.*s%s", mark, marked, marked + mark + 1), &kernel);
    const struct ptx_problem *problem = kernel ? kernel->insns->problem : NULL;
    if (CHECK(t, marked, problem != NULL) && problem) {
        struct ws_error error = {0};
        CHECK_EQ(t, marked, kernel->insns->opcode, PTX_OP_UNUSABLE);
        CHECK_EQ(t, marked, ptx_module_validate(module, &error), status == WS_INVALID_PTX ? status : WS_OK);
        CHECK_EQ(t, marked, ptx_problem_error(module, kernel, kernel->insns, &error), status);
        CHECK_EQ_TEXT(t, marked, error.message, message);
        CHECK_EQ(t, marked, error.column, mark + 1);
    }
    ptx_module_free(module);
}

static void test_invalid(struct test *t)
{
    static const struct {
        const char *marked, *message;
    } cases[] = {
        {"^ad.u32 r0, r1, r2", "`ad` is not a PTX instruction"},
        {"add^.global.u32 r0, r1, r2", "`add` does not take `.global`"},
        {"add.rn^.rn.f32 f, f, f", "`.rn` is given twice"},
        {"add.rz^.rn.f32 f, f, f", "`add.rz.rn.f32` may have only one of `.rn` or `.rz`"},
        {"add^.ftz.f64 fd, fd, fd", "`.ftz` does not go with the rest of `add.ftz.f64`"},
        {"^fma.f32 f, f, f, f", "`fma.f32` needs `.rn`, `.rz`, `.rm` or `.rp`"},
        {"shl^.u32 r0, r1, 1", "`shl` does not take type `.u32` here: expected `.b16`, `.b32` or `.b64`"},
        {"ret^.u32", "`ret` does not take type `.u32` here: expected no further type"},
        {"^popc r0, r1", "`popc` lacks a type: expected `.b32` or `.b64`"},
        {"^add.u32 r0, r1", "`add.u32` takes 3 operands, but has 2"},
        {"^bar.sync", "`bar.sync` takes at least 1 operand, but has 0"},
        {"add.u32 r0, ^r4, 1", "`r4` is not declared"},
        {"add.u32 r0, ^f, 1", "`f` has type `.f32`, but this operand needs `.u32`"},
        {"add.u32 ^d0, r0, 1", "`d0` has type `.b64`, but this operand needs `.u32`"},
        {"ld.f32 ^fd, [d0]", "`fd` has type `.f64`, but this operand needs `.f32`"},
        {"@^r0 ret", "`r0` has type `.b32`, but this operand needs `.pred`"},
        {"add.f32 f, f, ^1", "`1` is not a constant of type `.f32`"},
        {"add.u32 ^1, r0, r0", "expected a register, but found `1`"},
        {"add.u64 d0, ^g, 1", "expected a register, but found `g`"},
        {"add.u32 r0, ^!r1, 1", "only a predicate that is read can be negated"},
        {"add.u32 r0, ^%tid.x, 1", "`%tid.x` must first be read into a register with `mov`"},
        {"mov.u32 ^%laneid, 1", "`%laneid` is read-only"},
        {"mov.u32 r0, ^v", "`v` is a vector: expected one element, such as `v.x`"},
        {"mov.u32 r0, u.^x", "`u` has no element `.x`"},
        {"mov.b64 d0, {r0, ^h0}", "`h0` has type `.b16`, but this operand needs `.b32`"},
        {"mov.b64 d0, ^{r0, r1, r2}", "expected two or four parts of a `.b64`, but found `{r0, r1, r2}`"},
        {"ld.v4.u32 ^v, [d0]", "expected a vector of 4 elements, but found `v`"},
        {"ld.u32 r0, ^d0", "expected an address such as `[base+4]`, but found `d0`"},
        {"ld.u32 r0, [^f]", "`f` cannot hold an address: expected an integer register"},
        {"ld.global.u32 r0, [^s]", "`s` is in `.shared` space, but the instruction says `.global`"},
        {"st.param.u64 [^a], d0", "`a` is a kernel's parameter, and so read-only"},
        {"lop3.b32 r0, r1, r2, r3, ^r0", "expected an integer constant, but found `r0`"},
        {"vadd.s32.s32.s32 r0, r1.^b4, r2", "expected a selector such as `.b3` or `.h1`, but found `.b4`"},
        {"vadd2.s32.s32.s32 r0, r1.^h1, r2, r3", "expected a selector such as `.h32`, but found `.h1`"},
        {"vadd4.s32.s32.s32 r0.^b01, r1, r2, r3", "expected a selector such as `.b310`, but found `.b01`"},
        {"vadd.s32.s32.s32.add r0.^h0, r1, r2, r3", "this operand cannot have a selector"},
        {"vadd.s32.s32.s32 r0, ^-r1, r2", "only the sources of `vmad` can be negated"},
        {"^vmad.s32.s32.s32 r0, -r1, r2, -r3", "`vmad` can negate its product or its addend, not both"},
        {"^vadd4.s32.s32.s32 r0, r1, r2", "`vadd4.s32.s32.s32` takes 4 operands, but has 3"},
        {"bra ^L; { L: ret; }", "there is no label `L` in scope"},
        {"call (out), twice, ^(in, in)", "the function has 1 parameter, but the call gives 2"},
        {"call (out), twice, (^big)", "`big` has 8 bytes, but the function has 4 there"},
        {"call (out), ^d0, (in)", "a call through a register needs a `.callprototype` at its end"},
        {"call ^k, (big)", "`k` is a kernel, which cannot be called"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        check_problem(t, cases[i].marked, WS_INVALID_PTX, cases[i].message);
}

static void test_unbuilt_instructions(struct test *t)
{
    static const char *const cases[] = {
        "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f16.e2m1.e2m1.f16 r0, r0, r0, r0",
        "cp.async.bulk.tensor.3d.global.shared::cta.im2col_no_offs.bulk_group [d0, {r1, r2, r3}], [r0]",
        "multimem.st.b32 [d0], r0",
        "st.async.release.gpu.global.u32 [d0], r0",
        "add.rn.f32x2 d0, d0, d1",
        "cvt.rn.f16x2.e2m3x2 r0, h0",
        "cvt.rn.satfinite.tf32.f32 r0, r1",
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        check_problem(t, ws_arena_printf(&t->arena, "^%s", cases[i]), WS_UNSUPPORTED,
                      ws_arena_printf(&t->arena, "the instruction `%.*s` is not supported yet",
                                      (int)strcspn(cases[i], " "), cases[i]));
}

static void test_unbuilt_operands(struct test *t)
{
    static const struct {
        const char *marked, *message;
    } cases[] = {
        {"mov.u32 r0, ^%envreg3", "the special register `%envreg3` is not supported yet"},
        {"^max.f32 f, f, f, f", "the instruction `max.f32` is not supported yet with 4 operands"},
        {"add.u32 ^r0+1, r1, 1", "arithmetic on this operand is not supported"},
        {"ld.global.u32 r0, ^g[r1]", "an array index that is not constant is not supported"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        check_problem(t, cases[i].marked, WS_UNSUPPORTED, cases[i].message);
}

static void test_used_bytes_cover_one_instruction(struct test *t)
{
    const struct ptx_function *kernel;
    struct ptx_module *module =
        load_insn(t, ".pragma \"used_bytes_mask 61695\"; ld.u32 r0, [d0]; ld.u32 r0, [d0]", &kernel);
    if (!kernel)
        return;
    CHECK_EQ_HEX(t, "first", kernel->insns[0].used_bytes, 0xf0ff);
    CHECK_EQ_HEX(t, "second", kernel->insns[1].used_bytes, UINT32_MAX);
    CHECK_EQ(t, "only the registers that are named", kernel->register_count, 2);
    ptx_module_free(module);
}

static void test_inner_scopes_hide_names(struct test *t)
{
    const struct ptx_function *kernel;
    struct ptx_module *module = load_insn(
        t, "add.u32 r0, r1, r2; { .reg .b32 r<1>, r1; add.u32 r0, r1, r2; } add.u32 r0, r1, r2", &kernel);
    if (!kernel)
        return;
    const struct ptx_insn *before = &kernel->insns[0], *inner = before + 1, *after = before + 2;
    CHECK(t, "by a range", inner->dst[0].index != before->dst[0].index);
    CHECK(t, "by a name", inner->src[0].index != before->src[0].index);
    CHECK_EQ(t, "beyond the inner range", inner->src[1].index, before->src[1].index);
    CHECK(t, "afterwards",
          after->dst[0].index == before->dst[0].index && after->src[0].index == before->src[0].index);
    ptx_module_free(module);
}

static void test_every_row_compiles(struct test *t)
{
    for (enum ptx_opcode opcode = PTX_OP_UNUSABLE + 1; opcode < PTX_OPCODE_COUNT; opcode++) {
        struct ptx_row row;
        const struct ptx_row_text *text = &ptx_row_texts[opcode];
        CHECK(t,
              ws_arena_printf(&t->arena, "%s \"%s\" \"%s\" \"%s\"", text->mnemonic, text->modifiers,
                              text->types, text->operands),
              ptx_row_compile(opcode, &row));
    }
}

TEST_MAIN(TEST_CASE(test_operands), TEST_CASE(test_constant_expressions), TEST_CASE(test_suffixes),
          TEST_CASE(test_invalid), TEST_CASE(test_unbuilt_instructions), TEST_CASE(test_unbuilt_operands),
          TEST_CASE(test_used_bytes_cover_one_instruction), TEST_CASE(test_inner_scopes_hide_names),
          TEST_CASE(test_every_row_compiles))
