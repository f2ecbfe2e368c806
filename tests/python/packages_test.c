/* Runs the Python programs in programs/, in the environment that `./dev test` makes. */
#include <string.h>
#include <unistd.h>

#include "tests/command.h"

#define PYTHON (WS_BUILD_DIR "/python/bin/python3")
#define FOLDER WS_SOURCE_DIR "/tests/python/programs/"
#define TRITON (FOLDER "triton_kernels.py")
#define NUMBA (FOLDER "numba_reduction.py")
#define NUMBA_LINKED (FOLDER "numba_linked.py")
#define BINDINGS (FOLDER "bindings.py")

/* Numba and cuda.core use the toolkit's compilers. Returns a folder for the caches, or NULL. */
static const char *prepare(struct test *t)
{
    if (access(PYTHON, X_OK) == 0)
        return test_needs_nvcc(t) ? temporary_folder(t) : NULL;
    test_skip(t, "`./dev test` has not made the Python environment");
    return NULL;
}

/* `setting` is one more for the environment, or NULL. */
static struct outcome run_in(struct test *t, const char *folder, const char *setting,
                             const char *const *words)
{
    const char *const *environment =
        WORDS("WARPSIM_CACHE=warpsim", ws_arena_printf(&t->arena, "TRITON_CACHE_DIR=%s/triton-cache", folder),
              "NUMBA_CACHE_DIR", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", setting);
    return run_warpsim(t, (struct command){.words = words, .folder = folder, .environment = environment});
}

static void check_silent(struct test *t, const char *label, const struct outcome *outcome, const char *out)
{
    CHECK_STATUS(t, label, outcome, 0);
    CHECK_EQ_TEXT(t, label, outcome->out, out);
    CHECK_EQ(t, label, report_count(outcome, "findings"), 0);
}

/* `site` is a path into the report. */
static void check_line(struct test *t, const struct outcome *outcome, const char *site, const char *script,
                       const char *marker)
{
    CHECK_CONTAINS(t, marker, report_string(outcome, ws_arena_printf(&t->arena, "%s.file", site)),
                   basename(script));
    CHECK_EQ(t, marker, report_number(outcome, ws_arena_printf(&t->arena, "%s.line", site)),
             line_holding(t, script, marker));
    CHECK_CONTAINS(t, "the source is quoted", outcome->err, marker);
}

static void test_triton(struct test *t)
{
    static const struct {
        const char *setting, *target;
    } targets[] = {{"TRITON_OVERRIDE_ARCH=sm80", "of sm_80 PTX"}, {"TRITON_OVERRIDE_ARCH", "of sm_90a PTX"}};
    const char *folder = prepare(t);
    if (!folder)
        return;
    for (size_t i = 0; i < ARRAY_LEN(targets); i++) {
        struct outcome outcome =
            run_in(t, folder, targets[i].setting, WORDS("run", PYTHON, TRITON, "add", "softmax", "matmul"));
        check_silent(t, targets[i].target, &outcome, "add ok\nsoftmax ok\nmatmul ok\n");
        CHECK_CONTAINS(t, "target", outcome.err, targets[i].target);
    }

    /* With another cache of warpsim's, it is as if Triton had filled its own without warpsim.
     * `tiles` goes first, since a descriptor needs more of Triton's driver than a pointer does. */
    struct outcome outcome = run_in(t, folder, "WARPSIM_CACHE=other",
                                    WORDS("run", PYTHON, TRITON, "tiles", "softmax", "tuned", "odd_arrays"));
    check_silent(t, "warm cache", &outcome, "tiles ok\nsoftmax ok\ntuned ok\nodd_arrays ok\n");
    CHECK(t, "its lines are known", !strstr(outcome.err, "no line information"));

    outcome = run_in(t, folder, NULL, WORDS("run", PYTHON, TRITON, "add_past_the_end"));
    CHECK_STATUS(t, "past the end", &outcome, WS_EXIT_FINDINGS);
    CHECK_EQ_TEXT(t, "kind", report_string(&outcome, "findings.0.kind"), "out-of-bounds");
    check_line(t, &outcome, "findings.0.sites.0", TRITON, "# the loads");
    check_line(t, &outcome, "findings.0.sites.1", TRITON, "# the launch");
}

/* Block b sums the 128 numbers from 128 b. */
#define SUMS "8128 24512 40896 57280\n"

static void test_numba(struct test *t)
{
    const char *folder = prepare(t);
    if (!folder)
        return;
    struct outcome outcome = run_in(t, folder, NULL, WORDS("run", PYTHON, NUMBA));
    check_silent(t, "with its barrier", &outcome, SUMS);
    outcome = run_in(t, folder, NULL, WORDS("fuzz", "--scheduler=random", "--schedules=2", PYTHON, NUMBA));
    CHECK_STATUS(t, "fuzzed, from Numba's cache", &outcome, 0);

    outcome = run_in(t, prepare(t), NULL, WORDS("run", PYTHON, NUMBA, "racy"));
    CHECK_STATUS(t, "without", &outcome, WS_EXIT_FINDINGS);
    CHECK_EQ_TEXT(t, "kind", report_string(&outcome, "findings.0.kind"), "race");
    check_line(t, &outcome, "findings.0.sites.0", NUMBA, "# the write");
    check_line(t, &outcome, "findings.0.sites.1", NUMBA, "# the read");
    CHECK_CONTAINS(t, "name", report_string(&outcome, "findings.0.kernel"), "block_sums(Array<");
    CHECK_CONTAINS(t, "help", outcome.err, "`cuda.syncthreads()`");
}

static void test_numba_links(struct test *t)
{
    const char *folder = prepare(t);
    if (!folder)
        return;
    struct outcome outcome = run_in(t, folder, NULL, WORDS("run", PYTHON, NUMBA_LINKED));
    check_silent(t, "with the grid's barrier", &outcome, "378 372 366\n");
    CHECK(t, "its lines are known", !strstr(outcome.err, "no line information"));
}

static void test_bindings(struct test *t)
{
    const char *folder = prepare(t);
    if (!folder)
        return;
    struct outcome outcome = run_in(t, folder, NULL, WORDS("run", PYTHON, BINDINGS));
    check_silent(t, "careful", &outcome, "63 62 61\n");

    outcome = run_in(t, folder, NULL, WORDS("run", PYTHON, BINDINGS, "careless"));
    CHECK_EQ(t, "careless", report_count(&outcome, "findings"), 2);
    CHECK_CONTAINS(t, "the string is quoted", outcome.err, "tile[63 - threadIdx.x]");
    check_line(t, &outcome, "findings.1.sites.0", BINDINGS, "# the second free");
    check_line(t, &outcome, "findings.1.sites.1", BINDINGS, "# the first free");
}

static void test_own_sitecustomize_still_runs(struct test *t)
{
    const char *folder = prepare(t);
    if (!folder)
        return;
    write_test_file(t, folder, "sitecustomize.py", "print('customised')\n");
    struct outcome outcome =
        run_in(t, folder, ws_arena_printf(&t->arena, "PYTHONPATH=%s", folder),
               WORDS("run", "--allow-no-launches", "--", PYTHON, "-c", "import warpsim.device"));
    check_silent(t, "once", &outcome, "customised\n");
}

TEST_MAIN(TEST_CASE(test_triton), TEST_CASE(test_numba), TEST_CASE(test_numba_links),
          TEST_CASE(test_bindings), TEST_CASE(test_own_sitecustomize_still_runs))
