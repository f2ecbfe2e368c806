/* Runs the scenarios of calls.cu. The files in h100/ hold what NVIDIA's cuBLAS 13.1 gave on an H100. */
#include <string.h>

#include "tests/command.h"

#define FOLDER WS_SOURCE_DIR "/tests/cublas"
#define SOURCE FOLDER "/calls.cu"

static const char *build(struct test *t)
{
    return compile_cuda(t, SOURCE, WORDS("-arch=sm_90", "-g", "-lcublas", "-lcublasLt", "-lcurand"));
}

static struct outcome play(struct test *t, const char *program, const char *scenario, const char *setting)
{
    return run_warpsim(t, (struct command){.words = WORDS("run", "--allow-no-launches", program, scenario),
                                           .environment = WORDS(setting)});
}

static void test_results(struct test *t)
{
    const char *program = build(t);
    if (!program)
        return;
    struct outcome outcome = play(t, program, "results", NULL);
    CHECK_STATUS(t, "results", &outcome, 0);
    CHECK_EQ_TEXT(t, "results", outcome.out, read_test_file(t, FOLDER "/h100/results.out"));
    CHECK(t, "the report names the call", strstr(outcome.report_text, "`cublasZgemm` ran on the host"));
}

static void test_statuses(struct test *t)
{
    const char *program = build(t);
    if (!program)
        return;
    struct outcome outcome = play(t, program, "statuses", NULL);
    CHECK_STATUS(t, "statuses", &outcome, WS_EXIT_FINDINGS);
    CHECK_EQ_TEXT(t, "statuses", outcome.out, read_test_file(t, FOLDER "/h100/statuses.out"));
}

static void test_any_blas_gives_the_same(struct test *t)
{
    static const char *const settings[] = {"WARPSIM_BLAS", "OPENBLAS_CORETYPE=Prescott",
                                           "OPENBLAS_NUM_THREADS=3"};
    const char *program = build(t);
    if (!program)
        return;
    struct outcome without = play(t, program, "large", "WARPSIM_BLAS=none");
    CHECK_EQ_TEXT(t, "against long doubles", without.out, "0 wrong\n0 wrong\n0 wrong\n");
    CHECK(t, "it prints checksums", strstr(without.err, "checksum"));
    for (size_t i = 0; i < ARRAY_LEN(settings); i++)
        CHECK_EQ_TEXT(t, settings[i], play(t, program, "large", settings[i]).err, without.err);
}

static void test_bugs(struct test *t)
{
    static const struct {
        const char *scenario, *kind, *phrase;
        const char *site; /* Of the call. */
    } bugs[] = {
        {"input_race", "race", "read (2)", "findings.0.sites.1.line"},
        {"output_race", "race", "write (1)", "findings.0.sites.0.line"},
        {"overrun", "out-of-bounds", "writes `C`, which needs 284 bytes from byte 0",
         "findings.0.sites.0.line"},
        {"short_column", "api-error", "CUBLAS_STATUS_INVALID_VALUE: `ldc` is 7", "findings.0.sites.0.line"},
        {"host_matrix", "out-of-bounds", "reads `A` at an address that is in no", "findings.0.sites.0.line"},
        {"device_scalar", "api-error", "`beta` should be on the host", "findings.0.sites.0.line"},
        {"unwritten_sum", "uninitialized-read", "reads `C` from uninitialised", "findings.0.sites.0.line"},
        {"undefined_factor", "uninitialized-read", "goes into `A` of `cublasSgemm`",
         "findings.0.sites.1.line"},
        {"freed", "use-after-free", "reads `A` from memory that was freed", "findings.0.sites.0.line"},
        {"gap", "uninitialized-read", "reads `A` from uninitialised", "findings.0.sites.0.line"},
    };
    const char *program = build(t);
    for (size_t i = 0; program && i < ARRAY_LEN(bugs); i++) {
        const char *name = bugs[i].scenario;
        struct outcome faulty = WARPSIM(t, "run", program, name),
                       fixed = WARPSIM(t, "run", program, name, "fixed");
        CHECK_STATUS(t, name, &fixed, 0);
        CHECK_STATUS(t, name, &faulty, WS_EXIT_FINDINGS);
        if (!CHECK_EQ(t, name, report_count(&faulty, "findings"), 1))
            continue;
        const char *message = report_string(&faulty, "findings.0.message");
        CHECK_EQ_TEXT(t, name, report_string(&faulty, "findings.0.kind"), bugs[i].kind);
        CHECK(t, message, strstr(message, bugs[i].phrase));
        CHECK_EQ(t, name, report_number(&faulty, bugs[i].site), line_holding(t, SOURCE, "// the product"));
    }
}

