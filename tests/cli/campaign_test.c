/* Campaigns on bare kernels: their verdicts, their bounds, and how they spread over threads and machines. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "tests/command.h"

#define PROGRAM WS_BUILD_DIR "/bin/warpsim"
#define TICKETS WS_SOURCE_DIR "/tests/cli/inputs/tickets.ptx"
#define LAUNCH(kernel, blocks) (TICKETS), "--kernel", kernel, "--grid", blocks, "--block", "1"
#define COUNT(kernel) LAUNCH(kernel, "3"), "--arg", "u32[1]=zeros"
#define APPEND LAUNCH("append", "4"), "--arg", "u32[4]=zeros", "--arg", "u32[1]=zeros"
#define TOTAL LAUNCH("total", "64"), "--arg", "f32[64]=random", "--arg", "f32[1]=zeros"

static struct outcome run_shell(struct test *t, const char *folder, const char *line)
{
    return run_command(
        t, (struct command){.words = WORDS("sh", "-c", line ? line : "exit 1"), .folder = folder});
}

static void test_a_lost_update(struct test *t)
{
    struct outcome run = WARPSIM(t, "fuzz", COUNT("count"), "--print", "0");
    CHECK_STATUS(t, "count", &run, WS_EXIT_FINDINGS);
    CHECK_EQ_TEXT(t, "shown once", run.out, "# argument 0: u32[1]\n3\n");
    CHECK_CONTAINS(t, "count", run.err, "error[schedule-dependent]: argument 0 changes with the schedule\n");
    CHECK_CONTAINS(t, "count", run.err, "element 0 of argument 0: it is 2, and under the plain schedule 3\n");
    CHECK_EQ(t, "the line that stored it", report_number(&run, "findings.0.sites.0.ptx_line"),
             line_holding(t, TICKETS, "atom.global.exch"));
    CHECK_CONTAINS(t, "one forced choice", report_string(&run, "findings.0.schedule"), "forced1-0.l0.c1");
    CHECK_CONTAINS(t, "the closing line", run.err,
                   "under 200 schedules (seed 0, mixed policies, coherent and weak memory), with 3 distinct "
                   "outcomes: 1 error\n");
    CHECK_EQ_TEXT(t, "its replay", run_shell(t, NULL, report_string(&run, "findings.0.replay")).out,
                  "# argument 0: u32[1]\n2\n");

    struct outcome other =
        WARPSIM(t, "run", "ptx_samples/flip_fixed.ptx", "--block", "64", "--arg", "f32[64]=iota", "--arg",
                "f32[64]=zeros", "--schedule", report_string(&run, "findings.0.schedule"));
    CHECK_STATUS(t, "the token of another program", &other, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "the token of another program", other.err, "program");

    run = WARPSIM(t, "fuzz", COUNT("count_well"));
    CHECK_STATUS(t, "its repair", &run, 0);
    CHECK_EQ(t, "its repair", report_number(&run, "campaign.outcomes"), 1);
}

static void test_order_and_rounding(struct test *t)
{
    struct outcome run = WARPSIM(t, "fuzz", APPEND);
    CHECK_STATUS(t, "an append", &run, 0);
    CHECK_EQ_TEXT(t, "an append", report_string(&run, "findings.0.cause"), "order");
    CHECK_EQ_TEXT(t, "an append", report_string(&run, "findings.0.severity"), "warning");

    run = WARPSIM(t, "fuzz", TOTAL, "--seed", "7", "--print", "1");
    CHECK_STATUS(t, "a sum", &run, WS_EXIT_FINDINGS);
    CHECK_EQ_TEXT(t, "a sum", report_string(&run, "findings.0.cause"), "rounding");
    CHECK_CONTAINS(t, "the seed fills the terms", report_string(&run, "findings.0.replay"), " --seed 7 ");
    CHECK(t, "its replay",
          strcmp(run_shell(t, NULL, report_string(&run, "findings.0.replay")).out, run.out) != 0);
    run = WARPSIM(t, "fuzz", TOTAL, "--seed", "7", "--tolerance", "1e-5");
    CHECK_STATUS(t, "a sum within the tolerance", &run, 0);
}

static void test_the_plain_run_counts(struct test *t)
{
    const char *sarif = ws_arena_printf(&t->arena, "%s/out.sarif", temporary_folder(t));
    struct outcome run = WARPSIM(t, "fuzz", "--schedules", "20", "--report", sarif, "ptx_samples/flip.ptx",
                                 "--block", "64", "--arg", "f32[64]=iota", "--arg", "f32[64]=zeros");
    CHECK_EQ_TEXT(t, "a race", report_string(&run, "findings.0.kind"), "race");
    CHECK_CONTAINS(t, "needs no schedule", report_string(&run, "findings.0.schedule"), "plain1");
    CHECK_EQ_TEXT(t, "and what it does", report_string(&run, "findings.1.kind"), "schedule-dependent");
    const char *token = report_string(&run, "findings.1.schedule");
    read_report(t, &run, sarif);
    CHECK_EQ_TEXT(t, "SARIF", report_string(&run, "runs.0.results.1.properties.schedule"), token);
}

static void test_exhaustive(struct test *t)
{
    struct outcome run = WARPSIM(t, "fuzz", "--exhaustive", APPEND);
    CHECK_CONTAINS(t, "the 4! lists", run.err, "(the search is complete), with 24 distinct outcomes");
    CHECK(t, "is not partial", json_is_false(report_at(&run, "partial")));
    run = WARPSIM(t, "fuzz", "--exhaustive", COUNT("count"));
    CHECK_STATUS(t, "a lost update", &run, WS_EXIT_FINDINGS);
    CHECK_EQ(t, "the count is 1, 2 or 3", report_number(&run, "campaign.outcomes"), 3);

    run = WARPSIM(t, "fuzz", "--exhaustive", "--schedules", "5", APPEND);
    CHECK_CONTAINS(t, "a bound", run.err,
                   "under 5 schedules (the search stopped at the bound of `--schedules`)");
    CHECK(t, "is partial", json_is_true(report_at(&run, "partial")));
    run = WARPSIM(t, "fuzz", "--exhaustive", LAUNCH("count_well", "1000"), "--arg", "u32[1]=zeros");
    CHECK_EQ_TEXT(t, "too many threads", report_string(&run, "campaign.search"), "too-wide");
    CHECK_EQ(t, "too many threads", report_number(&run, "campaign.schedules"), 0);
}

static void test_jobs_change_nothing(struct test *t)
{
    struct outcome one = WARPSIM(t, "fuzz", "--jobs", "1", COUNT("count"));
    struct outcome five = WARPSIM(t, "fuzz", "--jobs", "5", COUNT("count"));
    CHECK_EQ_TEXT(t, "the report", five.report_text, one.report_text);
    CHECK_EQ_TEXT(t, "the text", five.err, one.err);
    struct outcome reseeded = WARPSIM(t, "fuzz", "--seed", "1", COUNT("count"));
    CHECK(t, "the seed does",
          !json_equal(report_at(&one, "findings.0.sighting"), report_at(&reseeded, "findings.0.sighting")));
}

static void test_time_and_interruption(struct test *t)
{
    struct outcome run = WARPSIM(t, "fuzz", "--time", "1", COUNT("count_well"));
    CHECK_STATUS(t, "--time", &run, 0);
    CHECK(t, run.err,
          report_number(&run, "campaign.schedules") > 0 && json_is_false(report_at(&run, "partial")));
    run = WARPSIM(t, "fuzz", "--time", "0.2", "--schedules", "1000000000", COUNT("count_well"));
    CHECK_EQ_TEXT(t, "both bounds", report_string(&run, "partial_reason"), "`--time` ran out");

    struct command command = {.words = WORDS("fuzz", "--time", "200", COUNT("count")),
                              .on_terminal = true,
                              .environment = WORDS("TERM=xterm", "NO_COLOR=1"),
                              .signal = SIGINT,
                              .signal_after = "distinct outcomes, 1 failure",
                              .signal_group = true};
    run = run_warpsim(t, command);
    CHECK_STATUS(t, "Ctrl-C", &run, WS_EXIT_FINDINGS);
    CHECK_CONTAINS(t, "the progress line", run.err, " a second, ");
    CHECK_EQ_TEXT(t, "Ctrl-C", report_string(&run, "partial_reason"), "interrupted by SIGINT");
    CHECK_CONTAINS(t, "it still shrinks", report_string(&run, "findings.0.schedule"), "forced1");

    command.words = WORDS("fuzz", "--time", "200", COUNT("count_well"));
    command.signal = SIGTERM;
    command.signal_after = " a second, 1 distinct";
    run = run_warpsim(t, command);
    CHECK_STATUS(t, "SIGTERM", &run, 128 + SIGTERM);
    CHECK(t, run.err, report_number(&run, "campaign.schedules") > 0);
}

/* It has a finding of the plain run, and one that takes a schedule. */
#define FLIP WS_SOURCE_DIR "/ptx_samples/flip.ptx --block 64 --arg 'f32[64]=iota' --arg 'f32[64]=zeros'"

