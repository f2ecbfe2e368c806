/* The options that decide what is reported, and what fails a run. They need no nvcc. */
#include <string.h>

#include "base/text.h"
#include "tests/command.h"

#define FLIP_LAUNCH "--block", "64", "--arg", "f32[64]=iota", "--arg", "f32[64]=zeros"
#define FLIP "ptx_samples/flip.ptx", FLIP_LAUNCH
#define HISTOGRAM                                                                                         \
    "ptx_samples/histogram.ptx", "--grid", "2", "--block", "64", "--arg", "u8[128]=random(0,8)", "--arg", \
        "u32[8]=zeros"

static const char *new_path(struct test *t, const char *name)
{
    return ws_arena_printf(&t->arena, "%s/%s", temporary_folder(t), name);
}

/* A copy of the sample with a line more at the top, and one more edit. */
static const char *edit_flip(struct test *t, const char *edit)
{
    const char *folder = temporary_folder(t);
    const char *script = "sed -e '1i // new' -e \"$1\" ptx_samples/flip.cu >$0/flip.cu && "
                         "awk '$1 == \".loc\" { $3++ } 1' ptx_samples/flip.ptx >$0/flip.ptx";
    struct outcome edited =
        run_command(t, (struct command){.words = WORDS("sh", "-c", script, folder, edit)});
    CHECK_STATUS(t, edit, &edited, 0);
    return ws_arena_printf(&t->arena, "%s/flip.ptx", folder);
}

static void test_suppressions_survive_edits(struct test *t)
{
    const char *known = new_path(t, "known"), *sarif = new_path(t, "report.sarif");
    struct outcome run = WARPSIM(t, "run", FLIP, "--write-suppressions", known);
    CHECK_STATUS(t, "writing", &run, WS_EXIT_FINDINGS);
    CHECK_CONTAINS(t, "writing", run.err, "added 1 suppression to");

    run =
        WARPSIM(t, "run", edit_flip(t, "s/ = /=/"), FLIP_LAUNCH, "--suppressions", known, "--report", sarif);
    CHECK_STATUS(t, "moved and reformatted", &run, 0);
    CHECK_EQ_TEXT(t, "text", run.err, "warpsim: checked 1 launch of sm_90 PTX: no findings, 1 suppressed\n");
    CHECK_EQ(t, "findings", report_count(&run, "findings"), 0);
    CHECK_EQ_TEXT(t, "kept apart", report_string(&run, "suppressed.0.kind"), "race");
    read_report(t, &run, sarif);
    CHECK_EQ_TEXT(t, "SARIF", report_string(&run, "runs.0.results.0.suppressions.0.kind"), "external");

    run = WARPSIM(t, "run", edit_flip(t, "s/63 - t/t ^ 63/"), FLIP_LAUNCH, "--suppressions", known);
    CHECK_STATUS(t, "the line itself changed", &run, WS_EXIT_FINDINGS);
    CHECK_CONTAINS(t, "the line itself changed", run.err, "known:4 matched nothing\n");
}

static void test_writing_only_adds(struct test *t)
{
    const char *known = write_test_file(t, temporary_folder(t), "known", "warpsim suppressions 1\n# mine");
    WARPSIM(t, "run", FLIP, "--write-suppressions", known);
    const char *first = read_test_file(t, known);
    CHECK(t, first, ws_starts_with(first, "warpsim suppressions 1\n# mine\n\n# "));
    WARPSIM(t, "run", FLIP, "--write-suppressions", known);
    CHECK_EQ_TEXT(t, "nothing is added twice", read_test_file(t, known), first);
    WARPSIM(t, "run", HISTOGRAM, "--write-suppressions", known);
    CHECK(t, "the old entry stays", ws_starts_with(read_test_file(t, known), first));
    struct outcome run = WARPSIM(t, "run", HISTOGRAM, "--suppressions", known);
    CHECK_STATUS(t, "the new entries", &run, 0);

    const char *source = write_test_file(t, temporary_folder(t), "a.cu", "int main() {}\n");
    run = WARPSIM(t, "run", FLIP, "--write-suppressions", source);
    CHECK_STATUS(t, "another sort of file", &run, WS_EXIT_CANNOT_RUN);
    CHECK_EQ_TEXT(t, "is left alone", read_test_file(t, source), "int main() {}\n");
}

static void test_expect_converged(struct test *t)
{
    static const struct {
        const char *count, *line;
        int status, remarks;
    } cases[] = {
        {"u32=64", "some.cu:6", 0, 0}, {"u32=40", "some.cu:6", 66, 0}, {"u32=40", "./src/some.cu:6", 66, 0},
        {"u32=40", "some.cu:7", 0, 0}, {"u32=40", "some.cu:1", 0, 1},  {"u32=40", "ome.cu:6", 0, 1},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome run = WARPSIM(t, "run", "tests/cli/inputs/some.ptx", "--block", "64", "--arg",
                                     cases[i].count, "--checks", "none", "--expect-converged", cases[i].line);
        CHECK_STATUS(t, cases[i].line, &run, cases[i].status);
        CHECK_EQ(t, cases[i].line, report_count(&run, "remarks"), cases[i].remarks);
        if (cases[i].status)
            CHECK_EQ_TEXT(t, cases[i].line, report_string(&run, "findings.0.kind"), "not-converged");
        if (cases[i].remarks)
            CHECK_CONTAINS(t, cases[i].line, run.err,
                           "` checked nothing: no checked launch has code at that line\n");
    }
}

TEST_MAIN(TEST_CASE(test_suppressions_survive_edits), TEST_CASE(test_writing_only_adds),
          TEST_CASE(test_expect_converged))
