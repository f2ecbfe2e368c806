/* Runs the scenarios in programs/. What they should print was recorded on an H100, by record.sh. */
#include "tests/cuda/scenarios.h"

static const char *build_calls(struct test *t)
{
    return build(t, WORDS("documented", "failures", "hazards", "queries"), "-g");
}

static void test_abi(struct test *t)
{
    if (!test_needs_nvcc(t))
        return;
    const char *object = ws_arena_printf(&t->arena, "%s/abi.o", temporary_folder(t));
    struct outcome outcome =
        run_command(t, (struct command){.words = WORDS("nvcc", "-std=c++17", "-x", "c++", "-I.", "-c",
                                                       "tests/cuda/programs/abi.cu", "-o", object)});
    CHECK_STATUS(t, "declarations", &outcome, 0);
}

static void test_queries(struct test *t)
{
    play_silently(t, build_calls(t),
                  WORDS("error_texts", "attributes", "properties", "settings", "kernels", "pointers"));
}

static void test_documented_calls(struct test *t)
{
    static const struct {
        const char *scenario;
        int errors;
    } cases[] = {
        {"bank_sizes", 0},
        {"spare_shared", 0},
        {"bus_id", 0},
        {"initialising", 0},
        {"stream_ids", 0},
        {"mistakes", 5},
        {"prefetch_between", 1},
        {"prefetch_between_fixed", 0},
        {"misplaced_children", 1},
        {"freeing_graphs", 1},
    };
    const char *program = build_calls(t);
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        const char *label = cases[i].scenario;
        struct outcome outcome = play(t, program, label);
        CHECK_STATUS(t, label, &outcome, cases[i].errors ? WS_EXIT_FINDINGS : 0);
        CHECK_EQ_TEXT(t, label, outcome.out, "");
        CHECK_EQ(t, label, report_count(&outcome, "findings"), cases[i].errors);
    }
}

/* A schedule holds the earlier work back until the copy waits for it. */
static void test_copy_reads_after_earlier_work(struct test *t)
{
    const char *program = build_calls(t);
    for (const char *const *name = WORDS("copy_after_host_function", "copy_after_graph"); program && *name;
         name++) {
        struct outcome outcome =
            WARPSIM(t, "run", "--allow-no-launches", "--scheduler", "random", program, *name);
        check_silent(t, *name, &outcome);
        CHECK_EQ_TEXT(t, *name, outcome.out, "");
    }
}

static void test_correct_programs(struct test *t)
{
    const char *const *scenarios = WORDS("symbols", "memory_kinds", "pitched", "launches", "streams",
                                         "printing", "threads", "handshake");
    play_silently(t, build(t, WORDS("correct"), NULL), scenarios);
    play_silently(t, build(t, WORDS("correct"), "--default-stream=per-thread"), scenarios);
}

static void test_failed_calls(struct test *t)
{
    /* The counts are of the program's failing lines, less the probes. */
    static const struct {
        const char *scenario;
        int errors, warnings;
    } cases[] = {
        {"bad_launches", 17, 0}, {"bad_allocations", 23, 4}, {"bad_copies", 19, 0},
        {"bad_handles", 20, 0},  {"last_error", 2, 0},       {"use_after_fork", 1, 0},
    };
    const char *program = build_calls(t);
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        const char *label = cases[i].scenario;
        struct outcome outcome = play_as_recorded(t, program, label);
        CHECK_STATUS(t, label, &outcome, WS_EXIT_FINDINGS);
        CHECK_EQ(t, label, count_findings(&outcome, "kind", "api-error"),
                 cases[i].errors + cases[i].warnings);
        CHECK_EQ(t, label, count_findings(&outcome, "severity", "warning"), cases[i].warnings);
    }
}

static void test_faults_are_reported_once(struct test *t)
{
    static const struct {
        const char *scenario, *kind, *on_stderr;
    } cases[] = {
        {"sticky_fault", "out-of-bounds", ""},
        {"misaligned_fault", "misaligned", ""},
        {"trap_fault", "assertion", ""},
        {"assert_fault", "assertion",
         "void insist(int): block: [0,0,0], thread: [0,0,0] Assertion `value == 1` failed.\n"},
    };
    const char *program = build_calls(t);
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        struct outcome outcome = play_as_recorded(t, program, cases[i].scenario);
        check_one_finding(t, cases[i].scenario, &outcome, cases[i].kind);
        CHECK_CONTAINS(t, cases[i].scenario, outcome.err, cases[i].on_stderr);
    }
}

