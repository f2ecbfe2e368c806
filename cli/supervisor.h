/* Runs the checked process as a child, serves it and its descendants, and passes on signals that stop it.
 *
 * The first Ctrl-C, SIGTERM or SIGHUP asks the program to stop, and another a second or more later kills it.
 */
#ifndef WS_CLI_SUPERVISOR_H
#define WS_CLI_SUPERVISOR_H

#include <signal.h>

#include "tools/results.h"
#include "tools/terminal.h"

struct ws_job {
    /* Runs in the child, and returns its exit status unless it replaces or ends the process. */
    int (*start)(void *context);
    /* Called when the results hold something new that should survive even SIGKILL. */
    void (*checkpoint)(void *context);
    void *context;
};

/* As a shell gives it: 128 + N if signal N ended the process. */
int ws_shell_status(int wait_status);

/* Gives the child's status as a shell would. */
enum ws_status ws_supervise(const struct ws_job *job, struct ws_results *results,
                            struct ws_terminal *terminal, int *status, struct ws_error *error);

/* Blocks the signals that stop a run, SIGCHLD and SIGPIPE, and returns a signalfd for them, or -1. One that
 * was ignored when warpsim started, as under nohup, stays ignored. */
int ws_watch_signals(sigset_t *original_mask);

/* Marks the results partial if the child ended early, and returns its status as a shell would. */
int ws_conclude(int wait_status, struct ws_results *results);

#endif
