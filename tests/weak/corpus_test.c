/* The corpus's missing fences give a wrong answer under weak memory, and their repaired twins never do. */
#include <string.h>

#include "tests/command.h"

#define BUGS WS_SOURCE_DIR "/tests/corpus/bugs/"

enum { SEEDS = 4 };

static const struct {
    const char *name, *note;
} bugs[] = {
    {"last_block_reduction_missing_fence", "still waited in a buffer"},
    {"lock_release_missing_fence", "still waited in a buffer"},
    {"seed4_cross_block_stale_read_no_fence", "still waited in a buffer"},
    {"block_scoped_atomic_across_blocks", "the atomic at"},
};

/* One program for all, since nvcc spends its time on headers. Its argument is NAME or NAME_fixed. */
static const char *compile_bugs(struct test *t)
{
    static const char *const twins[][2] = {{"", "#undef FIXED"}, {"_fixed", "#define FIXED"}};
    const char *text = "#include <cstdio>\n#include <cstring>\n", *calls = "";
    for (size_t i = 0; i < ARRAY_LEN(bugs); i++) {
        const char *source = read_test_file(t, ws_arena_printf(&t->arena, BUGS "%s.cu", bugs[i].name));
        for (size_t twin = 0; twin < ARRAY_LEN(twins); twin++) {
            const char *name = ws_arena_printf(&t->arena, "%s%s", bugs[i].name, twins[twin][0]);
            text =
                ws_arena_printf(&t->arena, "%s%s\nnamespace %s {\n%s}\n", text, twins[twin][1], name, source);
            calls = ws_arena_printf(&t->arena, "%sif (!strcmp(argv[1], \"%s\")) return %s::main();\n", calls,
                                    name, name);
        }
    }
    text = ws_arena_printf(&t->arena, "%sint main(int, char **argv) {\n%sreturn 1;\n}\n", text, calls);
    return compile_cuda(t, write_test_file(t, WS_BUILD_DIR, "missing_fences.cu", text), WORDS("-arch=sm_90"));
}

static struct outcome run_weak(struct test *t, const char *program, const char *name, unsigned seed)
{
    const char *number = ws_arena_printf(&t->arena, "%u", seed);
    return WARPSIM(t, "run", "--memory", "weak", "--seed", number, program, name);
}

static void check_bug(struct test *t, const char *program, const char *name, const char *note)
{
    const char *right = read_test_file(t, ws_arena_printf(&t->arena, BUGS "%s.out", name));
    const char *fixed = ws_arena_printf(&t->arena, "%s_fixed", name);
    unsigned wrong_answers = 0;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        struct outcome run = run_weak(t, program, name, seed);
        if (strcmp(run.out, right) != 0) {
            wrong_answers++;
            CHECK_CONTAINS(t, name, run.err, note);
        }
        run = run_weak(t, program, fixed, seed);
        CHECK_EQ_TEXT(t, name, run.out, right);
        CHECK_EQ(t, run.err, report_count(&run, "findings"), 0);
    }
    CHECK(t, name, wrong_answers > 0);
}

static void test_missing_fences(struct test *t)
{
    const char *program = compile_bugs(t);
    for (size_t i = 0; program && i < ARRAY_LEN(bugs); i++)
        check_bug(t, program, bugs[i].name, bugs[i].note);
}

TEST_MAIN(TEST_CASE(test_missing_fences))
