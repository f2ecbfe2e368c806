/* The command on executables and on the processes that they start. */
#include <signal.h>
#include <string.h>

#include "tests/command.h"

#define HOST_SOURCE "tests/cli/inputs/host.cu"

static const char *build_host(struct test *t)
{
    return compile_cuda(t, HOST_SOURCE, WORDS("-arch=sm_90", "-g"));
}

static int64_t line_of(struct test *t, const char *comment)
{
    return line_holding(t, WS_SOURCE_DIR "/" HOST_SOURCE, comment);
}

static void test_commands_without_cuda(struct test *t)
{
    const char *script = write_test_file(t, temporary_folder(t), "script", "exit 0\n");
    run_command(t, (struct command){.words = WORDS("chmod", "+x", script)});
    const struct {
        const char *const *words;
        int status;
        const char *message;
    } cases[] = {
        {WORDS("run", "true"), 125,
         "`true` launched no kernel, so nothing was checked\n  help: no process in it used CUDA; "},
        {WORDS("run", "--allow-no-launches", "true"), 0, "warpsim: checked 0 launches: no findings\n"},
        {WORDS("run", "sh", "-c", "exit 3"), 3, "warpsim: checked 0 launches: no findings\n"},
        {WORDS("run", "sh", "-c", "kill -KILL $$"), 137, "(partial: the program was ended by SIGKILL)\n"},
        {WORDS("run", "no-such-program"), 125, "there is no program `no-such-program` on the PATH\n"},
        {WORDS("run", "dev"), 125, "for the one in this folder, write `./dev`\n"},
        {WORDS("run", "./LICENSE"), 125, "`./LICENSE` is not executable\n"},
        {WORDS("run", "./docs"), 125, "`./docs` is a folder\n"},
        {WORDS("run", script), 125, "Exec format error\n  help: it must be built for this machine"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome run = run_warpsim(t, (struct command){.words = cases[i].words});
        CHECK_STATUS(t, cases[i].message, &run, cases[i].status);
        CHECK_CONTAINS(t, "message", run.err, cases[i].message);
        CHECK_EQ(t, cases[i].message, report_number(&run, "version"), 1);
    }
    struct command cat = {.words = WORDS("run", "--allow-no-launches", "cat"), .input = "typed\n"};
    CHECK_EQ_TEXT(t, "the program owns its input and output", run_warpsim(t, cat).out, "typed\n");
}

static void test_nothing_is_lost(struct test *t)
{
    const char *host = build_host(t);
    const struct {
        const char *name, *const *words;
        int status, launches, findings;
        bool partial;
    } cases[] = {
        {"clean", WORDS("run", host, "clean"), 0, 1, 0, false},
        {"no launch", WORDS("run", host), 125, 0, 0, true},
        {"_exit", WORDS("run", host, "many", "quit"), 7, 20000, 0, false},
        {"crash", WORDS("run", host, "clean", "crash"), 128 + SIGKILL, 1, 0, true},
        {"crash after a race", WORDS("run", host, "race", "crash"), 66, 1, 1, true},
        {"before a fork, in the child and after", WORDS("run", host, "race", "fork", "overrun"), 66, 2, 3,
         false},
        {"a child that outlives its parent", WORDS("run", host, "detach", "race"), 66, 1, 1, false},
        {"descriptors closed", WORDS("run", host, "clean", "close", "race"), 66, 2, 1, false},
        {"call unchecked", WORDS("run", "--checks", "race", host, "clean", "refused"), 0, 1, 0, false},
    };
    for (size_t i = 0; host && i < ARRAY_LEN(cases); i++) {
        struct outcome run = run_warpsim(t, (struct command){.words = cases[i].words});
        CHECK_STATUS(t, cases[i].name, &run, cases[i].status);
        CHECK_EQ(t, cases[i].name, report_count(&run, "launches"), cases[i].launches);
        CHECK_EQ(t, cases[i].name, report_count(&run, "findings"), cases[i].findings);
        CHECK_EQ(t, cases[i].name, json_is_true(report_at(&run, "partial")), cases[i].partial);
    }
}

static void test_children_merge(struct test *t)
{
    const char *host = build_host(t);
    if (!host)
        return;
    struct outcome one = WARPSIM(t, "run", host, "race", "refused");
    struct outcome three =
        WARPSIM(t, "run", "sh", "-c", "$0 race refused & $0 race refused; $0 race refused; wait", host);
    CHECK_STATUS(t, "the shell's own status is 0", &three, WS_EXIT_FINDINGS);
    CHECK_EQ(t, "findings", report_count(&three, "findings"), 2);
    CHECK_EQ(t, "races", report_number(&three, "findings.0.count"),
             3 * report_number(&one, "findings.0.count"));
    CHECK_EQ(t, "failed calls", report_number(&three, "findings.1.count"), 3);
    CHECK_CONTAINS(t, "origin", three.err, ", launch 0 of program `host-");
    CHECK_CONTAINS(t, "closing line", three.err,
                   "warpsim: checked 3 launches of sm_90 PTX in 3 processes: 2 errors\n");
}

static void test_under_ctest(struct test *t)
{
    const char *host = build_host(t), *folder = temporary_folder(t);
    if (!host)
        return;
    write_test_file(t, folder, "CTestTestfile.cmake",
                    ws_arena_printf(&t->arena,
                                    "add_test(a %1$s clean)\nadd_test(b %1$s race)\nadd_test(c %1$s race)\n",
                                    host));
    struct outcome run =
        run_warpsim(t, (struct command){.words = WORDS("run", "--", "ctest", "-j2"), .folder = folder});
    CHECK_CONTAINS(t, "each test passes by itself", run.out, "100% tests passed");
    CHECK_STATUS(t, "the run", &run, WS_EXIT_FINDINGS);
    CHECK_CONTAINS(t, "closing line", run.err, "checked 3 launches of sm_90 PTX in 3 processes: 1 error\n");
}

static void test_choosing_launches(struct test *t)
{
    const char *host = build_host(t);
    const struct {
        const char *const *words;
        int status;
        const char *message;
    } cases[] = {
        {WORDS("run", "--launch", "0", host, "clean", "race"), 0,
         "checked 1 launch of sm_90 PTX, and left 1 unchecked: no findings\n"},
        {WORDS("run", "--launch", "1", "--launch", "2", host, "race", "clean", "race"), 66,
         "checked 2 launches of sm_90 PTX, and left 1 unchecked: 1 error\n"},
        {WORDS("run", "--kernel", "cl*", host, "race"), 66, "checked 1 launch of sm_90 PTX: 1 error\n"},
        {WORDS("run", "--kernel", "_Z5clashPi", host, "race"), 66, ": 1 error\n"},
        {WORDS("run", "--launch", "0", host, "clean", "overrun"), 66, "error[out-of-bounds]"},
        {WORDS("run", "--kernel", "count_up", host, "race"), 125,
         "no launch matches `--kernel`, so nothing was checked\n"
         "  help: the program made 1, numbered from 0 in each process, of `clash`\n"},
        {WORDS("run", "--kernel", "clash", "--launch", "1", host, "race"), 125,
         "matches both `--kernel` and `--launch`"},
        {WORDS("run", "--kernel", "clash", "--kernel", "typo", host, "race"), 66,
         "`--kernel typo` matched no launch"},
        {WORDS("run", "--launch", "0", "--launch", "1", host, "race"), 66, "`--launch 1` matched no launch"},
        {WORDS("run", "--allow-no-launches", "--launch", "1", host, "race"), 0, "checked 0 launches"},
    };
    for (size_t i = 0; host && i < ARRAY_LEN(cases); i++) {
        struct outcome run = run_warpsim(t, (struct command){.words = cases[i].words});
        CHECK_STATUS(t, cases[i].message, &run, cases[i].status);
        CHECK_CONTAINS(t, "message", run.err, cases[i].message);
    }
}

static void test_runs_repeat_exactly(struct test *t)
{
    const char *host = build_host(t);
    if (!host)
        return;
    struct command command = {
        .words = WORDS("run", host, "race", "complain", "refused", "complain", "race", "overrun")};
    struct outcome first = run_warpsim(t, command);
    CHECK_EQ(t, "findings", report_count(&first, "findings"), 3);
    CHECK_CONTAINS(t, "each finding comes before the program goes on", first.err,
                   "\n\nthe program complains\nerror[api-error]");
    for (int repeat = 0; repeat < 5; repeat++) {
        struct outcome again = run_warpsim(t, command);
        CHECK_EQ_TEXT(t, "messages", again.err, first.err);
        CHECK_EQ_TEXT(t, "report", again.report_text, first.report_text);
    }
}

static void test_host_call_sites(struct test *t)
{
    const char *const *builds[] = {
        WORDS("-arch=sm_90", "-g"),
        WORDS("-arch=sm_90", "-g", "-O2", "-Xcompiler=-fno-optimize-sibling-calls")};
    for (size_t i = 0; i < ARRAY_LEN(builds); i++) {
        const char *host = compile_cuda(t, HOST_SOURCE, builds[i]);
        if (!host)
            return;
        struct outcome run = WARPSIM(t, "run", host, "refused", "overrun");
        CHECK_EQ_TEXT(t, "file", report_string(&run, "findings.0.sites.0.file"), HOST_SOURCE);
        CHECK_EQ(t, "the launch", report_number(&run, "findings.0.sites.0.line"), line_of(t, "// launch"));
        CHECK_EQ(t, "its caller", report_number(&run, "findings.0.sites.0.stack.1.line"),
                 line_of(t, "// caller"));
        CHECK_EQ(t, "allocation", report_number(&run, "findings.1.sites.1.line"),
                 line_of(t, "// allocation"));
    }
}

static void test_old_target_without_lines(struct test *t)
{
    if (!test_needs_nvcc(t))
        return;
    const char *host = ws_arena_printf(&t->arena, "%s/host", temporary_folder(t));
    run_command(
        t, (struct command){.words = WORDS("nvcc", HOST_SOURCE, "-gencode=arch=compute_80,code=compute_80",
                                           "-gencode=arch=compute_90,code=sm_90", "-o", host),
                            .environment = WORDS("NVCC_APPEND_FLAGS")});
    struct outcome run = WARPSIM(t, "run", host, "race", "refused");
    CHECK_CONTAINS(t, "PTX for source", run.err, "\n      st.global.u32 ");
    CHECK_EQ_TEXT(t, "function", report_string(&run, "findings.1.sites.0.function"),
                  "launch_clash(int*, int)");
    CHECK_CONTAINS(t, "target", run.err, "warning: checked the sm_80 PTX of `host");
    CHECK_CONTAINS(t, "lines", run.err,
                   "NVCC_APPEND_FLAGS=-lineinfo\nwarpsim: checked 1 launch of sm_80 PTX: ");
    CHECK_CONTAINS(t, "parse", WARPSIM(t, "parse", host).out, "sm_80 PTX, 2 kernels\n  clash(int*)");
}

static void test_programs_own_handler(struct test *t)
{
    const char *host = build_host(t);
    if (!host)
        return;
    struct outcome run =
        run_warpsim(t, (struct command){.words = WORDS("run", host, "handle", "many", "pause"),
                                        .signal = SIGINT,
                                        .signal_after = "pausing"});
    CHECK_STATUS(t, "outside a launch", &run, 3);
    CHECK_EQ_TEXT(t, "it ran", run.out, "pausing\nhandled\n");

    /* The shell does not pass the signal on, so only the channel can stop this launch. */
    run = run_warpsim(t, (struct command){.words = WORDS("run", "sh", "-c", "$0 handle endless; true", host),
                                          .environment = WORDS("TERM=xterm"),
                                          .on_terminal = true,
                                          .signal = SIGTERM,
                                          .signal_after = "blocks",
                                          .seconds = 60});
    CHECK_STATUS(t, "inside a launch", &run, 128 + SIGTERM);
    CHECK_EQ_TEXT(t, "where", report_string(&run, "processes.0.whereabouts.0.file"), HOST_SOURCE);
}

TEST_MAIN(TEST_CASE(test_commands_without_cuda), TEST_CASE(test_nothing_is_lost),
          TEST_CASE(test_children_merge), TEST_CASE(test_under_ctest), TEST_CASE(test_choosing_launches),
          TEST_CASE(test_runs_repeat_exactly), TEST_CASE(test_host_call_sites),
          TEST_CASE(test_old_target_without_lines), TEST_CASE(test_programs_own_handler))
