#include "cli/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/orphans.h"
#include "tools/collector.h"
#include "tools/omissions.h"

enum {
    TICK_MILLISECONDS = 200,
    /* One request to stop may arrive twice: `timeout` signals both its child and its process group. */
    SAME_REQUEST_MILLISECONDS = 1000,
    CHECKPOINT_MILLISECONDS = 1000,
    /* After `--time`, a process that is on the device has this long to end itself. */
    GRACE_MILLISECONDS = 1500,
    /* A CUDA program that is left running has this long to make its first call. It may never end. */
    ORPHAN_MILLISECONDS = 5000,
};

struct supervisor {
    const struct ws_job *job;
    struct ws_collector collector;
    sigset_t original_mask;
    int signals;

    pid_t child; /* 0 once it has ended. */
    int wait_status;
    bool is_out_of_time;        /* The child was killed for that. */
    uint64_t stop_requested_at; /* 0 if never. */
    uint64_t checkpoint_at;
    size_t findings_at_checkpoint;
    struct ws_orphans orphans;
    uint64_t busy_at; /* When there last was a child or a connection. */
};

int ws_watch_signals(sigset_t *original_mask)
{
    static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < ARRAY_LEN(stop_signals); i++) {
        struct sigaction action;
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&watched, stop_signals[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGPIPE); /* A reader of standard error that has gone must not cost the report. */
    sigprocmask(SIG_BLOCK, &watched, original_mask);
    return signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
}

static bool start_child(struct supervisor *supervisor)
{
    supervisor->child = supervisor->collector.first_process = fork();
    if (supervisor->child != 0)
        return supervisor->child > 0;
    close(supervisor->signals);
    close(supervisor->collector.listener);
    sigprocmask(SIG_SETMASK, &supervisor->original_mask, NULL);
    setenv(WS_CHANNEL_VARIABLE, supervisor->collector.path, true);
    _exit(supervisor->job->start(supervisor->job->context));
}

static void checkpoint(struct supervisor *supervisor)
{
    supervisor->job->checkpoint(supervisor->job->context);
    supervisor->checkpoint_at = ws_milliseconds_now();
    supervisor->findings_at_checkpoint = supervisor->collector.results->findings.count;
}

static bool is_stopping(const struct supervisor *supervisor)
{
    return supervisor->stop_requested_at &&
           ws_milliseconds_now() - supervisor->stop_requested_at < SAME_REQUEST_MILLISECONDS;
}

static void on_stop_request(struct supervisor *supervisor, const struct signalfd_siginfo *request)
{
    int number = (int)request->ssi_signo;
    if (is_stopping(supervisor))
        return;
    bool has_it_already = number == SIGINT && request->ssi_code == SI_KERNEL; /* From the terminal. */
    if (supervisor->child && (supervisor->stop_requested_at || !has_it_already))
        kill(supervisor->child, supervisor->stop_requested_at ? SIGKILL : number);
    supervisor->stop_requested_at = ws_milliseconds_now();
    supervisor->collector.stop_signal = number;
    ws_results_mark_partial(supervisor->collector.results, "interrupted by SIG%s", sigabbrev_np(number));
    supervisor->checkpoint_at = 0;
    supervisor->findings_at_checkpoint = SIZE_MAX;
}

static void take_signals(struct supervisor *supervisor)
{
    struct signalfd_siginfo signal;
    while (read(supervisor->signals, &signal, sizeof signal) == sizeof signal) {
        if (signal.ssi_signo != SIGCHLD && signal.ssi_signo != SIGPIPE)
            on_stop_request(supervisor, &signal);
        else if (supervisor->child && waitpid(supervisor->child, &supervisor->wait_status, WNOHANG) > 0)
            supervisor->child = 0;
    }
    ws_orphans_reap(&supervisor->orphans, supervisor->child);
}

