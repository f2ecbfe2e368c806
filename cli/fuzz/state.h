/* One `warpsim fuzz`, as its parts share it.
 *
 * After a plain run that the user sees, a campaign has *rounds*: one for the whole program, or one for each
 * chosen launch. A round takes a baseline, sweeps its schedules, and then looks into each new failure. What
 * is reported of a failure comes from the first schedule that gave it, so it never depends on who ran what.
 */
#ifndef WS_CLI_FUZZ_STATE_H
#define WS_CLI_FUZZ_STATE_H

#include <pthread.h>

#include "cli/fuzz/runner.h"
#include "cli/options.h"
#include "tools/fuzz/output.h"

/* The plain schedule's outcome, which others are compared with. */
struct ws_baseline {
    struct ws_outcome outcome;
    struct ws_noise noise[WS_STREAM_COUNT];
};

struct ws_fuzz_round {
    uint64_t number;
    int64_t launch;     /* Or WS_EVERY_LAUNCH. */
    const char *kernel; /* Of that launch. */
    bool is_trial;      /* The launch runs from its snapshot, and buffers are compared instead of output. */
    struct ws_baseline baseline;
    double baseline_seconds;
    double ends_at;         /* With `--time`, when no more of its schedules start. Otherwise 0. */
    ws_conflicts conflicts; /* For the `aim` policy. */
};

enum { WS_MOST_LEADS = 6 };

/* A schedule that gave a failure. */
struct ws_lead {
    uint64_t number;
    char *token;
};

/* One finding, change or error, over all the schedules that gave it. */
struct ws_failure {
    uint64_t key;
    enum ws_severity severity;
    enum ws_change change;  /* WS_UNCHANGED for a run's own finding. */
    struct ws_error *error; /* Owned. With one, there is no finding. */
    uint64_t schedules;

    /* The first few, in order: a change in output may prove to be noise. */
    struct ws_lead leads[WS_MOST_LEADS];
    size_t lead_count;
    bool is_settled, is_dismissed;

    struct ws_finding_record record; /* What to report. It lies in the store. */
    struct ws_message_store store;
};

struct ws_fuzzer {
    const struct ws_options *options;
    struct ws_results *results; /* Of the plain run, until the failures join them at the end. */
    struct ws_terminal *terminal;

    struct ws_runner_setup setup;
    struct ws_runner *runners;
    size_t runner_count;

    uint32_t program; /* For tokens. */
    uint64_t instruction_limit;
    struct ws_fuzz_round round;

    /* The main thread's. Times are in seconds. */
    double started_at;
    double deadline; /* When runs are abandoned, or 0. */
    int stop_signal;
    unsigned signals, spared_signals; /* Work stops once more have come than are spared. */

    pthread_mutex_t lock; /* Guards the rest, and the results. */
    uint64_t next;        /* The index of a schedule or of a failure, for whichever thread comes first. */
    uint64_t tried_in_round;
    WS_VEC(struct ws_failure *) failures;
    struct ws_map failures_by_identity;
};

#endif
