/* What `warpsim fuzz` takes for a failure in a whole program, and how `run` repeats it. */
#include <string.h>

#include "tests/command.h"

#define SOURCE "tests/cli/inputs/fuzzed.cu"
#define FUZZ "fuzz", "--schedules", "24"

static const char *build(struct test *t)
{
    return compile_cuda(t, SOURCE, WORDS("-arch=sm_90"));
}

static struct outcome run_shell(struct test *t, const char *line)
{
    return run_command(t, (struct command){.words = WORDS("sh", "-c", line ? line : "exit 1")});
}

static void test_what_is_no_failure(struct test *t)
{
    static const char *const cases[][2] = {
        {"sorted", "from 0 to 7\n"},
        {"timings", "32 turns in "},
        {"cycles", "cycles:\n0 took "},
        {"greetings", "before\nblock 0\nblock 1\nblock 2\nafter\n"},
    };
    const char *program = build(t);
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        struct outcome run = WARPSIM(t, FUZZ, program, cases[i][0]);
        CHECK_STATUS(t, cases[i][0], &run, 0);
        CHECK_EQ(t, run.err, report_count(&run, "findings"), 0);
        CHECK_EQ(t, run.err, report_count(&run, "remarks"), 0);
        CHECK_EQ(t, cases[i][0], report_number(&run, "campaign.schedules"), 24);
        CHECK(t, run.out, strstr(run.out, cases[i][1]) == run.out && !strstr(run.out + 1, cases[i][1]));
    }
}

static void test_what_is_a_failure(struct test *t)
{
    static const struct {
        const char *name, *cause, *message, *note;
    } cases[] = {
        {"output", "value", "the program's output changes with the schedule",
         "line 2 of standard output is `elected 107`, and under the plain schedule `elected 100`"},
        {"status", "value", "the program's exit status changes with the schedule",
         "the status is 3, and under the plain schedule 0"},
        {"rounding", "rounding", "the program's output changes with the schedule, only by float rounding",
         "line 1 of standard output is `sum=0.9"},
        {"timed_output", "value", "the program's output changes with the schedule", ": 107`"},
        {"announcement", "value", "the program's output changes with the schedule", "is `block 7 won`"},
        {"streams", "value", "the program's output changes with the schedule", "is `stream 2`"},
    };
    const char *program = build(t);
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        struct outcome run = WARPSIM(t, FUZZ, program, cases[i].name);
        CHECK_STATUS(t, cases[i].name, &run, WS_EXIT_FINDINGS);
        CHECK_EQ(t, run.err, report_count(&run, "findings"), 1);
        CHECK_EQ_TEXT(t, run.err, report_string(&run, "findings.0.kind"), "schedule-dependent");
        CHECK_EQ_TEXT(t, run.err, report_string(&run, "findings.0.cause"), cases[i].cause);
        CHECK_EQ_TEXT(t, run.err, report_string(&run, "findings.0.message"), cases[i].message);
        CHECK_CONTAINS(t, run.err, report_string(&run, "findings.0.notes.0"), cases[i].note);
    }
}

static void test_a_change_is_traced_and_repeated(struct test *t)
{
    const char *program = build(t);
    if (!program)
        return;
    struct outcome run = WARPSIM(t, FUZZ, "--checks", "all", "--", program, "output", "it's odd");
    CHECK_EQ(t, "the first launch that differs", report_number(&run, "findings.0.launch"), 1);
    CHECK_CONTAINS(t, "the first buffer", run.err,
                   "u32 element 5 of a buffer of 32 bytes: it is 107, and under the plain schedule 100\n");
    CHECK_EQ(t, "its line", report_number(&run, "findings.0.sites.0.line"),
             line_holding(t, WS_SOURCE_DIR "/" SOURCE, "the store that differs"));
    CHECK_EQ(t, "one forced choice is enough", report_count(&run, "findings.0.story"), 1);

    const char *replay = report_string(&run, "findings.0.replay");
    CHECK_EQ_TEXT(t, "the command", replay,
                  ws_arena_printf(&t->arena, "%s run --schedule %s --checks all -- %s output 'it'\\''s odd'",
                                  WARPSIM_PATH, report_string(&run, "findings.0.schedule"), program));
    CHECK_CONTAINS(t, "it is printed", run.err, ws_arena_printf(&t->arena, "  repeat: %s\n", replay));
    struct outcome again = run_shell(t, replay);
    CHECK_EQ_TEXT(t, again.err, again.out, "start\nelected 107\n");
    CHECK_CONTAINS(t, "the story is told again", again.err,
                   ws_arena_printf(&t->arena, "story: %s\n", report_string(&run, "findings.0.story.0")));
}

static void test_allowances(struct test *t)
{
    static const struct {
        const char *option, *value, *name;
        int status;
    } cases[] = {
        {"--tolerance", "1e-5", "rounding", 0},
        {"--tolerance", "1e-9", "rounding", WS_EXIT_FINDINGS},
        {"--tolerance", "0.5", "output", WS_EXIT_FINDINGS}, /* Whole numbers get none. */
        {"--checks", "race", "output", 0},
    };
    const char *program = build(t);
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        struct outcome run = WARPSIM(t, FUZZ, cases[i].option, cases[i].value, program, cases[i].name);
        CHECK_STATUS(t, cases[i].value, &run, cases[i].status);
    }
}

