/* The corpus's missing fences give a wrong answer under weak memory, and their repaired twins never do. */
#include <string.h>

#include "tests/command.h"

enum { SEEDS = 4 };

static const struct {
    const char *name, *note;
} bugs[] = {
    {"last_block_reduction_missing_fence", "still waited in a buffer"},
    {"lock_release_missing_fence", "still waited in a buffer"},
    {"seed4_cross_block_stale_read_no_fence", "still waited in a buffer"},
    {"block_scoped_atomic_across_blocks", "the atomic at"},
};

static struct outcome run_weak(struct test *t, const char *program, unsigned seed)
{
    return WARPSIM(t, "run", "--memory", "weak", "--seed", ws_arena_printf(&t->arena, "%u", seed), program);
}

static void check_bug(struct test *t, const char *name, const char *note)
{
    const char *stem = ws_arena_printf(&t->arena, WS_SOURCE_DIR "/tests/corpus/bugs/%s", name);
    const char *source = ws_arena_printf(&t->arena, "%s.cu", stem);
    const char *right = read_test_file(t, ws_arena_printf(&t->arena, "%s.out", stem));
    const char *buggy = compile_cuda(t, source, WORDS("-arch=sm_90"));
    const char *fixed = compile_cuda(t, source, WORDS("-arch=sm_90", "-DFIXED"));
    if (!buggy || !fixed)
        return;
    unsigned wrong_answers = 0;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        struct outcome run = run_weak(t, buggy, seed);
        if (strcmp(run.out, right) != 0) {
            wrong_answers++;
            CHECK_CONTAINS(t, name, run.err, note);
        }
        run = run_weak(t, fixed, seed);
        CHECK_EQ_TEXT(t, name, run.out, right);
        CHECK_EQ(t, run.err, report_count(&run, "findings"), 0);
    }
    CHECK(t, name, wrong_answers > 0);
}

static void test_missing_fences(struct test *t)
{
    for (size_t i = 0; i < ARRAY_LEN(bugs); i++)
        check_bug(t, bugs[i].name, bugs[i].note);
}

TEST_MAIN(TEST_CASE(test_missing_fences))