static void test_shards_under_gnu_parallel(struct test *t)
{
    if (!ws_find_program(&t->arena, "parallel")) {
        if (CHECK(t, "CI has GNU parallel", !getenv("CI")))
            test_skip(t, "GNU parallel is not on the PATH");
        return;
    }
    const char *folder = temporary_folder(t);
    struct outcome whole = run_shell(t, folder, PROGRAM " fuzz --schedules 100 --report whole.json " FLIP);
    read_report(t, &whole, ws_arena_printf(&t->arena, "%s/whole.json", folder));
    CHECK_EQ(t, whole.err, report_count(&whole, "findings"), 2);
    run_shell(t, folder,
              "PARALLEL_HOME=. parallel -q " PROGRAM
              " fuzz --jobs 1 --schedules 100 --shard {}/3 --report shard-{}.json " FLIP " ::: 1 2 3");
    struct outcome merged = run_warpsim(
        t, (struct command){.words = WORDS("merge", "shard-2.json", "shard-3.json", "shard-1.json"),
                            .folder = folder});
    CHECK_STATUS(t, "merge", &merged, WS_EXIT_FINDINGS);
    CHECK_EQ_TEXT(t, "as on one machine", merged.report_text, whole.report_text);
    CHECK_CONTAINS(t, "with its command", merged.err, report_string(&whole, "findings.1.replay"));
}

