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

TEST_MAIN(TEST_CASE(test_reserved_scratch), TEST_CASE(test_declared_scratch))