static void test_input_is_replayed(struct test *t)
{
    static const struct {
        const char *before, *after;
        int status;
    } cases[] = {
        {"echo show |", "", WS_EXIT_FINDINGS},
        {"echo hide |", "", 0},
        {"yes show |", "", WS_EXIT_FINDINGS},
        {"{ read -r first;", "; } <words", WS_EXIT_FINDINGS},
        {"", "<words", 0},
    };
    const char *program = build(t), *folder = temporary_folder(t);
    write_test_file(t, folder, "words", "hide\nshow\n");
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        const char *line = ws_arena_printf(&t->arena, "cd %s; %s %s fuzz --schedules 24 %s input %s", folder,
                                           cases[i].before, WARPSIM_PATH, program, cases[i].after);
        struct outcome run = run_shell(t, line);
        CHECK_STATUS(t, line, &run, cases[i].status);
        CHECK_EQ_TEXT(t, line, run.out, cases[i].status ? "show 100\n" : "hide 0\n");
    }
}

static void test_runs_are_forked_where_they_can_be(struct test *t)
{
    const char *program = build(t), *folder = temporary_folder(t);
    if (!program)
        return;
    struct command command = {.words = WORDS(FUZZ, "--jobs", "1", program, "output"),
                              .folder = folder,
                              .environment = WORDS("COUNT_STARTS=starts")};
    struct outcome forked = run_warpsim(t, command);
    const char *starts = ws_arena_printf(&t->arena, "%s/starts", folder);
    CHECK_EQ_TEXT(t, "the plain run, and the copy", read_test_file(t, starts), "..");

    command.words = WORDS(FUZZ, "--", "sh", "-c", "echo first; \"$0\" greetings; \"$0\" output", program);
    struct outcome afresh = run_warpsim(t, command);
    CHECK_STATUS(t, "a script", &afresh, WS_EXIT_FINDINGS);
    CHECK(t, "each of its runs starts afresh", strlen(read_test_file(t, starts)) > 48);
    CHECK_EQ(t, "the process that differs", report_number(&afresh, "findings.0.process"), 1);
    CHECK_EQ_TEXT(t, "and its kernel", report_string(&afresh, "findings.0.kernel"), "elect(int*)");
    CHECK_EQ(t, "it fails as often", report_number(&afresh, "findings.0.sighting.schedules"),
             report_number(&forked, "findings.0.sighting.schedules"));
    CHECK_CONTAINS(t, "its replay", run_shell(t, report_string(&afresh, "findings.0.replay")).out,
                   "elected 107");

    command.words = WORDS(FUZZ, program, "once");
    struct outcome refused = run_warpsim(t, command);
    CHECK_STATUS(t, "a program that runs only once", &refused, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "a program that runs only once", refused.err, "no kernel when it was run again");
}

static void test_programs_that_misbehave(struct test *t)
{
    const char *program = build(t);
    if (!program)
        return;
    struct outcome run = run_warpsim(
        t, (struct command){.words = WORDS(FUZZ, program, "drifting"), .folder = temporary_folder(t)});
    CHECK_STATUS(t, "data that drifts", &run, 0);
    CHECK_CONTAINS(t, "data that drifts", run.err, "some results differ between runs of one schedule");

    run = WARPSIM(t, FUZZ, "--time", "4", "--scheduler", "reverse", "--jobs", "1", program, "hanging");
    CHECK_EQ_TEXT(t, "a host that hangs", report_string(&run, "partial_reason"), "`--time` ran out");
    CHECK_CONTAINS(t, "a host that hangs", run.err, "warning: schedule reverse1-0.");
}

static void test_held_work_runs(struct test *t)
{
    const char *program = build(t);
    if (!program)
        return;
    struct outcome run = WARPSIM(t, "run", "--scheduler", "random", "--seed", "5", program, "unawaited");
    CHECK_EQ_TEXT(t, "at exit", report_string(&run, "findings.0.kind"), "race");
    CHECK_CONTAINS(t, "its token", report_string(&run, "findings.0.schedule"), "random1-5.p");
    CHECK_CONTAINS(t, "its command", run.err, " run --schedule random1-5.p");
    run = WARPSIM(t, "run", "--scheduler", "random", program, "polling");
    CHECK_STATUS(t, "while the host makes no call", &run, 0);
    CHECK_EQ_TEXT(t, "while the host makes no call", run.out, "echo 42\n");
}

static void test_one_launch_of_a_program(struct test *t)
{
    const char *program = build(t);
    if (!program)
        return;
    struct outcome run = WARPSIM(t, FUZZ, "--kernel", "append", program, "sorted");
    CHECK_STATUS(t, "an append", &run, 0);
    CHECK_CONTAINS(t, "an append", run.err,
                   "warning[schedule-dependent]: `list` has the same elements in another");

    run = WARPSIM(t, FUZZ, "--launch", "0", program, "output");
    CHECK_STATUS(t, "the launch that is sound", &run, 0);
    run = WARPSIM(t, FUZZ, "--kernel", "*", program, "output");
    CHECK_EQ(t, "each launch in turn", report_number(&run, "campaign.schedules"), 48);
    CHECK_EQ(t, run.err, report_number(&run, "findings.0.launch"), 1);
    CHECK_EQ_TEXT(t, "its replay", run_shell(t, report_string(&run, "findings.0.replay")).out,
                  "start\nelected 107\n");

    run =
        WARPSIM(t, "fuzz", "--schedules", "1", "--scheduler", "greedy", "--launch", "0", program, "polling");
    CHECK_STATUS(t, "a launch that waits for the host", &run, 0);
    CHECK_CONTAINS(t, "a launch that waits for the host", run.err, "cannot run apart from its program");
}

TEST_MAIN(TEST_CASE(test_what_is_no_failure), TEST_CASE(test_what_is_a_failure),
          TEST_CASE(test_a_change_is_traced_and_repeated), TEST_CASE(test_allowances),
          TEST_CASE(test_input_is_replayed), TEST_CASE(test_runs_are_forked_where_they_can_be),
          TEST_CASE(test_programs_that_misbehave), TEST_CASE(test_held_work_runs),
          TEST_CASE(test_one_launch_of_a_program))
