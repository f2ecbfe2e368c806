/* An installed prefix after a move, and what warpsim says about itself. */
#include <stdio.h>
#include <wordexp.h>

#include "cli/option_table.h"
#include "tests/command.h"

#define FORMAT(t, ...) ws_arena_printf(&(t)->arena, __VA_ARGS__)
#define RUN_IN(t, where, ...) run_command(t, (struct command){.words = WORDS(__VA_ARGS__), .folder = (where)})

/* The cases share one installation. */
static const char *moved_prefix(struct test *t)
{
    static char prefix[4096];
    if (!*prefix) {
        const char *folder = temporary_folder(t), *first = FORMAT(t, "%s/first", folder);
        struct outcome install = RUN_IN(t, folder, CMAKE, "--install", WS_BUILD_DIR, "--prefix", first);
        CHECK_STATUS(t, "install", &install, 0);
        snprintf(prefix, sizeof prefix, "%s/moved \u00e9", folder);
        CHECK_EQ(t, "move", rename(first, prefix), 0);
    }
    return prefix;
}

static void test_cmake_function(struct test *t)
{
    const char *build = temporary_folder(t), *project = WS_SOURCE_DIR "/tests/install/project";
    struct outcome step =
        RUN_IN(t, build, CMAKE, project, FORMAT(t, "-DCMAKE_PREFIX_PATH=%s", moved_prefix(t)));
    CHECK_STATUS(t, "configure", &step, 0);
    step = RUN_IN(t, build, CMAKE, "--build", ".");
    CHECK_STATUS(t, "build", &step, 0);

    step = RUN_IN(t, build, CTEST, "-L", "warpsim", "-R", "fixed");
    CHECK_CONTAINS(t, "the fixed kernel passes", step.out, "0 tests failed out of 2");
    step = RUN_IN(t, build, CTEST, "-R", "racy");
    CHECK_CONTAINS(t, "the racy kernel fails", step.out, "1 tests failed out of 1");
    read_report(t, &step, FORMAT(t, "%s/racy.json", build));
    CHECK_EQ_TEXT(t, "for its race", report_string(&step, "findings.0.kind"), "race");
}

static void test_doctor(struct test *t)
{
    const char *program = FORMAT(t, "%s/bin/warpsim", moved_prefix(t));
    struct outcome doctor =
        run_command(t, (struct command){.words = WORDS(program, "doctor"),
                                        .environment = WORDS("PATH=/nowhere", "WARPSIM_BLAS=none",
                                                             "WARPSIM_CACHE=/dev/null/x")});
    CHECK_STATUS(t, "only optional things are missing", &doctor, 0);
    CHECK_CONTAINS(t, "its own libraries", doctor.out, "moved \u00e9/lib/warpsim\n");
    CHECK_CONTAINS(t, "nvcc", doctor.out, "missing  nvcc       not on the PATH\n         would allow: `.cu`");
    CHECK_CONTAINS(t, "BLAS", doctor.out, "missing  BLAS");
    CHECK_CONTAINS(t, "cache", doctor.out, "missing  cache");

    const char *elsewhere = temporary_folder(t);
    RUN_IN(t, elsewhere, "cp", program, ".");
    doctor = RUN_IN(t, elsewhere, FORMAT(t, "%s/warpsim", elsewhere), "doctor");
    CHECK_STATUS(t, "apart from its libraries", &doctor, 125);
    CHECK_CONTAINS(t, "and says so", doctor.out, "missing  libraries");
}

/* Each line is split as bash would. `compopt` works only at a prompt, so the script prints its arguments. */
static void test_bash_completion(struct test *t)
{
    static const char script[] = "source share/bash-completion/completions/warpsim\n"
                                 "compopt() { echo -n \"$*\"; }\n"
                                 "eval \"COMP_WORDS=(warpsim $0)\"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                                 "_warpsim bin/warpsim \"${COMP_WORDS[-1]}\"; echo -n \"${COMPREPLY[*]}\"";
    static const char *const cases[][2] = {
        {"d", "debug dap doctor"},
        {"run --sched", "--scheduler --schedule"},
        {"fuzz --sched", "--scheduler --schedules"},
        {"run --memory ''", "coherent weak"},
        {"run --device = h", "h100"},
        {"run --scheduler p", "plain pct park"},
        {"fuzz --scheduler p", "pct park"},
        {"run --checks race,dead", "race,deadlock"},
        {"run a.ptx --arg u32 = 4 --gri", "--grid"},
        {"run ./app --gri", "-o default"},
        {"run --report ''", "-o default"},
        {"capture -o ''", "-o dirnames"},
        {"explain deadl", "deadlock"},
        {"nonsense ''", ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        CHECK_EQ_TEXT(t, cases[i][0], RUN_IN(t, moved_prefix(t), "bash", "-c", script, cases[i][0]).out,
                      cases[i][1]);
}

static void test_man_page_has_every_option(struct test *t)
{
    const char *page = read_test_file(t, FORMAT(t, "%s/share/man/man1/warpsim.1", moved_prefix(t)));
    for (const struct ws_option *option = ws_option_table; option->name; option++) {
        const char *entry = ".TP\n\\fB";
        for (const char *next = option->name; *next; next++)
            entry = FORMAT(t, "%s%s%c", entry, *next == '-' ? "\\" : "", *next);
        CHECK_EQ(t, option->name, !!strstr(page, FORMAT(t, "%s\\fR", entry)), !!option->apply);
    }
}

static void test_help_shows_what_applies(struct test *t)
{
    CHECK_CONTAINS(t, "fuzz", WARPSIM(t, "help", "fuzz").out, "  --schedules N");
    CHECK(t, "run", !strstr(WARPSIM(t, "run", "--help").out, "--schedules"));
    CHECK(t, "parse", !strstr(WARPSIM(t, "parse", "-h").out, "--checks"));
    CHECK_CONTAINS(t, "doctor", WARPSIM(t, "doctor", "--help").out, "warpsim doctor\n");
    CHECK_EQ(t, "no such command", WARPSIM(t, "help", "nonsense").status, 125);
}

static void check_example(struct test *t, const char *line)
{
    wordexp_t words;
    struct ws_options options;
    struct ws_error error;
    if (!CHECK_EQ(t, line, wordexp(line, &words, WRDE_NOCMD), 0))
        return;
    if (ws_options_parse(&options, (const char *const *)words.we_wordv, &error) != WS_OK)
        test_fail(t, __FILE__, __LINE__, "%s: %s", line, error.message);
    ws_options_free(&options);
    wordfree(&words);
}

static void test_examples_parse(struct test *t)
{
    static const char start[] = "\n  warpsim ";
    size_t count = 0;
    for (const struct ws_command_row *row = ws_command_table; row->name; row++) {
        for (const char *line = WARPSIM(t, "help", row->name).out; (line = strstr(line, start)); count++) {
            line += strlen(start);
            check_example(t, ws_arena_strndup(&t->arena, line, strcspn(line, "\n")));
        }
    }
    CHECK(t, "there are examples", count >= 10);
}

TEST_MAIN(TEST_CASE(test_cmake_function), TEST_CASE(test_doctor), TEST_CASE(test_bash_completion),
          TEST_CASE(test_man_page_has_every_option), TEST_CASE(test_help_shows_what_applies),
          TEST_CASE(test_examples_parse))
