/* The command on PTX files. None of this needs nvcc. */
#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "tests/command.h"

#define KERNELS "tests/cli/inputs/kernels.ptx"
#define KERNEL(name) "run", KERNELS, "--kernel", name
#define FLIP(file) "run", file, "--block", "64", "--arg", "f32[64]=iota", "--arg", "f32[64]=zeros"
#define HISTOGRAM(file) \
    "run", file, "--grid", "2", "--block", "64", "--arg", "u8[128]=random(0,8)", "--arg", "u32[8]=zeros"
#define SAXPY(n)                                                                                           \
    "run", "ptx_samples/saxpy.ptx", "--block", "32", "--arg", n, "--arg", "f32=2", "--arg", "f32[3]=iota", \
        "--arg", "f32[]=0.5,1,-9"
#define ENDLESS KERNEL("count_down"), "--block", "64", "--arg", "u64=0"

static void test_race_report(struct test *t)
{
    struct outcome run = WARPSIM(t, FLIP("ptx_samples/flip.ptx"));
    CHECK_STATUS(t, "flip", &run, WS_EXIT_FINDINGS);
    CHECK_EQ_TEXT(t, "standard output", run.out, "");
    CHECK_EQ_TEXT(t, "report", run.err, read_test_file(t, WS_SOURCE_DIR "/tests/cli/inputs/flip.report"));
    CHECK_EQ_TEXT(t, "kind", report_string(&run, "findings.0.kind"), "race");
    CHECK_EQ_TEXT(t, "kernel", report_string(&run, "findings.0.kernel"), "flip(float const*, float*)");
    CHECK_EQ_TEXT(t, "file", report_string(&run, "findings.0.sites.1.file"), "ptx_samples/flip.cu");
    CHECK(t, "whole", json_is_false(report_at(&run, "partial")));
    CHECK_EQ(t, "two full warps", report_number(&run, "launches.0.thread_instructions"),
             32 * report_number(&run, "launches.0.warp_instructions"));
}

