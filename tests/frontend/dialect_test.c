/* What nvcc, clang, Triton, early compilers and people write. Each case loads, with every instruction usable.
 */
#include "tests/frontend/load.h"

#define REGISTERS \
    ".reg .pred %p<3>; .reg .b16 %rs<3>; .reg .b32 %r<5>; .reg .b64 %rd<3>; .reg .f32 %f; .reg .f64 %fd;\n"
#define AFTER(declarations, body) HEADER declarations "\n.visible .entry k() {\n" REGISTERS body "\n}\n"
#define KERNEL(body) AFTER("", body)

struct dialect_case {
    const char *name, *text;
};

static void check_usable(struct test *t, const struct dialect_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct ptx_module *module = load_text(t, cases[i].name, cases[i].text);
        const struct ptx_function *kernel = module ? ptx_find_function(module, "k") : NULL;
        CHECK(t, cases[i].name, kernel && kernel->insn_count > 0);
        for (uint32_t f = 0; kernel && f < module->function_count; f++) {
            const struct ptx_function *function = &module->functions[f];
            for (uint32_t at = 0; at < function->insn_count; at++) {
                const struct ptx_problem *problem = function->insns[at].problem;
                CHECK_EQ_TEXT(t, cases[i].name, problem ? problem->message : "", "");
            }
        }
        ptx_module_free(module);
    }
}

static void test_directives(struct test *t)
{
    static const struct dialect_case cases[] = {
        {"inlined position, with its file last",
         KERNEL(
             ".loc 1 9 1\n.loc 1 3 5, function_name $L__name, inlined_at 1 9 1\nret;") ".file 1 \"a.cu\"\n"
                                                                                       ".section .debug_str { $L__name: .b8 102,0 }"},
        {"line 0", KERNEL(".loc 1 0 0\nret;") ".file 1 \"a.cu\""},
        {"debug target",
         ".version 7.0\n.target sm_80, debug\n.address_size 64\n.entry k() { $L0: ret; }\n"
         ".section .debug_abbrev { .b8 0 } .section .debug_info { .b32 .debug_abbrev .b64 $L0 }"},
        {"early target, with no address size",
         ".version 1.4\n.target sm_10, map_f64_to_f32\n.entry k { exit; }"},
        {"newer version", ".version 9.2\n.target sm_90\n.address_size 64\n.entry k() { ret; }"},
        {"pragmas", AFTER(".pragma \"nounroll\";", "$L: .pragma \"nounroll\"; @%p1 bra $L;")},
        {"launch bounds", HEADER ".entry k() .maxntid 128, 1, 1 .minnctapersm 2 { ret; }"},
        {"required block", HEADER ".entry k() .reqntid 128 { ret; }"},
        {"cluster", HEADER ".entry k() .explicitcluster .reqnctapercluster 2, 1, 1 { ret; }"},
    };
    check_usable(t, cases, ARRAY_LEN(cases));
}

static void test_registers(struct test *t)
{
    static const struct dialect_case cases[] = {
        {"nested scope", KERNEL("{ .reg .b32 %t; mov.b32 %t, 1; { .reg .b64 %t; mov.b64 %t, 1; } }")},
        {"no percent sign", KERNEL(".reg .u32 sum; add.u32 sum, sum, 1;")},
        {"no space, and a list", KERNEL(".reg.b16 low, high; mov.b16 low, high;")},
        {"vectors",
         KERNEL(".reg .v2 .u32 two; .reg .v4 .f32 four; ld.v4.f32 four, [%rd1]; mov.u32 two.y, two.x;")},
        {"16-bit thread index", KERNEL("mov.u16 %rs1, %tid.x; cvt.u32.u16 %r1, %ctaid.y;")},
        {"special registers",
         KERNEL("mov.u32 %r1, %envreg1; mov.u32 %r1, %envreg2; mov.u64 %rd1, %globaltimer;\n"
                "mov.u32 %r1, %reserved_smem_offset_1; mov.u32 %r1, %lanemask_le;\n"
                "mov.u32 %r1, %cluster_ctarank; mov.u32 %r1, %clusterid.x;\n"
                "mov.u32 %r1, %smid; mov.u32 %r1, %clock; mov.u64 %rd1, %clock64;")},
    };
    check_usable(t, cases, ARRAY_LEN(cases));
}

