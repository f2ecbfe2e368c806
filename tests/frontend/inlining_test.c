/* Inlined calls from DWARF. The encodings are those of DWARF 4, section 7.5, laid out as nvcc -G does. */
#include <stdlib.h>
#include <string.h>

#include "frontend/debug_info.h"
#include "tests/frontend/load.h"

#define DEBUG_HEADER ".version 9.0 .target sm_90, debug .address_size 64\n"

/* Each code with its tag, whether it has children, and its pairs of attribute and form. */
#define ABBREVIATIONS                                                                               \
    ".section .debug_abbrev {\n"                                                                    \
    ".b8 1, 17,1, 0,0\n"                                          /* a unit */                      \
    ".b8 2, 46,0, 135,64,8, 3,8, 0,0\n"                           /* a function, with both names */ \
    ".b8 3, 46,0, 3,14, 0,0\n"                                    /* one named in .debug_str */     \
    ".b8 4, 46,0, 71,19, 0,0\n"                                   /* one with a declaration */      \
    ".b8 5, 46,1, 0,0\n"                                          /* one with code */               \
    ".b8 6, 29,1, 49,19, 17,1, 18,1, 88,11, 89,5, 0,0\n"          /* an inlined call */             \
    ".b8 7, 11,1, 0,0\n"                                          /* a lexical block */             \
    ".b8 8, 52,0, 2,10, 28,13, 63,25, 0,0\n"                      /* a variable */                  \
    ".b8 9, 52,0, 2,99, 0,0\n"                                    /* an unknown form */             \
    ".b8 10, 29,0, 49,16, 17,1, 18,1, 88,15, 89,15, 87,11, 0,0\n" /* a call in other forms */       \
    ".b8 11, 46,1, 17,1, 0,0\n"                                   /* a function at a label */       \
    ".b8 12, 11,0, 17,1, 18,1, 0,0\n"                             /* a block between two */         \
    ".b8 0 }\n"

/* What follows the header of a unit, and the offsets of its functions. */
#define FUNCTIONS ".b8 1 .b8 2, 102,0, 120,0 .b8 3 .b32 name .b8 4 .b32 12 .b8 4 .b32 27 .b8 5\n"
#define F "12"
#define G "17"
#define DEFINITION_OF_F "22"
#define ITS_OWN_DECLARATION "27"

#define CALL(origin, low, high, file, line) \
    ".b8 6 .b32 " origin " .b64 " #low " .b64 " #high " .b8 " #file " .b16 " #line "\n"
#define END ".b8 0\n"
#define F_CALLS_G CALL(F, A, D, 1, 5) CALL(G, B, C, 2, 10) END END

#define BODY                                                                \
    ".loc 1 5 0\n exit; A: .loc 2 10 0\n exit; { B: .loc 2 20 0\n exit; } " \
    "C: .loc 2 11 0\n exit; D: .loc 1 6 0\n exit; E:"
#define NOT_INLINED "k:5:0 | h:10:0 | h:20:0 | h:11:0 | k:6:0"
#define ONLY_F "k:5:0 | h:10:0 in f < k:5:0 | h:20:0 in f < k:5:0 | h:11:0 in f < k:5:0 | k:6:0"
#define F_AND_G \
    "k:5:0 | h:10:0 in f < k:5:0 | h:20:0 in g < h:10:0 in f < k:5:0 | h:11:0 in f < k:5:0 | k:6:0"
#define FROM_B_TO_C(chain) "k:5:0 | h:10:0 | h:20:0 " chain " | h:11:0 | k:6:0"

/* How many bytes the data directives in the text stand for. */
static size_t assembled_size(const char *text)
{
    size_t size = 0, datum = 0;
    for (; *text; text++) {
        bool is_directive = strncmp(text, ".b", 2) == 0;
        datum = is_directive ? strtoul(text + 2, NULL, 10) / 8 : datum;
        size += is_directive || *text == ',' ? datum : 0;
    }
    return size;
}

static const char *unit(struct test *t, int version, const char *entries)
{
    const char *contents = ws_arena_printf(
        &t->arena, ".b16 %d .b32 .debug_abbrev .b8 8\n" FUNCTIONS "%s" END END, version, entries);
    return ws_arena_printf(&t->arena, ".b32 %zu %s", assembled_size(contents), contents);
}

