#include "cli/fuzz/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/entry.h"
#include "tools/fuzz/forks.h"
#include "tools/fuzz/output.h"

enum { TICK_MILLISECONDS = 50, OUT_OF_THE_WAY = 690 };

static void offer_socket(int socket)
{
    char number[16];
    int inherited = fcntl(socket, F_DUPFD, OUT_OF_THE_WAY);
    snprintf(number, sizeof number, "%d", inherited);
    if (inherited >= 0)
        setenv(WS_FORKS_VARIABLE, number, true);
}

/* Its own process group keeps the terminal's Ctrl-C from the runs: the command decides what that stops. */
static _Noreturn void become_spawner(const struct ws_runner *runner, int socket)
{
    const struct ws_runner_setup *setup = runner->setup;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    close(runner->control);
    for (int i = 0; i < (int)ARRAY_LEN(runner->files); i++)
        dup2(runner->files[i], i);
    sigprocmask(SIG_SETMASK, &setup->signal_mask, NULL);
    setenv(WS_CHANNEL_VARIABLE, runner->collector.path, true);
    offer_socket(socket);
    ws_forks_serve(socket);
    _exit(setup->job->start(setup->job->context));
}

static bool start_spawner(struct ws_runner *runner)
{
    int ends[2];
    if ((runner->files[STDIN_FILENO] = ws_input_open(runner->setup->input)) < 0 ||
        (runner->files[STDOUT_FILENO] = memfd_create("output", MFD_CLOEXEC)) < 0 ||
        (runner->files[STDERR_FILENO] = memfd_create("errors", MFD_CLOEXEC)) < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    runner->control = ends[0];
    pid_t spawner = fork();
    if (spawner == 0)
        become_spawner(runner, ends[1]);
    close(ends[1]);
    runner->spawner = WS_MAX(spawner, 0);
    return spawner > 0;
}

enum ws_status ws_runner_open(struct ws_runner *runner, const struct ws_runner_setup *setup,
                              struct ws_error *error)
{
    *runner = (struct ws_runner){.setup = setup, .control = -1, .files = {-1, -1, -1}};
    if (ws_collector_open(&runner->collector, &runner->results, &runner->nowhere, error) != WS_OK)
        return error->status;
    runner->collector.is_silent = true;
    if ((runner->nowhere.stream = fopen("/dev/null", "we")) && start_spawner(runner))
        return WS_OK;
    ws_fail(error, WS_LIMIT, "cannot start a process: %s", strerror(errno));
    ws_runner_close(runner);
    return ws_error_help(error, "ask for fewer `--jobs`");
}

/* Returns whether the run has ended. */
static bool take_news(struct ws_runner *runner)
{
    struct ws_fork_news news;
    ssize_t size;
    while ((size = recv(runner->control, &news, sizeof news, MSG_DONTWAIT)) == sizeof news) {
        if (news.what == WS_RUN_HAS_ENDED) {
            runner->wait_status = news.value;
            return true;
        }
        runner->run = runner->collector.first_process = news.value;
    }
    runner->is_broken |= size == 0 || (errno != EAGAIN && errno != EINTR);
    return runner->is_broken;
}

static bool is_paused(const struct ws_runner *runner)
{
    return runner->results.evidence.state.flags & WS_STATE_PAUSED;
}

/* Serves a run that has been asked for until it pauses, or it and its descendants have ended. Returns false
 * if it had to be killed. */
static bool serve(struct ws_runner *runner, bool must_end)
{
    struct ws_collector *collector = &runner->collector;
    bool has_ended = false;
    while (must_end ? !has_ended : !is_paused(runner) && (!has_ended || collector->connections.count)) {
        if (must_end && runner->run)
            kill(-runner->run, SIGKILL);
        if (ws_collector_serve(collector, has_ended ? -1 : runner->control, TICK_MILLISECONDS))
            has_ended = take_news(runner);
        must_end |= runner->setup->is_stopping;
    }
    if (has_ended)
        runner->run = 0;
    if (must_end)
        ws_collector_hang_up(collector);
    return !must_end;
}

void ws_runner_forget(struct ws_runner *runner)
{
    if (runner->run)
        serve(runner, true);
    ws_collector_hang_up(&runner->collector);
    ws_results_free(&runner->results);
    runner->results = (struct ws_results){0};
}

void ws_runner_close(struct ws_runner *runner)
{
    ws_runner_forget(runner);
    if (runner->spawner && shutdown(runner->control, SHUT_RDWR) == 0)
        waitpid(runner->spawner, NULL, 0);
    ws_collector_close(&runner->collector);
    for (size_t i = 0; i < ARRAY_LEN(runner->files); i++)
        close(runner->files[i]);
    close(runner->control);
    if (runner->nowhere.stream) {
        ws_terminal_close(&runner->nowhere);
        fclose(runner->nowhere.stream);
    }
}

static struct ws_settings settings_for(const struct ws_runner *runner, const char *token,
                                       struct ws_probe probe)
{
    struct ws_settings settings = *runner->setup->settings;
    settings.schedule = token;
    settings.probe = probe;
    settings.probe.flags |= WS_PROBE_HIDDEN;
    return settings;
}

static bool start_run(struct ws_runner *runner, const char *token, struct ws_probe probe)
{
    ws_runner_forget(runner);
    runner->results.settings = settings_for(runner, token, probe);
    lseek(runner->files[STDIN_FILENO], runner->setup->input->start, SEEK_SET);
    for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++)
        runner->is_broken |= ftruncate(runner->files[i], 0) != 0 || lseek(runner->files[i], 0, SEEK_SET) != 0;
    runner->is_broken |= send(runner->control, "", 1, MSG_NOSIGNAL) != 1;
    return !runner->is_broken && serve(runner, false);
}

