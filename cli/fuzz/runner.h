/* Runs the target under one schedule after another, out of the user's sight. Each thread of a campaign has
 * its own runner, with its own processes and its own channel to them. */
#ifndef WS_CLI_FUZZ_RUNNER_H
#define WS_CLI_FUZZ_RUNNER_H

#include <signal.h>

#include "cli/fuzz/input.h"
#include "cli/supervisor.h"
#include "tools/collector.h"

enum ws_stream_id { WS_STANDARD_OUTPUT, WS_STANDARD_ERROR, WS_DEVICE_OUTPUT, WS_STREAM_COUNT };

/* What a run or a trial came to. A zeroed struct is empty. */
struct ws_outcome {
    bool was_abandoned;                      /* It was cut short, and says nothing. */
    bool has_exited;                         /* The process has. After a trial it should not. */
    int status;                              /* As a shell gives it. */
    struct ws_text streams[WS_STREAM_COUNT]; /* The device's lines are sorted. */
    struct ws_evidence evidence;

    /* These point into the runner, and are good until its next run. */
    WS_VEC(const struct ws_finding_record *) findings;
    const struct ws_finding *store; /* The answer to WS_PROBE_STORE, or NULL. */
    const struct ws_error *error;   /* Why warpsim could not go on, or NULL. */
};

void ws_outcome_free(struct ws_outcome *outcome);

/* What all runners share. */
struct ws_runner_setup {
    const struct ws_job *job;
    const struct ws_settings *settings;
    const struct ws_kept_input *input;
    sigset_t signal_mask;     /* That the command began with. */
    _Atomic bool is_stopping; /* While it is set, every run is abandoned. */
};

struct ws_runner {
    const struct ws_runner_setup *setup;
    pid_t spawner, run; /* Each is 0 if there is none. */
    int control, files[3];
    struct ws_terminal nowhere;
    struct ws_collector collector;
    struct ws_results results; /* Of the present process. */
    bool is_broken;            /* Its spawner has gone. */
    int wait_status;
};

/* Forks, so it comes before any thread. The runner stays where it is. After an error it needs no closing. */
enum ws_status ws_runner_open(struct ws_runner *runner, const struct ws_runner_setup *setup,
                              struct ws_error *error);
void ws_runner_close(struct ws_runner *runner);

/* With WS_PROBE_TRIAL the process stays paused afterwards, and serves later trials of the same launch or of
 * one after it. The caller frees the outcome. */
struct ws_outcome ws_runner_run(struct ws_runner *runner, const char *token, struct ws_probe probe);

/* Ends a paused process. One that starts afresh describes each finding anew, and not as it first saw it. */
void ws_runner_forget(struct ws_runner *runner);

#endif
