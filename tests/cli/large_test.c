/* The options for work that is sized for a GPU. */
#include <string.h>

#include "tests/command.h"

#define SKIP_REPEATS "--launches-per-shape", "1"
#define SOME_BLOCKS "--blocks", "4"

static const char *program(struct test *t)
{
    return compile_cuda(t, "tests/cli/inputs/large.cu", WORDS("-arch=sm_90"));
}

static void test_missing_values_give_no_finding(struct test *t)
{
    static const struct {
        const char *name, *option, *value;
    } cases[] = {
        {"gather", SKIP_REPEATS},  {"scatter", SKIP_REPEATS},   {"assert", SKIP_REPEATS},
        {"wait", SKIP_REPEATS},    {"by kernel", SKIP_REPEATS}, {"by copy", SKIP_REPEATS},
        {"by host", SKIP_REPEATS}, {"count", SKIP_REPEATS},     {"wait", SOME_BLOCKS},
        {"relay", SOME_BLOCKS},    {"stack", SKIP_REPEATS},
    };
    const char *path = program(t);
    for (size_t i = 0; path && i < ARRAY_LEN(cases); i++) {
        const char *name = cases[i].name;
        struct outcome run = WARPSIM(t, "run", path, name);
        CHECK_STATUS(t, name, &run, 0);
        CHECK_EQ(t, name, json_is_true(report_at(&run, "partial")), false);
        run = WARPSIM(t, "run", cases[i].option, cases[i].value, path, name);
        CHECK_STATUS(t, name, &run, 0);
        CHECK_EQ(t, name, report_count(&run, "findings"), 0);
        CHECK_CONTAINS(t, name, report_string(&run, "partial_reason"), "withheld 1 finding");
        CHECK_CONTAINS(t, name, run.err, "the program's own check of its results may fail");
        CHECK_EQ_TEXT(t, name, run.out, "end\n");
    }
}

static void test_missing_writes_count_as_made(struct test *t)
{
    const char *path = program(t);
    if (!path)
        return;
    struct outcome run = WARPSIM(t, "run", SKIP_REPEATS, path, "warm-up");
    CHECK_STATUS(t, "a skipped launch", &run, 0);
    run = WARPSIM(t, "run", SOME_BLOCKS, path, "warm-up");
    CHECK_STATUS(t, "skipped blocks", &run, 0);
    run = WARPSIM(t, "run", SOME_BLOCKS, path, "packed argument");
    CHECK_STATUS(t, "a pointer in a packed argument", &run, 0);
    run = WARPSIM(t, "run", SOME_BLOCKS, path, "packed in memory");
    CHECK_STATUS(t, "a pointer that is loaded in pieces", &run, 0);
}

static void test_bugs_are_still_found(struct test *t)
{
    static const struct {
        const char *name, *option, *value, *kind;
    } cases[] = {
        {"race in shared", SOME_BLOCKS, "race"},
        {"fault and then race", SKIP_REPEATS, "race"},
        {"race of neighbours", SOME_BLOCKS, "race"},
        {"overrun", SOME_BLOCKS, "out-of-bounds"},
        {"unset indices", SKIP_REPEATS, "uninitialized-read"},
        {"unset input", SOME_BLOCKS, "uninitialized-read"},
        {"cleared indices", SKIP_REPEATS, "out-of-bounds"},
    };
    const char *path = program(t);
    for (size_t i = 0; path && i < ARRAY_LEN(cases); i++) {
        struct outcome run = WARPSIM(t, "run", cases[i].option, cases[i].value, path, cases[i].name);
        CHECK_STATUS(t, cases[i].name, &run, WS_EXIT_FINDINGS);
        CHECK_EQ(t, cases[i].name, report_count(&run, "findings"), 1);
        CHECK_EQ_TEXT(t, cases[i].name, report_string(&run, "findings.0.kind"), cases[i].kind);
    }
}

static void test_choice_of_blocks(struct test *t)
{
    const char *path = program(t);
    if (!path)
        return;
    struct outcome run = WARPSIM(t, "run", "--blocks", "8", path, "plane");
    CHECK_EQ_TEXT(t, "corners and neighbours", run.out, "0,0 1,0 9,0 0,1 9,8 0,9 8,9 9,9 end\n");
    CHECK_CONTAINS(t, "what is left", run.err, "`--blocks` left out 92 blocks of `name_block`");
    CHECK_EQ(t, "what is left", report_number(&run, "left_out.1.blocks"), 92);
    run = WARPSIM(t, "run", "--blocks", "3", path, "clusters");
    CHECK_EQ_TEXT(t, "whole clusters", run.out, "0 1 98 99 end\n");
    run = WARPSIM(t, "run", SOME_BLOCKS, path, "cooperative");
    CHECK_STATUS(t, "a cooperative launch runs whole", &run, 0);
    CHECK_EQ(t, "a cooperative launch runs whole", report_count(&run, "left_out"), 1);
    run = WARPSIM(t, "run", "--blocks", "64", path, "gather");
    CHECK_EQ(t, "all fit", json_is_true(report_at(&run, "partial")), false);
}

static void test_last_block_is_mentioned(struct test *t)
{
    static const char note[] = "`count_blocks` tests the result of a global atomic";
    const char *path = program(t);
    if (!path)
        return;
    struct outcome run = WARPSIM(t, "run", path, "last block");
    CHECK_EQ_TEXT(t, "in full", run.out, "last end\n");
    CHECK(t, "in full", !strstr(run.err, note));
    run = WARPSIM(t, "run", SOME_BLOCKS, path, "last block");
    CHECK_EQ_TEXT(t, "in part", run.out, "end\n");
    CHECK_CONTAINS(t, "in part", run.err, note);
    CHECK(t, "an atomic that only gives an index", !strstr(run.err, "`append` tests"));
}