static void test_merge_refuses(struct test *t)
{
    static const char *const cases[][3] = {
        {"1.json", "1.json", "`1.json` repeats shard 1/3"},
        {"1.json", "2.json", "only 2 of the 3 shards have a report"},
        {"1.json", "seeded.json", "`seeded.json` is of another campaign"},
        {"1.json", "run.json", "`run.json` is not the report of a campaign"},
        {"1.json", "newer.json", "has a campaign of version 2"},
        {"1.json", "cut.json", "`cut.json` is not JSON"},
        {"damaged.json", "1.json", "`damaged.json` is damaged: `process` is missing or wrong"},
        {"1.json", "none.json", "none.json"},
    };
    const char *folder = temporary_folder(t);
    run_shell(
        t, folder,
        "w() { " PROGRAM " \"$@\" " TICKETS " --kernel count_well --block 1 --arg 'u32[1]=zeros'; }\n"
        "for k in 1 2; do w fuzz --schedules 6 --shard $k/3 --report $k.json; done\n"
        "w fuzz --schedules 6 --shard 2/3 --seed 1 --report seeded.json; w run --report run.json\n"
        "sed '/campaign/s/\"version\": 1/\"version\": 2/' 2.json >newer.json; head -n 5 2.json >cut.json\n"
        "sed 's/\"process\": 0/\"process\": 9/' 2.json >damaged.json");
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome run = run_warpsim(
            t, (struct command){.words = WORDS("merge", cases[i][0], cases[i][1]), .folder = folder});
        CHECK_STATUS(t, cases[i][2], &run, WS_EXIT_CANNOT_RUN);
        CHECK_CONTAINS(t, cases[i][2], run.err, cases[i][2]);
        CHECK(t, cases[i][2], json_is_true(report_at(&run, "partial")));
    }
}

static void test_token_for_another_launch(struct test *t)
{
    struct outcome run = WARPSIM(t, "run", "--schedule", "pct1-1.l1", COUNT("count_well"));
    CHECK_STATUS(t, "a launch that never comes", &run, 125);
    CHECK_CONTAINS(t, "says so", run.err, "it is for launch 1, and the program made 1");
    run = WARPSIM(t, "run", "--schedule", "pct1-1.l0", COUNT("count_well"));
    CHECK_STATUS(t, "one that does", &run, 0);
}

TEST_MAIN(TEST_CASE(test_token_for_another_launch), TEST_CASE(test_a_lost_update),
          TEST_CASE(test_order_and_rounding), TEST_CASE(test_the_plain_run_counts),
          TEST_CASE(test_exhaustive), TEST_CASE(test_jobs_change_nothing),
          TEST_CASE(test_time_and_interruption), TEST_CASE(test_shards_under_gnu_parallel),
          TEST_CASE(test_merge_refuses))
