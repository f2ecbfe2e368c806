/* Whole files: the syntax that is accepted, and the messages for what is not. */
#include <string.h>

#include "frontend/parse.h"
#include "tests/frontend/load.h"

#define KERNEL(body) HEADER ".entry k() {\n" body "\n}"

static void test_accepted(struct test *t)
{
    static const struct {
        const char *name, *text;
    } cases[] = {
        {"CRLF", ".version 9.0\r\n.target sm_90\r\n.entry k()\r\n{\r\n.loc 1 2 3\r\nret; // c\r\n}\r\n"},
        {"byte order mark", "\xef\xbb\xbf" KERNEL("")},
        {"comments", "/* a **/ // b\n" KERNEL("/* \xc3\xa9 / * */ ret /**/ .uni;")},
        {"line markers", HEADER "# 1 \"a.ptx\"\n#line 7\n"},
        {"PTX 1.4", ".version 1.4\n.target sm_10, map_f64_to_f32\n.reg .u32 %ra<17>;\n.tex .u64 image;\n"
                    "@@DWARF .byte 0x2b, 0x00\n.entry k (.param .u64 a) { .reg .u16 %rh<2>;\n"
                    "$LBB1_k: mov.u16 %rh1, %ctaid.x; exit; $LDWend_k: }"},
        {"declaration without semicolon",
         HEADER ".visible .func (.param .s32 r) f (.param .s32 a)\n.file 1 \"a\""},
        {"kernel without parentheses", HEADER ".entry k { ret; }"},
        {"tuning",
         HEADER ".entry k() .maxntid 256, 1, 1 .minnctapersm 2 .pragma \"nounroll\"; .explicitcluster {}"},
        {"noreturn", HEADER ".extern .func f(.param .b64 a) .noreturn;"},
        {"pointer parameter", HEADER ".entry k(.param .u64 .ptr.global.align 16 a) {}"},
        {"file details", HEADER ".file 1 \"a\\\"b.cu\", 1339013327, 64118"},
        {"DWARF", HEADER ".section .debug_info { .b32 end-start start: .b8 2, -1 .b32 .debug_abbrev\n"
                         ".b64 start+4 .b32 .debug_loc+0x4 end: } .section .debug_loc { }"},
        {"textures",
         HEADER ".global .texref t; .global .surfref s;\n"
                ".global .samplerref p = {addr_mode_0 = clamp_to_border, filter_mode = nearest};"},
        {"no spaces", KERNEL("{.reg.b32 a,b<2>;mov.b32 a,b1;}")},
        {"opcode as a name", KERNEL(".reg .u32 add, inlined_at; add.u32 add, add, inlined_at;")},
        {"labels of sibling scopes", KERNEL("{ L: bra L; } { bra L; L: }")},
        {"huge range", KERNEL(".reg .b32 r<500000000>; mov.b32 r499999999, 0;")},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        enum ws_status status;
        CHECK_EQ_TEXT(t, cases[i].name, load_error(t, cases[i].text, strlen(cases[i].text), &status), "");
        CHECK_EQ_TEXT(t, "final NUL", load_error(t, cases[i].text, strlen(cases[i].text) + 1, &status), "");
        const char *edited = ws_arena_printf(&t->arena, "%s%c\r\n", cases[i].text, '\0');
        CHECK_EQ_TEXT(t, "and a line end", load_error(t, edited, strlen(edited) + 3, &status), "");
    }
}

#define MAKE_PTX "  help: make PTX from CUDA source with `nvcc -ptx -lineinfo FILE.cu`\n"
#define CUT_SHORT "error: the PTX is cut short: it ends inside a statement or a function\n"
#define COPY_AGAIN "  help: copy or generate the file again, and check that every `{` has its `}`\n"
#define BYTES(text) text, sizeof(text) - 1

