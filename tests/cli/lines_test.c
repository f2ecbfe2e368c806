/* The source lines of findings in inlined and merged code, with and without -G. */
#include <string.h>

#include "tests/command.h"

#define SOURCE WS_SOURCE_DIR "/tests/cli/inputs/lines.cu"

static void test_lines(struct test *t)
{
    static const struct {
        const char *flag, *kernel;
        const char *member, *line; /* Of the first site, and what that line of the source holds. */
        bool is_approximate;
    } cases[] = {
        {"-G", "deserted", "line", "// in the toolkit", false},
        {"-O3", "deserted", "line", "// in the toolkit", false},
        {"-G", "inlined", "line", "// in put", false},
        {"-G", "inlined", "stack.1.line", "// calls put", false},
        {"-O3", "inlined", "stack.1.line", "// calls put", false},
        {"-G", "merged", "line", "// clears the flag", false},
        {"-O3", "merged", "line", "// before the merged store", true},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *ptx = compile_cuda(t, SOURCE, WORDS("-arch=sm_90", "-ptx", cases[i].flag));
        if (!ptx)
            return;
        const char *label = ws_arena_printf(&t->arena, "%s with %s", cases[i].kernel, cases[i].flag);
        const char *path = ws_arena_printf(&t->arena, "findings.0.sites.0.%s", cases[i].member);
        const char *target = write_test_file(t, temporary_folder(t), "lines.ptx", read_test_file(t, ptx));
        struct outcome run = WARPSIM(t, "run", target, "--kernel", cases[i].kernel, "--cooperative", "--grid",
                                     "2", "--block", "128", "--arg", "s32[128]");
        CHECK_EQ(t, label, report_number(&run, path), line_holding(t, SOURCE, cases[i].line));
        CHECK_EQ(t, label, json_is_true(report_at(&run, "findings.0.sites.0.approximate")),
                 cases[i].is_approximate);
        CHECK_EQ(t, label, strstr(run.err, "(approximate line") != NULL, cases[i].is_approximate);
    }
}

TEST_MAIN(TEST_CASE(test_lines))