static void test_results(struct test *t)
{
    const struct {
        const char *name, *const *words, *want;
    } cases[] = {
        {"scalars and lists", WORDS(SAXPY("s32=3"), "--print", "3"), "# argument 3: f32[3]\n0.5 3 -5\n"},
        {"declared type", WORDS(SAXPY("-1"), "--print", "3"), "# argument 3: f32[3]\n0.5 1 -9\n"},
        {"struct with a pointer", WORDS(KERNEL("twice"), "--arg", "{u32=8,f32[9]=iota}", "--print", "0.1"),
         "# argument 0.1: f32[9]\n0 1 2 3 4 5 6 7\n16\n"},
        {"struct with an array, and symbols",
         WORDS(KERNEL("sum<2>"), "--arg", "{s32=0,s32[3]=1,2,30}", "--symbol", "weights=s32[]=5,12",
               "--print", "total", "--print", "weights"),
         "# total: u32[1]\n42\n# weights: s32[4]\n5 12 0 0\n"},
        {"mangled name",
         WORDS(KERNEL("_Z3sumILi3EEv5Table"), "--arg", "s32[4]", "--symbol", "total=9", "--print", "total"),
         "# total: b32[1]\n9\n"},
        {"glob and shape",
         WORDS(KERNEL("sh*"), "--grid", "2,3,4", "--shared-bytes", "96", "--cooperative", "--arg", "u32[2]",
               "--print", "0"),
         "# argument 0: u32[2]\n96 96\n"},
        {"repaired flip", WORDS(FLIP("ptx_samples/flip_fixed.ptx")), ""},
        {"repaired histogram", WORDS(HISTOGRAM("ptx_samples/histogram_fixed.ptx")), ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome run = run_warpsim(t, (struct command){.words = cases[i].words});
        CHECK_STATUS(t, cases[i].name, &run, 0);
        CHECK_EQ_TEXT(t, cases[i].name, run.out, cases[i].want);
        CHECK(t, run.err, ws_ends_with(run.err, "warpsim: checked 1 launch of sm_90 PTX: no findings\n"));
    }
}

static void test_saved_buffers_load_again(struct test *t)
{
    static const char *const names[] = {"y.npy", "y.bin", "y.txt"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        const char *path = ws_arena_printf(&t->arena, "%s/%s", temporary_folder(t), names[i]);
        WARPSIM(t, SAXPY("s32=3"), "--save", ws_arena_printf(&t->arena, "3=%s", path));
        struct outcome run = WARPSIM(t, KERNEL("twice"), "--arg",
                                     ws_arena_printf(&t->arena, "{u32=0,f32[]=%s}", path), "--print", "0.1");
        CHECK_EQ_TEXT(t, names[i], run.out, "# argument 0.1: f32[3]\n1 3 -5\n");
    }
}

static void test_findings_and_statuses(struct test *t)
{
    const struct {
        const char *name, *const *words, *kind;
        int status;
    } cases[] = {
        {"inlined race", WORDS(HISTOGRAM("ptx_samples/histogram.ptx")), "race", 66},
        {"race unchecked", WORDS(FLIP("ptx_samples/flip.ptx"), "--checks", "none"), NULL, 0},
        {"other checks", WORDS(FLIP("ptx_samples/flip.ptx"), "--checks", "api-error,deadlock"), NULL, 0},
        {"bounds always", WORDS(SAXPY("s32=4"), "--checks", "none", "--print", "3"), "out-of-bounds", 66},
        {"null", WORDS(KERNEL("shape"), "--arg", "null"), "out-of-bounds", 66},
        {"refused launch", WORDS(SAXPY("s32=3"), "--block", "1025", "--checks", "none"), "api-error", 66},
        {"empty grid", WORDS(SAXPY("s32=3"), "--grid", "0"), "api-error", 66},
        {"stall", WORDS(KERNEL("wait_for_flag"), "--arg", "u32[1]=zeros"), "deadlock", 66},
        {"warning", WORDS(KERNEL("set_total"), "--block", "64"), "race", 0},
        {"failing warning", WORDS(KERNEL("set_total"), "--block", "64", "--fail-on", "warning"), "race", 66},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome run = run_warpsim(t, (struct command){.words = cases[i].words});
        CHECK_STATUS(t, cases[i].name, &run, cases[i].status);
        CHECK_EQ_TEXT(t, cases[i].name, run.out, "");
        if (cases[i].kind)
            CHECK_EQ_TEXT(t, cases[i].name, report_string(&run, "findings.0.kind"), cases[i].kind);
        else
            CHECK_EQ(t, cases[i].name, report_count(&run, "findings"), 0);
    }
}

static void test_undefined_results(struct test *t)
{
    struct outcome run =
        WARPSIM(t, "run", "ptx_samples/saxpy.ptx", "--block", "4", "--arg", "s32=4", "--arg", "f32=2",
                "--arg", "f32[4]=undefined", "--arg", "f32[4]=iota", "--print", "3");
    CHECK_EQ_TEXT(t, "computed, then printed", report_string(&run, "findings.0.kind"), "uninitialized-read");
    CHECK(t, "computed, then printed", !strstr(run.err, "holds values"));
    run = WARPSIM(t, "run", "ptx_samples/saxpy.ptx", "--block", "4", "--arg", "s32=4", "--arg", "f32=2",
                  "--arg", "f32[4]=undefined", "--arg", "f32[4]=iota");
    CHECK_STATUS(t, "left on the device", &run, 0);
    CHECK_CONTAINS(t, "left on the device", run.err,
                   "argument 3 holds values that were computed from undefined");
    CHECK(t, "never written", !strstr(run.err, "argument 2 holds"));
    run = WARPSIM(t, "run", "ptx_samples/flip_fixed.ptx", "--block", "64", "--arg", "f32[64]=undefined",
                  "--arg", "f32[64]=iota", "--print", "1");
    CHECK_STATUS(t, "merely copied", &run, 0);
}

static void test_bad_input(struct test *t)
{
    const char *folder = temporary_folder(t),
               *whole = read_test_file(t, WS_SOURCE_DIR "/ptx_samples/flip.ptx");
    const char *cut =
        write_test_file(t, folder, "cut.ptx", ws_arena_strndup(&t->arena, whole, strlen(whole) / 2));
    const char *prose = write_test_file(t, folder, "prose.ptx", "Dear reader,\n");
    const char *invalid = write_test_file(
        t, folder, "invalid.ptx",
        ".version 8.0\n.target sm_90\n.address_size 64\n.entry k() {\nret;\nadd.u32 %r1, 1, 2;\n}\n");
    const struct {
        const char *const *words, *want;
    } cases[] = {
        {WORDS("run", "absent.ptx"), "warpsim: error: cannot read `absent.ptx`: No such file or directory\n"},
        {WORDS("run", cut), "cut.ptx:"},
        {WORDS("run", prose), "prose.ptx:1:1: error: "},
        {WORDS("run", invalid), "invalid.ptx:6:9: error: "},
        {WORDS(KERNEL("unsupported")), "multimem"},
        {WORDS("run", KERNELS), "8 kernels could be meant\n  help: give `--kernel` one of `twice(Span)`, "},
        {WORDS(KERNEL("sum")),
         "2 kernels could be meant\n  help: give `--kernel` one of `void sum<2>(Table)`, `void sum<3>(Table)`\n"},
        {WORDS(KERNEL("thrice")), "no kernel is called `thrice`\n  help: the kernels are `twice(Span)`, "},
        {WORDS("run", "ptx_samples/saxpy.ptx", "--arg", "s32=1"),
         "the kernel has 4 parameters, but 1 `--arg` was given\n"
         "  help: `saxpy(int, float, float const*, float*)` takes 0: u32, 1: f32, 2: u64, 3: u64;"},
        {WORDS(SAXPY("f32=3")), "argument 0 (`f32=3`): it is f32, but the PTX declares u32\n  help: `saxpy("},
        {WORDS(SAXPY("u64=3")), "argument 0 (`u64=3`): it takes 8 bytes, but the PTX declares 4\n"},
        {WORDS(SAXPY("u32[1]=3")), "it is a pointer of 8 bytes, but the PTX declares 4\n"},
        {WORDS(KERNEL("shape"), "--arg", "u32[2]=zeroes"), "help: did you mean `zeros`?\n"},
        {WORDS(KERNEL("shape"), "--arg", "u64[99999999999]"),
         "the device has no room for 799999999992 bytes"},
        {WORDS(SAXPY("3"), "--print", "1"),
         "no buffer `1` to print or save\n  help: arguments count from 0, and the buffers are: 2, 3\n"},
        {WORDS(SAXPY("3"), "--save", "3=y.png"), "does not say what format"},
        {WORDS(SAXPY("3"), "--save", "3=absent/y.npy"), "cannot write `absent/y.npy`"},
        {WORDS(SAXPY("3"), "--", "5"), "a bare kernel has no program to take `5`"},
        {WORDS(KERNEL("set_total"), "--symbol", "sum=1"), "help: the PTX has `weights`, `total`\n"},
        {WORDS(KERNEL("set_total"), "--symbol", "weights=f32[5]=iota"),
         "it takes 20 bytes, but the PTX declares 16"},
        {WORDS(SAXPY("3"), "--suppressions", "absent"), "cannot read `absent`"},
        {WORDS(SAXPY("3"), "--suppressions", "LICENSE"),
         "LICENSE:1:1: error: this is no file of suppressions"},
        {WORDS(SAXPY("3"), "--launch", "0"), "`--launch` applies only to a program"},
        {WORDS(KERNEL("shape"), "--kernel", "twice"), "a second `--kernel` applies only to a program"},
        {WORDS("run", "--colour", KERNELS), "unknown option `--colour`"},
        {WORDS(SAXPY("3"), "--print", "3", "--report", "absent/r.json"), "cannot write `absent/r.json`"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome run = run_warpsim(t, (struct command){.words = cases[i].words});
        CHECK_STATUS(t, cases[i].want, &run, WS_EXIT_CANNOT_RUN);
        CHECK_CONTAINS(t, "message", run.err, cases[i].want);
        CHECK_EQ_TEXT(t, cases[i].want, run.out, "");
        CHECK(t, cases[i].want,
              json_is_true(report_at(&run, "partial")) && report_count(&run, "errors") == 1);
    }
}

static void test_runs_repeat_exactly(struct test *t)
{
    struct outcome first = WARPSIM(t, HISTOGRAM("ptx_samples/histogram.ptx"), "--print", "1");
    struct outcome second = WARPSIM(t, HISTOGRAM("ptx_samples/histogram.ptx"), "--print", "1", "--jobs", "4",
                                    "--vector-width", "portable");
    struct outcome reseeded =
        WARPSIM(t, HISTOGRAM("ptx_samples/histogram.ptx"), "--print", "1", "--seed", "1");
    CHECK_CONTAINS(t, "call stack", first.err, "      called from ptx_samples/histogram.cu:9 in `histogram(");
    CHECK_EQ_TEXT(t, "output", second.out, first.out);
    CHECK_EQ_TEXT(t, "messages", second.err, first.err);
    CHECK_EQ_TEXT(t, "report", second.report_text, first.report_text);
    CHECK(t, "another seed gives other data", strcmp(reseeded.out, first.out) != 0);
}

static void test_colour(struct test *t)
{
    struct command command = {.words = WORDS(FLIP("ptx_samples/flip.ptx")),
                              .on_terminal = true,
                              .environment = WORDS("NO_COLOR", "TERM=xterm")};
    CHECK_CONTAINS(t, "terminal", run_warpsim(t, command).err, "\033[1;31merror[race]\033[0m");
    command.environment = WORDS("NO_COLOR=1", "TERM=xterm");
    const char *plain = WARPSIM(t, FLIP("ptx_samples/flip.ptx")).err,
               *last = strstr(plain, "warpsim: checked");
    CHECK_EQ_TEXT(
        t, "NO_COLOR", run_warpsim(t, command).err,
        ws_arena_printf(
            &t->arena,
            "%.*swarpsim: note: `warpsim explain missing-barrier` shows such a bug and its repair\n%s",
            (int)(last - plain), plain, last));
}

static void test_interrupt(struct test *t)
{
    static const struct {
        int signal;
        bool to_group;
        const char *reason;
    } cases[] = {{SIGINT, true, "interrupted by SIGINT"}, {SIGTERM, false, "interrupted by SIGTERM"}};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome run = run_warpsim(t, (struct command){.words = WORDS(ENDLESS, "--checks", "none"),
                                                             .environment = WORDS("NO_COLOR=1", "TERM=xterm"),
                                                             .on_terminal = true,
                                                             .signal = cases[i].signal,
                                                             .signal_group = cases[i].to_group,
                                                             .signal_after = "launch 0: 0/1 blocks",
                                                             .seconds = 60});
        CHECK_STATUS(t, cases[i].reason, &run, 128 + cases[i].signal);
        CHECK_CONTAINS(t, "progress is erased", run.err,
                       "\r\033[Kwarpsim: interrupted; the warps were here\n  (1) " KERNELS ":");
        CHECK_EQ_TEXT(t, "reason", report_string(&run, "partial_reason"), cases[i].reason);
        CHECK(t, "the launch", json_is_false(report_at(&run, "launches.0.ended")));
        CHECK(t, "whereabouts", report_count(&run, "processes.0.whereabouts") > 0);
    }
}

static void test_report_outlives_sigkill(struct test *t)
{
    const char *for_the_socket_left_behind = ws_arena_printf(&t->arena, "TMPDIR=%s", temporary_folder(t));
    struct outcome run =
        run_warpsim(t, (struct command){.words = WORDS(ENDLESS),
                                        .environment = WORDS("TERM=xterm", for_the_socket_left_behind),
                                        .on_terminal = true,
                                        .signal = SIGKILL,
                                        .signal_group = true,
                                        .signal_after = "error[race]",
                                        .seconds = 60});
    CHECK_STATUS(t, "killed", &run, 128 + SIGKILL);
    CHECK(t, "partial", json_is_true(report_at(&run, "partial")));
    CHECK_EQ_TEXT(t, "the finding", report_string(&run, "findings.0.kind"), "race");
}

static void test_parse(struct test *t)
{
    struct outcome run = WARPSIM(t, "parse", "ptx_samples/flip.ptx");
    CHECK_STATUS(t, "flip", &run, 0);
    CHECK_EQ_TEXT(t, "listing", run.out,
                  "ptx_samples/flip.ptx: sm_90 PTX, 1 kernel\n"
                  "  flip(float const*, float*)  [_Z4flipPKfPf]\n"
                  "    0: u64 _Z4flipPKfPf_param_0\n"
                  "    1: u64 _Z4flipPKfPf_param_1\n");
    run = WARPSIM(t, "parse", KERNELS);
    CHECK_STATUS(t, "an unsupported instruction is no failure", &run, 0);
    CHECK_CONTAINS(t, "note", run.err, "multimem");
    run = WARPSIM(t, "parse", "LICENSE", WARPSIM_PATH, "ptx_samples/saxpy.ptx");
    CHECK_STATUS(t, "other files", &run, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "text", run.err, "LICENSE:1:1: error: ");
    CHECK_CONTAINS(t, "program", run.err, "holds no CUDA code");
    CHECK_CONTAINS(t, "later files are still listed", run.out, "saxpy(int, float");
}

static void test_parse_hides_no_bad_fatbin(struct test *t)
{
    static const struct {
        const char *second; /* A filter that makes it from the first. */
        int status;
    } cases[] = {{"cat", 0},
                 {"LC_ALL=C sed s/.entry/.entri/", WS_EXIT_CANNOT_RUN},
                 {"head -c 100", WS_EXIT_CANNOT_RUN}};
    const char *pair = ws_arena_printf(&t->arena, "%s/pair.fatbin", temporary_folder(t));
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *script = ws_arena_printf(&t->arena, "{ cat $0; %s <$0; } >$1", cases[i].second);
        run_command(t, (struct command){
                           .words = WORDS("sh", "-c", script, "tests/parsers/seeds/plain.fatbin", pair)});
        struct outcome run = WARPSIM(t, "parse", pair);
        CHECK_STATUS(t, cases[i].second, &run, cases[i].status);
        CHECK_CONTAINS(t, "the first is listed", run.out, " PTX, ");
    }
}

