#include "cli/fuzz/crew.h"

#include <inttypes.h>

#include "base/clock.h"

static const double tick_seconds = 0.1, quiet_seconds = 0.3;

struct worker {
    struct ws_fuzzer *fuzzer;
    struct ws_runner *runner;
    ws_crew_task *task;
    pthread_t thread, main_thread;
    _Atomic size_t *working;
};

double ws_seconds_now(void)
{
    return (double)ws_milliseconds_now() / 1000;
}

enum ws_status ws_crew_open(struct ws_fuzzer *fuzzer, size_t count, struct ws_error *error)
{
    fuzzer->runners = ws_calloc(count, sizeof *fuzzer->runners);
    for (; fuzzer->runner_count < count; fuzzer->runner_count++) {
        if (ws_runner_open(&fuzzer->runners[fuzzer->runner_count], &fuzzer->setup, error) != WS_OK)
            return error->status;
    }
    return WS_OK;
}

void ws_crew_close(struct ws_fuzzer *fuzzer)
{
    for (size_t i = 0; i < fuzzer->runner_count; i++)
        ws_runner_close(&fuzzer->runners[i]);
    free(fuzzer->runners);
}

uint64_t ws_crew_next(struct ws_fuzzer *fuzzer)
{
    pthread_mutex_lock(&fuzzer->lock);
    uint64_t index = fuzzer->next++;
    pthread_mutex_unlock(&fuzzer->lock);
    return index;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    worker->task(worker->fuzzer, worker->runner);
    --*worker->working;
    pthread_kill(worker->main_thread, SIGCHLD);
    return NULL;
}

static void show_progress(struct ws_fuzzer *fuzzer, const char *activity)
{
    const struct ws_campaign *campaign = &fuzzer->results->campaign;
    double seconds = ws_seconds_now() - fuzzer->started_at;
    if (seconds < quiet_seconds)
        return;
    pthread_mutex_lock(&fuzzer->lock);
    uint64_t tried = campaign->tried;
    size_t outcomes = campaign->outcomes.count, failures = fuzzer->failures.count;
    pthread_mutex_unlock(&fuzzer->lock);
    ws_terminal_status(fuzzer->terminal,
                       "%s: %" PRIu64 " schedule%s, %.0f a second, %zu distinct outcome%s, %zu failure%s",
                       activity, tried, ws_plural(tried), (double)tried / seconds, outcomes,
                       ws_plural(outcomes), failures, ws_plural(failures));
}

/* The plain run has left these signals blocked, but for those that are ignored. */
static void wait_a_tick(struct ws_fuzzer *fuzzer)
{
    static const int awaited[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < ARRAY_LEN(awaited); i++)
        sigaddset(&signals, awaited[i]);
    double left = fuzzer->deadline - ws_seconds_now();
    double seconds = fuzzer->deadline && left > 0 ? WS_MIN(left, tick_seconds) : tick_seconds;
    int number = sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = (long)(seconds * 1e9)});
    if (number > 0 && number != SIGCHLD) {
        fuzzer->stop_signal = number;
        fuzzer->signals++;
    }
}

static bool must_stop(const struct ws_fuzzer *fuzzer)
{
    return fuzzer->signals > fuzzer->spared_signals ||
           (fuzzer->deadline && ws_seconds_now() >= fuzzer->deadline);
}

void ws_crew_work(struct ws_fuzzer *fuzzer, size_t most, ws_crew_task *task, const char *activity)
{
    size_t count = WS_MIN(most, fuzzer->runner_count), started = 0;
    struct worker *workers = ws_calloc(count + 1, sizeof *workers);
    _Atomic size_t working = count;
    fuzzer->next = 0;
    fuzzer->setup.is_stopping = must_stop(fuzzer);
    for (; started < count; started++) {
        workers[started] = (struct worker){fuzzer, &fuzzer->runners[started], task,
                                           .main_thread = pthread_self(), .working = &working};
        if (pthread_create(&workers[started].thread, NULL, work, &workers[started]) != 0)
            break;
    }
    if (count && !started)
        ws_out_of_memory();
    working -= count - started;
    while (working) {
        wait_a_tick(fuzzer);
        fuzzer->setup.is_stopping = must_stop(fuzzer);
        show_progress(fuzzer, activity);
    }
    for (size_t i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    free(workers);
}