static void test_other_calls_fail_by_name(struct test *t)
{
    static const char *const names[] = {"cublasSger", "curandCreateGenerator"};
    const char *program = build(t);
    for (size_t i = 0; program && i < ARRAY_LEN(names); i++) {
        struct outcome outcome = play(t, program, names[i], NULL);
        CHECK_STATUS(t, names[i], &outcome, WS_EXIT_CANNOT_RUN);
        CHECK(t, outcome.err, strstr(outcome.err, ws_arena_printf(&t->arena, "NVIDIA's `%s", names[i])));
    }
}

static void test_node_of_a_call(struct test *t)
{
    const char *program = build(t);
    if (!program)
        return;
    struct outcome outcome = play(t, program, "node", NULL);
    CHECK_EQ_TEXT(t, "it can be disabled", outcome.out, "cudaSuccess\n");
    CHECK_STATUS(t, "it has no parameters", &outcome, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "the reason", outcome.err, "the kernel behind a call of cuBLAS");
}

/* Linked against a library of that release which is not there when the program runs. */
static void test_release_12(struct test *t)
{
    const char *folder = temporary_folder(t);
    write_test_file(t, folder, "stub.c", "int cublasCreate_v2(void *handle) { return 1; }\n");
    write_test_file(t, folder, "stub.map", "libcublas.so.12 { *; };\n");
    write_test_file(
        t, folder, "main.c",
        "int cublasCreate_v2(void *);\nint main(void) { void *h; return cublasCreate_v2(&h); }\n");
    const char *script =
        "cc -shared stub.c -Wl,-soname,libcublas.so.12,--version-script=stub.map -o stub.so && "
        "cc main.c stub.so -o main && rm stub.so";
    struct outcome built =
        run_command(t, (struct command){.words = WORDS("sh", "-c", script), .folder = folder});
    CHECK_STATUS(t, "cc", &built, 0);
    struct outcome outcome = play(t, ws_arena_printf(&t->arena, "%s/main", folder), NULL, NULL);
    CHECK_STATUS(t, "cublasCreate", &outcome, 0);
    CHECK(t, outcome.err, !strstr(outcome.err, "version"));
}

static void test_repeats_can_be_skipped(struct test *t)
{
    const char *program = build(t);
    if (!program)
        return;
    struct outcome outcome = WARPSIM(t, "run", "--launches-per-shape", "2", program, "repeats");
    CHECK_EQ_TEXT(t, "two sums of eight ones", outcome.out, "16\n");
    CHECK_CONTAINS(t, "the report", outcome.err, "skipped 3 calls of `cublasSgemm");
    outcome = WARPSIM(t, "run", "--skip-others", program, "repeats");
    CHECK_EQ_TEXT(t, "no sum", outcome.out, "0\n");
    CHECK_CONTAINS(t, "the report", outcome.err, "`--skip-others` skipped 5 calls of `cublasSgemm");
}

static void test_missing_lists_give_no_finding(struct test *t)
{
    const char *program = build(t);
    if (!program)
        return;
    struct outcome outcome = WARPSIM(t, "run", "--launches-per-shape", "1", program, "lists", "fixed");
    CHECK_STATUS(t, "a list is left out", &outcome, 0);
    CHECK_EQ_TEXT(t, "a list is left out", outcome.out, "cudaSuccess\n");
    CHECK_CONTAINS(t, "a list is left out", report_string(&outcome, "partial_reason"), "withheld 1 finding");
    outcome = WARPSIM(t, "run", "--launches-per-shape", "2", program, "lists");
    CHECK_EQ_TEXT(t, "a list is wrong", report_string(&outcome, "findings.0.kind"), "out-of-bounds");
}

TEST_MAIN(TEST_CASE(test_missing_lists_give_no_finding), TEST_CASE(test_repeats_can_be_skipped),
          TEST_CASE(test_results), TEST_CASE(test_statuses), TEST_CASE(test_any_blas_gives_the_same),
          TEST_CASE(test_bugs), TEST_CASE(test_other_calls_fail_by_name), TEST_CASE(test_node_of_a_call),
          TEST_CASE(test_release_12))