static void enforce_deadline(struct supervisor *supervisor)
{
    struct ws_results *results = supervisor->collector.results;
    uint64_t deadline = results->settings.limits.deadline;
    if (!deadline || ws_milliseconds_now() < deadline + GRACE_MILLISECONDS)
        return;
    if (!ws_times_omitted(results, WS_OMITTED_AFTER_TIME))
        ws_results_add_omission(results, &(struct ws_omission){.cause = WS_OMITTED_AFTER_TIME, .count = 1});
    if (supervisor->child)
        supervisor->is_out_of_time = kill(supervisor->child, SIGKILL) == 0;
    WS_VEC_EACH (connection, &supervisor->collector.connections) {
        if (connection->peer > 0 && connection->peer != supervisor->collector.first_process)
            kill(connection->peer, SIGKILL);
    }
}

/* A descendant that still uses CUDA is waited for, unless the user has asked to stop and it has not. */
static bool goes_on(const struct supervisor *supervisor)
{
    if (supervisor->child)
        return true;
    return supervisor->collector.connections.count &&
           (!supervisor->stop_requested_at || is_stopping(supervisor));
}

/* What a program leaves behind when it fails or is cut short often waits for it in vain. */
static bool awaits_orphan(const struct supervisor *supervisor)
{
    struct ws_results *results = supervisor->collector.results;
    if (supervisor->wait_status || supervisor->stop_requested_at || results->omissions.count ||
        !ws_orphan_with_cuda(&supervisor->orphans))
        return false;
    if (ws_milliseconds_now() - supervisor->busy_at < ORPHAN_MILLISECONDS)
        return true;
    ws_results_add_remark(
        results,
        (struct ws_remark){
            WS_SEVERITY_WARNING,
            "a CUDA program is still running in the background, and what it launches from now on is not checked",
            "have the command wait for the processes that it starts"});
    return false;
}

static void serve(struct supervisor *supervisor)
{
    struct ws_collector *collector = &supervisor->collector;
    supervisor->checkpoint_at = ws_milliseconds_now();
    while (goes_on(supervisor) || awaits_orphan(supervisor)) {
        if (goes_on(supervisor))
            supervisor->busy_at = ws_milliseconds_now();
        if (ws_collector_serve(collector, supervisor->signals, TICK_MILLISECONDS))
            take_signals(supervisor);
        if (goes_on(supervisor))
            enforce_deadline(supervisor);
        /* A program that handled the signal and went on keeps its later launches. */
        if (supervisor->child && !is_stopping(supervisor))
            collector->stop_signal = 0;
        if (collector->results->findings.count != supervisor->findings_at_checkpoint &&
            ws_milliseconds_now() - supervisor->checkpoint_at >= CHECKPOINT_MILLISECONDS)
            checkpoint(supervisor);
    }
}

int ws_shell_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int ws_conclude(int wait_status, struct ws_results *results)
{
    if (WIFSIGNALED(wait_status)) {
        const char *name = sigabbrev_np(WTERMSIG(wait_status));
        ws_results_mark_partial(results, "the program was ended by SIG%s", name ? name : "RT");
    }
    WS_VEC_EACH (process, &results->processes) {
        if (process->running_launches)
            ws_results_mark_partial(results, "`%s` ended during a launch", process->program);
    }
    return ws_shell_status(wait_status);
}

enum ws_status ws_supervise(const struct ws_job *job, struct ws_results *results,
                            struct ws_terminal *terminal, int *status, struct ws_error *error)
{
    struct supervisor supervisor = {.job = job};
    if (ws_collector_open(&supervisor.collector, results, terminal, error) != WS_OK)
        return error->status;
    struct ws_limits *limits = &results->settings.limits;
    limits->deadline = limits->milliseconds ? ws_milliseconds_now() + limits->milliseconds : 0;
    /* The signals stay blocked afterwards, so that none cuts the final report short. */
    supervisor.signals = ws_watch_signals(&supervisor.original_mask);
    ws_orphans_adopt(&supervisor.orphans);
    bool started = supervisor.signals >= 0 && start_child(&supervisor);
    if (started)
        serve(&supervisor);
    else
        ws_fail(error, WS_LIMIT, "cannot start a process: %s", strerror(errno));
    ws_orphans_release(&supervisor.orphans);
    ws_collector_close(&supervisor.collector);
    if (supervisor.signals >= 0)
        close(supervisor.signals);
    *status = ws_conclude(supervisor.is_out_of_time ? 0 : supervisor.wait_status, results);
    return started ? WS_OK : error->status;
}
