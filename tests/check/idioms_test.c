/* NVIDIA's own headers must give no finding, and a race next to them must still be found. */
#include "tests/command.h"

#define SOURCE WS_SOURCE_DIR "/tests/check/idioms.cu"

static void check_build(struct test *t, const char *architecture)
{
    const char *program = compile_cuda(t, SOURCE, WORDS(architecture));
    if (!program)
        return;
    struct outcome run = WARPSIM(t, "run", "--checks", "race", "--fail-on", "warning", program);
    CHECK_STATUS(t, "correct", &run, 0);
    CHECK_EQ_TEXT(t, "output", run.out, "7 1 20000 23331\n");

    run = WARPSIM(t, "run", "--checks", "race", program, "misuse");
    CHECK_EQ(t, "findings", report_count(&run, "findings"), 2);
    CHECK_EQ(t, "beside the tiles", report_number(&run, "findings.0.sites.1.line"),
             line_holding(t, SOURCE, "has not met"));
    CHECK_EQ(t, "beside the flag", report_number(&run, "findings.1.sites.1.line"),
             line_holding(t, SOURCE, "needs the release"));
}

static void test_reserved_scratch(struct test *t)
{
    check_build(t, "-arch=compute_90");
}

/* Before sm_80, a wide tile's scratch memory is a variable of the program. */
static void test_declared_scratch(struct test *t)
{
    check_build(t, "-arch=compute_75");
}

/* CUB's kernel takes long to compile, so a stand-in has its name and its stores. */
static void test_spare_slot(struct test *t)
{
    static const struct {
        const char *kernel, *threads;
        int status;
    } cases[] = {
        {"_ZN3cub20DeviceRleSweepKernelIiEEvv", "32", 0},
        {"_ZN3cub20DeviceRleSweepKernelIiEEvv", "64", WS_EXIT_FINDINGS},
        {"_ZN3cub5OtherIiEEvv", "32", WS_EXIT_FINDINGS},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *text = ws_arena_printf(&t->arena,
                                           ".version 8.0\n.target sm_90\n.address_size 64\n.entry %s() {\n"
                                           ".shared .u32 slot; .reg .u32 t; mov.u32 t, %%tid.x;\n"
                                           "st.shared.u32 [slot], t; }\n",
                                           cases[i].kernel);
        const char *path = write_test_file(t, temporary_folder(t), "slot.ptx", text);
        struct outcome run = WARPSIM(t, "run", path, "--block", cases[i].threads);
        CHECK_STATUS(t, cases[i].kernel, &run, cases[i].status);
    }
}

TEST_MAIN(TEST_CASE(test_spare_slot), TEST_CASE(test_reserved_scratch), TEST_CASE(test_declared_scratch))