static void test_sample_on_several_threads(struct test *t)
{
    const char *path = program(t);
    if (!path)
        return;
    struct outcome run = WARPSIM(t, "run", "--jobs", "2", "--blocks", "60000", path, "race of the last two");
    CHECK_EQ(t, "one block", report_number(&run, "findings.0.sites.0.block.0"), 999998);
    CHECK_EQ(t, "the other", report_number(&run, "findings.0.sites.1.block.0"), 999999);
}

static void test_counts_of_launches(struct test *t)
{
    const char *path = program(t);
    if (!path)
        return;
    struct outcome run = WARPSIM(t, "run", "--stop-after", "2", path, "overrun");
    CHECK_STATUS(t, "stopped", &run, 0);
    CHECK_EQ(t, "stopped", report_count(&run, "launches"), 2);
    CHECK_EQ_TEXT(t, "stopped", report_string(&run, "partial_reason"), "`--stop-after` ended the program");
    CHECK_EQ_TEXT(t, "stopped", run.out, "");
    run = WARPSIM(t, "run", "--stop-after", "3", path, "gather");
    CHECK_EQ(t, "no launch is left", json_is_true(report_at(&run, "partial")), false);
    run = WARPSIM(t, "run", SKIP_REPEATS, "--launch", "1", path, "gather");
    CHECK_EQ(t, "a chosen repeat runs", report_count(&run, "launches"), 3);
}

static void test_skipping_others(struct test *t)
{
    const char *path = program(t);
    if (!path)
        return;
    struct outcome run = WARPSIM(t, "run", "--skip-others", "--kernel", "flip*", path, "race in shared");
    CHECK_EQ_TEXT(t, "a bug", report_string(&run, "findings.0.kind"), "race");
    CHECK_EQ(t, "only it runs", report_count(&run, "launches"), 1);
    CHECK_EQ_TEXT(t, "the cause", report_string(&run, "left_out.0.cause"), "other-launches");
    CHECK_CONTAINS(t, "the caveat", run.err, "may fail, or pass and mean nothing");
    run = WARPSIM(t, "run", "--skip-others", "--launch", "2", path, "gather");
    CHECK_STATUS(t, "missing indices", &run, 0);
    CHECK_EQ_TEXT(t, "missing indices", report_string(&run, "partial_reason"),
                  "`--skip-others` skipped 2 launches; gave up 64 blocks; withheld 1 finding");
    run = WARPSIM(t, "run", "--skip-others", "--launch", "9", path, "gather");
    CHECK_STATUS(t, "nothing is chosen", &run, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "nothing is chosen", run.err,
                   "made 3, numbered from 0 in each process, of `number`, `gather`");
}

static void test_time(struct test *t)
{
    const char *path = program(t);
    if (!path)
        return;
    struct outcome run = WARPSIM(t, "run", "--time", "1", path, "endless");
    CHECK_STATUS(t, "in a launch", &run, WS_EXIT_FINDINGS);
    CHECK_EQ_TEXT(t, "in a launch", report_string(&run, "partial_reason"), "`--time` ran out");
    CHECK_EQ(t, "in a launch", json_is_true(report_at(&run, "launches.2.ended")), false);
    run = WARPSIM(t, "run", "--time", "0.1", "sleep", "300");
    CHECK_STATUS(t, "in host code", &run, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "in host code", run.err, "`--time` ran out before any launch was checked");
    CHECK_CONTAINS(t, "in host code", run.err, "`--time` ran out");
}

static void test_fuzzing(struct test *t)
{
    const char *path = program(t);
    if (!path)
        return;
    struct outcome run = WARPSIM(t, "fuzz", "--schedules", "20", SOME_BLOCKS, SKIP_REPEATS, path, "gather");
    CHECK_STATUS(t, "silent", &run, 0);
    CHECK_EQ(t, "silent", report_number(&run, "campaign.schedules"), 20);
    run = WARPSIM(t, "fuzz", "--schedules", "20", SOME_BLOCKS, "--kernel", "relay", path, "relay");
    CHECK_EQ(t, "one launch", report_count(&run, "findings"), 0);
    run = WARPSIM(t, "fuzz", "--schedules", "20", SOME_BLOCKS, path, "race of neighbours");
    CHECK_STATUS(t, "a race", &run, WS_EXIT_FINDINGS);
}

static void test_merging_shards(struct test *t)
{
    const char *path = program(t);
    if (!path)
        return;
    struct outcome shard =
        WARPSIM(t, "fuzz", "--schedules", "2", "--shard", "1/1", SOME_BLOCKS, path, "plane");
    const char *report = write_test_file(t, temporary_folder(t), "shard.json", shard.report_text);
    struct outcome merged = WARPSIM(t, "merge", report);
    CHECK_EQ(t, "what was left out", report_count(&merged, "left_out"), 2);
    CHECK_EQ_TEXT(t, "as on one machine", merged.report_text, shard.report_text);
}

TEST_MAIN(TEST_CASE(test_missing_values_give_no_finding), TEST_CASE(test_missing_writes_count_as_made),
          TEST_CASE(test_bugs_are_still_found), TEST_CASE(test_choice_of_blocks),
          TEST_CASE(test_last_block_is_mentioned), TEST_CASE(test_sample_on_several_threads),
          TEST_CASE(test_counts_of_launches), TEST_CASE(test_time), TEST_CASE(test_skipping_others),
          TEST_CASE(test_fuzzing), TEST_CASE(test_merging_shards))
