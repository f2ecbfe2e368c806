/* What the command does when it cannot write. `ulimit -f` and /dev/full stand in for a full disk. */
#include "tests/command.h"

#define SAMPLES WS_SOURCE_DIR "/ptx_samples/"
/* A racy kernel with a buffer that no file of these tests has room for. */
#define RACY " '" SAMPLES "flip.ptx' --block 64 --arg 'f32[65536]=random' --arg 'f32[64]' "

/* The script's `warpsim` is the one under test, and can write 8 KiB to a file, or 16 under some shells. */
static struct outcome run_script(struct test *t, const char *folder, const char *script)
{
    const char *whole = ws_arena_printf(&t->arena, "warpsim() { \"$0\" \"$@\"; }; ulimit -f 16; %s", script);
    struct outcome run =
        run_command(t, (struct command){.words = WORDS("sh", "-c", whole, WARPSIM_PATH), .folder = folder});
    read_report(t, &run, ws_arena_printf(&t->arena, "%s/report.json", folder));
    return run;
}

static const char *list_folder(struct test *t, const char *folder)
{
    return run_command(t, (struct command){.words = WORDS("ls", "-A"), .folder = folder}).out;
}

static void test_old_files_stay(struct test *t)
{
    const char *comments = ws_arena_printf(&t->arena, "warpsim suppressions 1\n#%20000s\n", "");
    const struct {
        const char *name, *script;
        int status, findings;
    } cases[] = {
        {"old.html", "warpsim run" RACY "--report old.html", 125, 0},
        {"old.known", "warpsim run" RACY "--write-suppressions old.known", 125, 1},
        {"old.npy", "warpsim run" RACY "--save 0=old.npy", 66, 1},
        {"flip-0.capsule", "warpsim capture" RACY, 125, 0},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *name = cases[i].name, *folder = temporary_folder(t);
        const char *path = write_test_file(t, folder, name, comments);
        struct outcome run =
            run_script(t, folder, ws_arena_printf(&t->arena, "%s --report report.json", cases[i].script));
        CHECK_STATUS(t, name, &run, cases[i].status);
        CHECK_CONTAINS(t, name, run.err, ws_arena_printf(&t->arena, "%s`: File too large", name));
        CHECK_CONTAINS(t, name, report_string(&run, "errors.0.message"), "File too large");
        CHECK_EQ(t, name, report_count(&run, "findings"), cases[i].findings);
        CHECK_EQ_TEXT(t, name, read_test_file(t, path), comments);
        CHECK_EQ_TEXT(t, name, list_folder(t, folder), ws_arena_printf(&t->arena, "%s\nreport.json\n", name));
    }
}

static void test_streams_cost_no_report(struct test *t)
{
    static const char *const scripts[] = {
        "warpsim run" RACY "--report report.json --grid 20 --trace-file trace",
        "warpsim run" RACY "--report report.json --grid 20 --trace 2>log",
        "warpsim run" RACY "--report report.json --print 0 >out",
        "warpsim run" RACY "--report report.json 2>/dev/full",
    };
    for (size_t i = 0; i < ARRAY_LEN(scripts); i++) {
        struct outcome run = run_script(t, temporary_folder(t), scripts[i]);
        CHECK_STATUS(t, scripts[i], &run, WS_EXIT_FINDINGS);
        CHECK_EQ_TEXT(t, scripts[i], report_string(&run, "findings.0.kind"), "race");
    }
}

static void test_lost_output_is_a_failure(struct test *t)
{
    static const char *const commands[] = {"help --man", "--version", "explain race",
                                           ("parse '" SAMPLES "flip.ptx'")};
    for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
        struct outcome run = run_script(t, temporary_folder(t),
                                        ws_arena_printf(&t->arena, "warpsim %s >/dev/full", commands[i]));
        CHECK_STATUS(t, commands[i], &run, WS_EXIT_CANNOT_RUN);
        CHECK_CONTAINS(t, commands[i], run.err, "cannot write to standard output");
    }
}

/* The build then fails, and the disk must get the blame, not the source. */
static void test_full_cache(struct test *t)
{
    const char *folder = temporary_folder(t);
    write_test_file(t, folder, "a.cu", "");
    write_test_file(t, folder, "nvcc", "#!/bin/sh\necho 'the output does not fit'\nexit 1\n");
    struct outcome run = run_script(
        t, folder, "chmod +x nvcc; export PATH=$PWD WARPSIM_CACHE=cache; ulimit -f 0; warpsim run a.cu");
    CHECK_STATUS(t, "status", &run, WS_EXIT_CANNOT_RUN);
    CHECK_CONTAINS(t, "cause", run.err, "File too large\n  help: make room, or set WARPSIM_CACHE");
}

TEST_MAIN(TEST_CASE(test_old_files_stay), TEST_CASE(test_streams_cost_no_report),
          TEST_CASE(test_lost_output_is_a_failure), TEST_CASE(test_full_cache))
