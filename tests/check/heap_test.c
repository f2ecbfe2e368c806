/* `free` in a kernel is a write to the whole allocation. One launch allocates, and the next uses and frees.
 * Threads 0 and 1 share a warp, 0 and 32 a block, and 64 starts the other block. */
#include "tests/check/stage.h"

#define ALLOCATE "call (%d), malloc, (100); st.u32 [%d], 0; st.u32 [%d+96], 0; st.global.u64 [%data], %d;"
#define WRITE "st.u32 [%d+96], 1;"
#define READ "ld.u32 %v, [%d+96];"
#define FREE "call free, (%d);"
#define FENCE "fence.acq_rel.gpu;"
#define SIGNAL "st.relaxed.gpu.u32 [%flag], 1;"
#define POLL UNTIL(1, "ld.relaxed.gpu.u32 %f, [%flag]")
#define LAST_FREES(fence) "atom.add.u32 %f, [%d], 1; setp.eq.u32 %p, %f, 127;" fence "@%p " FREE

static void test_frees(struct test *t)
{
    static const struct {
        const char *name, *code, *causes;
    } cases[] = {
        {"its own accesses", AS(0, WRITE READ FREE), ""},
        {"each thread's own allocation", "call (%d), malloc, (100);" WRITE READ FREE, ""},
        {"an empty allocation", "call (%d), malloc, (0);" FREE, ""},
        {"an earlier launch's writes", AS(64, FREE), ""},
        {"another lane's write", AS(0, WRITE) AS(1, FREE), "warp-synchronous"},
        {"and a warp sync", AS(0, WRITE) "bar.warp.sync -1;" AS(1, FREE), ""},
        {"another warp's read", AS(0, READ) AS(32, FREE), "missing-barrier"},
        {"and a barrier", AS(0, READ) "barrier.sync 0;" AS(32, FREE), ""},
        {"another block's atomic", AS(0, "red.add.u32 [%d], 1;") AS(64, FREE), "cross-block"},
        {"a flag", AS(0, WRITE SIGNAL) AS(64, POLL FREE), "missing-fence"},
        {"and fences", AS(0, WRITE FENCE SIGNAL) AS(64, POLL FENCE FREE), ""},
        {"a count of references", READ LAST_FREES(""), "missing-fence"},
        {"between fences", READ FENCE LAST_FREES(FENCE), ""},
        {"that guards nothing else", LAST_FREES(""), ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct stage stage;
        stage_open(&stage, t, 4096);
        stage_launch(&stage, NULL, ALLOCATE, 1, 1);
        stage_launch(&stage, NULL,
                     ws_arena_printf(&t->arena, "ld.global.u64 %%d, [%%data];%s", cases[i].code), 2, 64);
        stage_run(&stage);
        CHECK_EQ_TEXT(t, cases[i].name, stage_causes(&stage), cases[i].causes);
        stage_close(&stage);
    }
}

TEST_MAIN(TEST_CASE(test_frees))
