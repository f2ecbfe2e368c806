/* Reports name the user's own line for each host call, however long ago it was made. */
#include "tests/command.h"

#define SOURCE WS_SOURCE_DIR "/tests/cuda/programs/call_sites.cu"
#define THRUST_CALLS (WS_SOURCE_DIR "/tests/cuda/programs/thrust_calls.cpp")

static void check_lines(struct test *t, const char *program)
{
    static const struct {
        const char *scenario, *member, *file, *marker;
    } cases[] = {
        {"frees_twice_in_helper", "findings.0.sites.0.line", SOURCE, "// helper"},
        {"frees_twice_in_helper", "findings.0.sites.0.stack.1.line", SOURCE, "// second release"},
        {"frees_twice_in_helper", "findings.0.sites.1.stack.1.line", SOURCE, "// first release"},
        {"uses_what_thrust_freed", "findings.0.sites.1.line", THRUST_CALLS, "// thrust frees"},
        {"uses_what_thrust_freed", "findings.0.sites.2.line", THRUST_CALLS, "// thrust allocates"},
        {"races_with_copy", "findings.0.sites.0.line", SOURCE, "// copies"},
        {"launches_badly_twice", "findings.0.sites.0.line", SOURCE, "// first launch"},
        {"launches_badly_twice", "findings.1.sites.0.line", SOURCE, "// second launch"},
        {"leaks", "leaks.0.site.line", SOURCE, "// leaks"},
    };
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        struct outcome run = WARPSIM(t, "run", program, cases[i].scenario);
        CHECK_EQ(t, run.err, report_number(&run, cases[i].member),
                 line_holding(t, cases[i].file, cases[i].marker));
    }
}

static const char *build(struct test *t)
{
    return compile_cuda(t, SOURCE, WORDS(THRUST_CALLS, "-arch=sm_90", "-g"));
}

static void test_lines(struct test *t)
{
    check_lines(t, build(t));
}

static void test_lines_when_optimised(struct test *t)
{
    check_lines(t, compile_cuda(t, SOURCE,
                                WORDS(THRUST_CALLS, "-arch=sm_90", "-g", "-O2",
                                      "-Xcompiler=-fno-optimize-sibling-calls")));
}

static void test_leaks_are_a_note(struct test *t)
{
    const char *program = build(t);
    if (!program)
        return;
    struct outcome run = WARPSIM(t, "run", "--fail-on", "warning", program, "leaks");
    CHECK_STATUS(t, "status", &run, 0);
    CHECK_EQ(t, "findings", report_count(&run, "findings"), 0);
    CHECK_CONTAINS(t, "total", run.err, "warpsim: note: never freed: 348 bytes in 4 allocations\n");
    CHECK_CONTAINS(t, "device heap", run.err, ": 48 bytes allocated by `malloc` in a kernel\n");

    run = WARPSIM(t, "run", "sh", "-c", "$0 leaks; $0 leaks", program);
    CHECK_EQ(t, "two processes share a line", report_number(&run, "leaks.0.allocations"), 6);
    run = WARPSIM(t, "run", "--allow-no-launches", program, "resets");
    CHECK_EQ(t, "left to a reset, and counted once", report_number(&run, "leaks.0.bytes"), 4);
    run = WARPSIM(t, "run", "--checks", "race", program, "leaks");
    CHECK_EQ(t, "not asked for", report_count(&run, "leaks"), 0);
}

TEST_MAIN(TEST_CASE(test_lines), TEST_CASE(test_lines_when_optimised), TEST_CASE(test_leaks_are_a_note))