static const char *program(struct test *t, const char *header, const char *body, const char *info)
{
    return ws_arena_printf(&t->arena,
                           "%s.func other() { ELSEWHERE: ret; } .entry k() { %s }\n"
                           ".file 1 \"k\" .file 2 \"h\"\n" ABBREVIATIONS
                           ".section .debug_info { %s }\n.section .debug_str { .b8 0 name: .b8 103, 0 }",
                           header, body, info);
}

/* The position of each instruction of the kernel. */
static const char *describe(struct test *t, const char *label, const char *text)
{
    struct ptx_module *module = load_text(t, label, text);
    const struct ptx_function *kernel = module ? ptx_find_function(module, "k") : NULL;
    const char *all = "";
    for (uint32_t i = 0; kernel && i < kernel->insn_count; i++)
        all = ws_arena_printf(&t->arena, "%s%s%s", all, i ? " | " : "",
                              describe_position(t, module, kernel->insns[i].position));
    ptx_module_free(module);
    return all;
}

static void check_info(struct test *t, const char *label, const char *body, const char *info,
                       const char *want)
{
    CHECK_EQ_TEXT(t, label, describe(t, label, program(t, DEBUG_HEADER, body, info)), want);
}

static void test_entries(struct test *t)
{
    static const struct {
        const char *name, *entries, *want;
    } cases[] = {
        {"no calls", "", NOT_INLINED},
        {"one call", CALL(F, A, D, 1, 5) END, ONLY_F},
        {"nested", F_CALLS_G, F_AND_G},
        {"through a block and past a variable",
         CALL(F, A, D, 1, 5) ".b8 7 .b8 8, 9,3 .b64 depot .b8 255,126\n" CALL(G, B, C, 2, 10) END END END,
         F_AND_G},
        {"same range", CALL(F, B, C, 1, 7) CALL(G, B, C, 2, 9) END END,
         FROM_B_TO_C("in g < h:9:0 in f < k:7:0")},
        {"neighbours", CALL(G, B, C, 1, 8) END CALL(F, A, B, 1, 7) END,
         "k:5:0 | h:10:0 in f < k:7:0 | h:20:0 in g < k:8:0 | h:11:0 | k:6:0"},
        {"to the end", CALL(F, D, E, 1, 300) END, "k:5:0 | h:10:0 | h:20:0 | h:11:0 | k:6:0 in f < k:300:0"},
        {"named by its declaration", CALL(DEFINITION_OF_F, A, D, 1, 5) END, ONLY_F},
        {"other forms", ".b8 10 .b64 .debug_info+" F " .b64 B, C .b8 1, 172,2, 4\n",
         FROM_B_TO_C("in f < k:300:4")},

        {"origin is no entry", CALL("13", B, C, 1, 7) END, FROM_B_TO_C("in  < k:7:0")},
        {"origin is a cycle", CALL(ITS_OWN_DECLARATION, B, C, 1, 7) END, FROM_B_TO_C("in  < k:7:0")},
        {"unknown start", CALL(F, Z, D, 1, 5) END, NOT_INLINED},
        {"unknown end", CALL(F, A, Z, 1, 5) END, NOT_INLINED},
        {"ends in another function", CALL(F, ELSEWHERE, D, 1, 5) END, NOT_INLINED},
        {"backwards", CALL(F, D, A, 1, 5) END, NOT_INLINED},
        {"numbers for labels", CALL(F, 0, 64, 1, 5) END, NOT_INLINED},
        {"label with an offset", CALL(F, A + 4, D, 1, 5) END, NOT_INLINED},
        {"unknown file", CALL(F, A, D, 1, 5) CALL(G, B, C, 9, 10) END END, ONLY_F},
        {"no line", CALL(F, A, D, 1, 5) CALL(G, B, C, 2, 0) END END, ONLY_F},
        {"too many ends", F_CALLS_G END END END, F_AND_G},
        {"unknown code", F_CALLS_G ".b8 77\n", NOT_INLINED},
        {"unknown form", F_CALLS_G ".b8 9, 0\n", NOT_INLINED},
        {"block past the end", F_CALLS_G ".b8 8, 200\n", NOT_INLINED},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        check_info(t, cases[i].name, BODY, unit(t, 2, cases[i].entries), cases[i].want);
}

static void test_bodies(struct test *t)
{
    static const struct {
        const char *name, *body, *want;
    } cases[] = {
        {"copy after a range", "A: B: .loc 2 20 0\n exit; C: D: exit;",
         "h:20:0 in g < h:10:0 in f < k:5:0 | h:20:0 in g < h:10:0 in f < k:5:0"},
        {"jump before its range", ".loc 2 10 0\n bra.uni A; A: B: C: .loc 2 11 0\n exit; D:",
         "h:10:0 in f < k:5:0 | h:11:0 in f < k:5:0"},
        {"no line", "A: .loc 2 9 0\n exit; B: C: D: .loc 2 0 0\n exit;",
         "h:9:0 in f < k:5:0 | ~h:9:0 in f < k:5:0"},
        {"own inlined_at",
         "A: .loc 2 9 0, function_name name, inlined_at 1 3 0\n exit; B: C: D:", "h:9:0 in g < k:3:0"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        check_info(t, cases[i].name, cases[i].body, unit(t, 2, F_CALLS_G), cases[i].want);
}

static void test_units(struct test *t)
{
    static const struct {
        const char *name, *before;
        int version;
        const char *want;
    } cases[] = {
        {"version 4", "", 4, F_AND_G},
        {"version 5", "", 5, NOT_INLINED},
        {"after an empty unit", ".b32 0", 2, F_AND_G},
        {"after a damaged unit", ".b32 8 .b16 2 .b32 0 .b8 8, 77", 2, F_AND_G},
        {"after a unit with no table", ".b32 8 .b16 2 .b32 9999 .b8 8, 1", 2, F_AND_G},
        {"64-bit DWARF", ".b32 -1", 2, NOT_INLINED},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *info =
            ws_arena_printf(&t->arena, "%s %s", cases[i].before, unit(t, cases[i].version, F_CALLS_G));
        check_info(t, cases[i].name, BODY, info, cases[i].want);
    }
    const char *text = program(t, HEADER, BODY, unit(t, 2, F_CALLS_G));
    CHECK_EQ_TEXT(t, "no debug target", describe(t, "no debug target", text), NOT_INLINED);
}

static void test_deep_nesting(struct test *t)
{
    const char *info = unit(t, 2, repeated(t, CALL(F, B, C, 1, 7), 20000));
    CHECK_CONTAINS(t, "deep", describe(t, "deep", program(t, DEBUG_HEADER, BODY, info)),
                   "h:20:0 in f < k:7:0 in f < k:7:0");
}

/* Whatever the sections hold, the module loads and the instructions keep their own lines. */
static void test_every_number_replaced(struct test *t)
{
    static const char *const replacements[] = {"0",   "1",   "4",  "8", "14", "16",
                                               "127", "128", "-1", "A", "A-B"};
    const char *text = program(t, DEBUG_HEADER, BODY, unit(t, 2, F_CALLS_G));
    for (const char *at = strstr(text, ".section"); *at; at++) {
        size_t digits = strchr(" ,", at[-1]) ? strspn(at, "0123456789") : 0;
        for (size_t i = 0; digits && i < ARRAY_LEN(replacements); i++) {
            const char *damaged =
                ws_arena_printf(&t->arena, "%.*s%s%s", (int)(at - text), text, replacements[i], at + digits);
            CHECK_CONTAINS(t, damaged, describe(t, damaged, damaged), " | h:20:0");
        }
    }
}

/* `x + 1` is an instruction of its own, so B comes before the third. */
static void test_scope_after_a_sum(struct test *t)
{
    const char *body = ".reg .b32 x; A: add.s32 x, x + 1, 2; B: exit; C: exit;";
    const char *info = unit(t, 2, ".b8 11 .b64 A .b8 12 .b64 B .b64 C\n" END);
    struct ptx_module *module = load_text(t, "load", program(t, DEBUG_HEADER, body, info));
    if (!module)
        return;
    struct ptx_debug_info debug = ptx_debug_info_read(module);
    const struct ptx_scope *block = debug.last_scopes[ptx_find_function(module, "k") - module->functions];
    CHECK(t, "the block holds the first exit", block && block->first == 2 && block->end == 3);
    ptx_debug_info_free(&debug);
    ptx_module_free(module);
}

TEST_MAIN(TEST_CASE(test_entries), TEST_CASE(test_bodies), TEST_CASE(test_units),
          TEST_CASE(test_deep_nesting), TEST_CASE(test_every_number_replaced),
          TEST_CASE(test_scope_after_a_sum))