static void test_whole_messages(struct test *t)
{
    static const struct {
        const char *text;
        size_t size;
        enum ws_status status;
        const char *want;
    } cases[] = {
        {BYTES(""), WS_BAD_INPUT, "t.ptx: error: the file is empty: it holds no PTX\n" MAKE_PTX},
        {BYTES("// only this\n"), WS_BAD_INPUT,
         "t.ptx: error: the file is empty: it holds no PTX\n" MAKE_PTX},
        {BYTES("\177ELF\2\1\0\0x"), WS_BAD_INPUT,
         "t.ptx: error: this is not PTX, but an executable, a library or a cubin\n" MAKE_PTX},
        {BYTES("PK\3\4\0\0x"), WS_BAD_INPUT, "t.ptx: error: this is not PTX, but binary data\n" MAKE_PTX},
        {BYTES("\xff\xfe.\0v\0"), WS_BAD_INPUT,
         "t.ptx: error: this is UTF-16 text, and PTX is ASCII\n"
         "  help: convert it with `iconv -f UTF-16 -t UTF-8`\n"},
        {BYTES("\n#include <a>\n"), WS_BAD_INPUT,
         "t.ptx:2:1: error: this is not PTX, which starts with a `.version` directive\n"
         "    #include <a>\n    ^\n" MAKE_PTX},
        {BYTES(HEADER ".entry k() {\nret;\n"), WS_BAD_INPUT,
         "t.ptx:3:5: " CUT_SHORT "    ret;\n        ^\n" COPY_AGAIN},
        {BYTES(HEADER ".file 1 \"a"), WS_BAD_INPUT,
         "t.ptx:2:11: " CUT_SHORT "    .file 1 \"a\n              ^\n" COPY_AGAIN},
        {BYTES(KERNEL("bra L\nL: ret;")), WS_INVALID_PTX,
         "t.ptx:4:1: error: expected `;`, but found `L`\n    L: ret;\n    ^\n"},
        {BYTES(KERNEL("\tmov.u32 a, ;")), WS_INVALID_PTX,
         "t.ptx:3:13: error: expected an operand, but found `;`\n     mov.u32 a, ;\n                ^\n"},
        {BYTES(KERNEL("mov.u32 a, 1;")), WS_INVALID_PTX,
         "t.ptx:3:9: error: `a` is not declared\n    mov.u32 a, 1;\n            ^\n"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        enum ws_status status;
        CHECK_EQ_TEXT(t, cases[i].text, load_error(t, cases[i].text, cases[i].size, &status), cases[i].want);
        CHECK_EQ(t, cases[i].text, status, cases[i].status);
    }
}

static void test_rejected(struct test *t)
{
    static const struct {
        const char *text, *want;
    } cases[] = {
        {".version 9.0\n", "1:1: error: `.version` must be followed by a `.target`, such as `sm_90`\n"},
        {".version 9.0 .target h100\n", "1:22: error: expected a target such as `sm_90`, but found `h100`\n"},
        {HEADER ".address_size 48\n", "2:15: error: the address size must be 32 or 64\n"},
        {HEADER "ret;", "2:1: error: expected a directive, but found `ret`\n"},
        {HEADER ".entry k() {}}", "2:14: error: expected a directive, but found `}`\n"},
        {HEADER ".global .u33 a;", "2:9: error: `.u33` is not a directive, a state space or a type\n"},
        {HEADER ".global a;", "2:9: error: `a` needs a type, such as `.b32`\n"},
        {HEADER ".u32 a;", "2:6: error: `a` needs a state space, such as `.reg` or `.global`\n"},
        {HEADER ".global .const .u32 a;", "2:9: error: `.const` conflicts with `.global`\n"},
        {HEADER ".global .align 3 .b8 a;", "2:16: error: an alignment must be a power of two\n"},
        {HEADER ".global .b8 a[];", "2:13: error: the array `a` needs a size, an initialiser or `.extern`\n"},
        {HEADER ".global .b8 a[1/0];", "2:17: error: division by zero in a constant expression\n"},
        {HEADER ".global .b8 a[1<<30][1<<30];", "2:21: error: `a` is larger than the limit of 1 TiB\n"},
        {HEADER ".global .b8 a[2] = {1, 2, 3};", "2:27: error: too many values: there is room for 2\n"},
        {HEADER ".global .f32 a = 1;", "2:18: error: `1` is not a constant of type `.f32`\n"},
        {HEADER ".global .u64 a = b;", "2:18: error: `b` is not declared\n"},
        {HEADER ".global .u8 a = 0xf0(1);",
         "2:17: error: a mask must pick one whole byte, as `0xff00` does\n"},
        {HEADER ".shared .u32 a = 1;",
         "2:14: error: only `.global` and `.const` variables can be initialised\n"},
        {HEADER ".global .u32 a; .global .u32 a;", "2:30: error: `a` is defined twice\n"},
        {HEADER ".global .u32 a; .func a;",
         "2:23: error: `a` was declared before as another kind of thing\n"},
        {HEADER ".entry k(.reg .u32 a) {}", "2:20: error: a parameter must be one `.param`\n"},
        {KERNEL(".reg .u32 r<4>, r3;"), "3:17: error: `r3` is already declared in this scope\n"},
        {KERNEL("L: L:"), "3:4: error: `L` is already declared in this scope\n"},
        {KERNEL(".local .pred p;"), "3:14: error: a predicate must be declared with `.reg`\n"},
        {KERNEL(".local .b8 a[1<<31];"),
         "3:12: error: with `a`, each thread needs more than the limit of 1 GiB\n"},
        {HEADER ".entry k(.param .b8 a[32764], .param .b8 b) {}",
         "2:42: error: with `b`, the kernel's parameters take more than 32764 bytes\n"},
        {HEADER ".global .b8 a[2][1<<28] = {{1}, {2}};",
         "2:34: error: initialisers may cover at most 256 MiB\n"},
        {KERNEL(".reg .b8 a<9999999999>;"), "3:12: error: a range may have at most 536870912 registers\n"},
        {KERNEL("pmevent 0f123;"), "3:9: error: expected `;`, but found `0f123`\n"},
        {KERNEL("pmevent 0x10000000000000000;"),
         "3:9: error: `0x10000000000000000` does not fit in 64 bits\n"},
        {KERNEL("\xc3\xa9;"), "3:1: error: unexpected byte 0xc3: PTX is ASCII text\n"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        enum ws_status status;
        CHECK_CONTAINS(t, cases[i].text, load_error(t, cases[i].text, strlen(cases[i].text), &status),
                       cases[i].want);
    }
}

static void test_nesting_is_limited(struct test *t)
{
    static const struct {
        const char *before, *open, *middle, *close, *after;
    } cases[] = {
        {".entry k() {", "{", "", "}", "}"},
        {".global .u32 a = ", "(", "1", ")", ";"},
        {".global .u32 a = ", "-", "1", "", ";"},
        {".global .u32 a = ", "", "1", "+1", ";"},
    };
    static const size_t depths[] = {200, 1000, 200000};
    for (size_t i = 0; i < ARRAY_LEN(cases) * ARRAY_LEN(depths); i++) {
        size_t depth = depths[i % ARRAY_LEN(depths)], at = i / ARRAY_LEN(depths);
        const char *text = ws_arena_printf(&t->arena, HEADER "%s%s%s%s%s", cases[at].before,
                                           repeated(t, cases[at].open, depth), cases[at].middle,
                                           repeated(t, cases[at].close, depth), cases[at].after);
        enum ws_status status;
        load_error(t, text, strlen(text), &status);
        CHECK_EQ(t, cases[at].open, status, depth > 256 ? WS_LIMIT : WS_OK);
    }
}

/* The parser starts just short of each limit, since to reach one takes seconds. */
static void test_size_limits(struct test *t)
{
    static const struct {
        const char *name;
        uint64_t tree_bytes, statements;
        enum ws_status status;
    } cases[] = {
        {"within both", PTX_LARGEST_TREE - 4096, PTX_MOST_STATEMENTS - 100, WS_OK},
        {"tree", PTX_LARGEST_TREE - 100, 0, WS_LIMIT},
        {"statements", 0, PTX_MOST_STATEMENTS - 4, WS_LIMIT},
    };
    struct ptx_span text = ptx_span_of(".version 8.0 .target sm_90 .entry k() { ret; ret; ret; ret; }");
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ptx_syntax syntax = {0};
        struct ptx_fault fault = {0};
        ptx_run_parser(&(struct ptx_parser){.text = text,
                                            .cursor = text.text,
                                            .arena = &t->arena,
                                            .tree_bytes = cases[i].tree_bytes,
                                            .statement_count = cases[i].statements,
                                            .syntax = &syntax,
                                            .fault = &fault});
        CHECK_EQ(t, cases[i].name, fault.status, cases[i].status);
        ptx_syntax_free(&syntax);
    }
}

TEST_MAIN(TEST_CASE(test_size_limits), TEST_CASE(test_accepted), TEST_CASE(test_whole_messages),
          TEST_CASE(test_rejected), TEST_CASE(test_nesting_is_limited))
