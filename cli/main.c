/* The `warpsim` command. */
#include <errno.h>
#include <signal.h>

#include "cli/about/about.h"
#include "cli/dap/dap.h"
#include "cli/explain.h"
#include "cli/parse.h"
#include "cli/run.h"

static void do_nothing(int number)
{
    (void)number;
}

/* A write past `ulimit -f` then fails as on a full disk, and costs no report. Unlike ignoring the signal,
 * catching it does not carry over to the program. */
static void survive_file_size_limit(void)
{
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

/* For the commands whose whole result is on standard output. */
static int require_output(int status, struct ws_terminal *terminal)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    struct ws_error error;
    ws_fail(&error, WS_BAD_INPUT, "cannot write to standard output: %s", strerror(errno));
    ws_say_error(terminal, &error);
    return WS_EXIT_CANNOT_RUN;
}

static int perform(const struct ws_options *options, const char *const *words, struct ws_terminal *terminal)
{
    switch (options->command) {
    case WS_COMMAND_HELP:
        return require_output(ws_help(words, terminal), terminal);
    case WS_COMMAND_VERSION:
        puts("warpsim " WS_VERSION);
        return require_output(EXIT_SUCCESS, terminal);
    case WS_COMMAND_DOCTOR:
        return require_output(ws_doctor(), terminal);
    case WS_COMMAND_PARSE:
        return require_output(ws_parse(options, terminal), terminal);
    case WS_COMMAND_EXPLAIN:
        return require_output(ws_explain(options, terminal), terminal);
    case WS_COMMAND_DAP:
        return ws_dap(terminal);
    case WS_COMMAND_MERGE:
        return ws_merge(options, terminal);
    default:
        return ws_run(options, terminal);
    }
}

int main(int argc, char **argv)
{
    struct ws_terminal terminal = ws_terminal_open(stderr);
    struct ws_options options;
    struct ws_error error;
    const char *const *words = (const char *const *)argv + (argc > 0);
    survive_file_size_limit();
    int status = ws_options_parse(&options, words, &error) == WS_OK ? perform(&options, words, &terminal)
                                                                    : ws_refuse(&options, &terminal, &error);
    ws_options_free(&options);
    ws_terminal_close(&terminal);
    return status;
}