static void test_operands(struct test *t)
{
    static const struct dialect_case cases[] = {
        {"two destinations", KERNEL("shfl.sync.down.b32 %r1|%p1, %r2, 1, 31, -1;")},
        {"sink", KERNEL("mov.b64 {%r1, _}, %rd1; elect.sync _|%p1, 0xffffffff;")},
        {"negations", KERNEL("@!%p1 vote.sync.any.pred %p2, !%p1, -1;")},
        {"pack and unpack", KERNEL("mov.b64 %rd1, {%r1, %r2}; mov.b32 {%rs1, %rs2}, %r1;")},
        {"one element",
         KERNEL("ld.global.b32 { %r1 }, [ %rd1 + 0 ]; st.global.b32 [%rd1], {%r1}; mov.b32 %r1, {%r2};")},
        {"negative offset", KERNEL("ld.global.u32 %r1, [%rd1+-4];")},
        {"offset from a variable", AFTER(".const .u32 table[4];", "ld.const.u32 %r1, [table+8];")},
        {"floats", KERNEL("mov.f32 %f, 0f3F800000; mov.f64 %fd, 0d3FF0000000000000; mul.f32 %f, %f, 0.5;")},
        {"integers", KERNEL("add.u32 %r1, %r2, 4294967295U; mov.u32 %r1, WARP_SZ;")},
        {"double colons",
         KERNEL("ld.shared::cta.u32 %r1, [%r2]; ld.global.L1::evict_last.L2::128B.u32 %r1, [%rd1];")},
        {"generic addresses", KERNEL("ld.u32 %r1, [%rd1]; st.u32 [%rd1], %r1; atom.add.u32 %r1, [%rd1], 1;")},
        {"modifiers in any order", KERNEL("atom.add.release.gpu.u32 %r1, [%rd1], 1;\n"
                                          "atom.global.acq_rel.gpu.cas.b32 %r1, [%rd1], 0, 1;\n"
                                          "atom.global.gpu.acq_rel.add.u32 %r1, [%rd1], 1;")},
        {"before .sync",
         ".version 6.0\n.target sm_60\n.address_size 64\n.entry k() {\n" REGISTERS
         "shfl.bfly.b32 %r1|%p1, %r2, 1, 31; vote.all.pred %p1, %p2; vote.ballot.b32 %r1, %p1; }"},
        {"a label in each of two scopes", KERNEL("{ WAIT: @%p1 bra WAIT; } { WAIT: @%p1 bra.uni WAIT; }")},
    };
    check_usable(t, cases, ARRAY_LEN(cases));
}

static void test_functions(struct test *t)
{
    static const struct dialect_case cases[] = {
        {"call with a block of parameters, before the definition",
         AFTER(
             ".func (.param .b32 r) f(.param .align 8 .b8 s[16]);",
             "{ .param .align 8 .b8 param0[16]; st.param.b64 [param0+8], %rd1; .param .b32 retval0;\n"
             "call.uni (retval0),\nf,\n(\nparam0\n);\nld.param.b32 %r1, [retval0+0]; }") ".func (.param .b32 r) f(.param .align 8 .b8 s[16]) { st.param.b32 [r], 1; ret; }"},
        {"indirect call", KERNEL("{ .param .b64 param0; prototype_0 : .callprototype ()_ (.param .b64 _);\n"
                                 "call %rd1, (param0), prototype_0; }")},
        {"register parameters",
         AFTER(".func (.reg .u32 y) f(.reg .u32 x) { add.u32 y, x, 1; ret; }", "call (%r1), f, (%r2);")},
        {"weak, and never returning", AFTER(".weak .func stop() .noreturn { trap; }", "call.uni stop, ();")},
        {"pointer parameter",
         HEADER ".entry k(.param .u64 .ptr .global .align 1 a) { .reg .b64 r; ld.param.b64 r, [a]; }"},
    };
    check_usable(t, cases, ARRAY_LEN(cases));
}

static void test_variables(struct test *t)
{
    static const struct dialect_case cases[] = {
        {"local depot",
         KERNEL(".local .align 8 .b8 __local_depot0[24]; .reg .b64 %SP; .reg .b64 %SPL;\n"
                "mov.u64 %SPL, __local_depot0; cvta.local.u64 %SP, %SPL; st.u32 [%SP+4], %r1;")},
        {"shared in a function", KERNEL(".shared .align 4 .b8 tile[64]; mov.u32 %r1, tile;")},
        {"dynamic shared", AFTER(".extern .shared .align 16 .b8 rest[];", "st.shared.u32 [rest], %r1;")},
        {"initialisers",
         AFTER(".func f() { ret; } .weak .global .u32 a[2] = {1, 2}; .const .u64 b[2] = {f, a};\n"
               ".global .u64 c = generic(a); .global .u8 d[2] = {0xFF(generic(a)), 0xFF00(generic(a))};",
               "ld.global.u64 %rd1, [c];")},
        {"managed", AFTER(".global .attribute(.managed) .align 4 .u32 m;", "mov.u64 %rd1, m;")},
        {"texture and surface references", AFTER(".global .texref image; .global .surfref canvas;", "ret;")},
        {"early texture", ".version 1.4\n.target sm_10\n.tex .u32 image;\n.entry k { exit; }"},
    };
    check_usable(t, cases, ARRAY_LEN(cases));
}

TEST_MAIN(TEST_CASE(test_directives), TEST_CASE(test_registers), TEST_CASE(test_operands),
          TEST_CASE(test_functions), TEST_CASE(test_variables))