static void test_hazards(struct test *t)
{
    static const struct {
        const char *scenario, *out;
        const char *kind, *message; /* NULL for a correct one. */
    } cases[] = {
        /* Whether each call makes the host wait was timed on an H100. */
        {"after_memset", "", "race", ""},
        {"after_device_copy", "", "race", ""},
        {"after_async_upload", "", "race", ""},
        {"after_pinned_download", "", "race", ""},
        {"after_free_async", "", "race", ""},
        {"after_host_function", "", "race", ""},
        {"after_pinned_memset", "", NULL, NULL},
        {"after_upload", "", NULL, NULL},
        {"after_pageable_download", "", NULL, NULL},
        {"after_free", "", NULL, NULL},
        {"after_free_host", "", NULL, NULL},
        {"after_query", "", NULL, NULL},

        {"waits_for_nobody", "cudaDeviceSynchronize(): cudaErrorLaunchTimeout\n", "deadlock", ""},
        {"waits_for_joiner", "cudaDeviceSynchronize(): cudaErrorLaunchTimeout\n", "deadlock", ""},
        {"waits_for_sleeper", "cudaDeviceSynchronize(): cudaSuccess\n", NULL, NULL},
        {"waits_for_launcher", "cudaStreamSynchronize(first): cudaSuccess\n", NULL, NULL},
        {"frees_behind_stall", "*result = 9\n", NULL, NULL},

        {"copies_too_much", "", "api-error",
         "the destination needs 44 bytes from the start of a device allocation of 40 bytes"},
        {"uses_dead_stream", "", "api-error", "the stream was destroyed by `cudaDeviceReset`"},
        {"reads_device_memory", "", "out-of-bounds",
         "the host crashed on a read at the start of a device allocation of 40 bytes"},
        {"probes", "", NULL, NULL},
        {"fails_while_exiting", "", NULL, NULL},
    };
    const char *program = build_calls(t);
    for (size_t i = 0; program && i < ARRAY_LEN(cases); i++) {
        const char *label = cases[i].scenario;
        struct outcome outcome = play(t, program, label);
        CHECK_EQ_TEXT(t, label, outcome.out, cases[i].out);
        if (cases[i].kind) {
            check_one_finding(t, label, &outcome, cases[i].kind);
            CHECK_CONTAINS(t, label, report_string(&outcome, "findings.0.message"), cases[i].message);
        } else {
            check_silent(t, label, &outcome);
        }
    }
}

static int64_t line_of(struct test *t, const char *marker)
{
    return line_holding(t, FOLDER "/programs/hazards.cu", marker);
}

static void test_one_finding_per_site(struct test *t)
{
    const char *program = build_calls(t);
    if (!program)
        return;
    struct outcome outcome = play(t, program, "repeats_mistakes");
    CHECK_EQ(t, "a launch, and two calls through one C++ wrapper", report_count(&outcome, "findings"), 3);
    CHECK_EQ(t, "count", report_number(&outcome, "findings.0.count"), 3);
    CHECK_EQ(t, "line", report_number(&outcome, "findings.0.sites.0.line"), line_of(t, "<<<1, 1500>>>"));
    CHECK_CONTAINS(t, "size", report_string(&outcome, "findings.0.message"), "1500 threads");
    CHECK_EQ_TEXT(t, "kernel", report_string(&outcome, "findings.0.kernel"), "assign(int*, int)");
}

static void test_double_free_tells_its_history(struct test *t)
{
    const char *program = build_calls(t);
    if (!program)
        return;
    struct outcome outcome = play(t, program, "frees_twice");
    check_one_finding(t, "finding", &outcome, "api-error");
    CHECK_EQ(t, "failed", report_number(&outcome, "findings.0.sites.0.line"), line_of(t, "// failed"));
    CHECK_EQ(t, "freed", report_number(&outcome, "findings.0.sites.1.line"), line_of(t, "// freed"));
    CHECK_EQ(t, "allocated", report_number(&outcome, "findings.0.sites.2.line"), line_of(t, "// allocated"));
}

static void test_lost_output_is_explained(struct test *t)
{
    const char *program = build_calls(t);
    if (!program)
        return;
    struct outcome outcome = play(t, program, "never_synchronises");
    check_silent(t, "no finding", &outcome);
    CHECK_CONTAINS(t, "remark", outcome.err, "call `cudaDeviceSynchronize()` before the program exits");
}

static void test_unbuilt_call_fails_by_name(struct test *t)
{
    const char *program = build_calls(t);
    if (!program)
        return;
    struct outcome outcome = play(t, program, "uses_graphics");
    CHECK_STATUS(t, "status", &outcome, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "name", outcome.err, "`cudaGraphicsUnregisterResource`");
    CHECK_EQ_TEXT(t, "output so far", outcome.out, "before\n");
}

TEST_MAIN(TEST_CASE(test_abi), TEST_CASE(test_queries), TEST_CASE(test_documented_calls),
          TEST_CASE(test_copy_reads_after_earlier_work), TEST_CASE(test_correct_programs),
          TEST_CASE(test_failed_calls), TEST_CASE(test_faults_are_reported_once), TEST_CASE(test_hazards),
          TEST_CASE(test_one_finding_per_site), TEST_CASE(test_double_free_tells_its_history),
          TEST_CASE(test_lost_output_is_explained), TEST_CASE(test_unbuilt_call_fails_by_name))