/* A finding's count then says whether the next trial gave it. */
static bool order_trial(struct ws_runner *runner, const char *token, struct ws_probe probe)
{
    struct ws_results *results = &runner->results;
    ws_evidence_free(&results->evidence);
    WS_VEC_EACH (record, &results->findings)
        record->finding.count = 0;
    results->settings = settings_for(runner, token, probe);
    ws_collector_resume(&runner->collector);
    return serve(runner, false);
}

static bool run_trial(struct ws_runner *runner, const char *token, struct ws_probe probe)
{
    if (runner->run && runner->results.settings.probe.launch != probe.launch &&
        !order_trial(runner, token, probe))
        return false;
    if (!runner->run && !start_run(runner, token, probe))
        return false;
    return !runner->run || order_trial(runner, token, probe);
}

static struct ws_text read_back(int file)
{
    struct ws_text text = {0};
    char chunk[1 << 14];
    for (ssize_t size; (size = pread(file, chunk, sizeof chunk, (off_t)text.length)) > 0;)
        ws_text_append(&text, chunk, size);
    return text;
}

static void take_output(struct ws_runner *runner, struct ws_outcome *outcome)
{
    outcome->streams[WS_DEVICE_OUTPUT] = outcome->evidence.printed;
    outcome->evidence.printed = (struct ws_text){0};
    ws_sort_lines(&outcome->streams[WS_DEVICE_OUTPUT]);
    if (!outcome->has_exited)
        return;
    outcome->status = ws_shell_status(runner->wait_status);
    outcome->streams[WS_STANDARD_OUTPUT] = read_back(runner->files[STDOUT_FILENO]);
    outcome->streams[WS_STANDARD_ERROR] = read_back(runner->files[STDERR_FILENO]);
}

struct ws_outcome ws_runner_run(struct ws_runner *runner, const char *token, struct ws_probe probe)
{
    static const struct ws_error lost = {.status = WS_LIMIT,
                                         .message = "the process that starts the runs has gone"};
    struct ws_results *results = &runner->results;
    if (runner->setup->is_stopping)
        return (struct ws_outcome){.was_abandoned = true};
    bool is_whole = (probe.flags & WS_PROBE_TRIAL ? run_trial : start_run)(runner, token, probe);
    if (runner->is_broken)
        return (struct ws_outcome){.has_exited = true, .error = &lost};
    if (!is_whole)
        return (struct ws_outcome){.was_abandoned = true};

    struct ws_outcome outcome = {.has_exited = !runner->run, .evidence = results->evidence};
    results->evidence = (struct ws_evidence){0};
    outcome.error = results->errors.count ? results->errors.items : NULL;
    take_output(runner, &outcome);
    WS_VEC_EACH (record, &results->findings) {
        if (record->finding.count && record->finding.key == WS_STORE_KEY)
            outcome.store = &record->finding;
        else if (record->finding.count)
            WS_VEC_PUSH(&outcome.findings, record);
    }
    return outcome;
}

void ws_outcome_free(struct ws_outcome *outcome)
{
    for (size_t i = 0; i < WS_STREAM_COUNT; i++)
        ws_text_free(&outcome->streams[i]);
    ws_evidence_free(&outcome->evidence);
    WS_VEC_FREE(&outcome->findings);
}