static void test_capsule_on_an_older_device(struct test *t)
{
    const char *capsule = "tests/formats/kept/flip.capsule";
    CHECK_CONTAINS(t, "older", WARPSIM(t, "run", capsule, "--device", "a100").err,
                   "warning: checked the sm_90 PTX of `flip.capsule`, but the a100 is too old for it");
    CHECK(t, "its own", !strstr(WARPSIM(t, "run", capsule, "--device", "h100").err, "too old"));
}

static void test_help_and_version(struct test *t)
{
    CHECK_EQ_TEXT(t, "version", WARPSIM(t, "--version").out, "warpsim " WS_VERSION "\n");
    CHECK_CONTAINS(t, "help", WARPSIM(t, "run", "--help").out, "  --reconvergence its|stack ");
}

TEST_MAIN(TEST_CASE(test_race_report), TEST_CASE(test_results), TEST_CASE(test_saved_buffers_load_again),
          TEST_CASE(test_findings_and_statuses), TEST_CASE(test_undefined_results), TEST_CASE(test_bad_input),
          TEST_CASE(test_runs_repeat_exactly), TEST_CASE(test_colour), TEST_CASE(test_interrupt),
          TEST_CASE(test_report_outlives_sigkill), TEST_CASE(test_parse),
          TEST_CASE(test_parse_hides_no_bad_fatbin), TEST_CASE(test_capsule_on_an_older_device),
          TEST_CASE(test_help_and_version))
