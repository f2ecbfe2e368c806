/* Runs one launch many times from the same state, under different schedules. */
#ifndef WS_SIM_TRIAL_H
#define WS_SIM_TRIAL_H

#include "sim/events.h"
#include "sim/schedule.h"

struct ws_trial;

/* After WS_RUN_PAUSED. Takes a snapshot of memory, the heap and the device's output. */
struct ws_trial *ws_trial_open(struct ws_device *device);
const struct ws_task *ws_trial_task(const struct ws_trial *trial);

/* Restores the snapshot and runs the launch alone to its end, as `schedule` would in the whole program with
 * its `launch` set to this one. Observers see a launch of its own each time, after all earlier work. Memory,
 * the fault, the output and the recording are then as the launch left them.
 *
 * Returns WS_RUN_IDLE, WS_RUN_INTERRUPTED or WS_RUN_FAILED. A stall is a deadlock, unless it polls the host's
 * memory: then the result is WS_RUN_STALLED, and the launch cannot be tried apart from its program. */
enum ws_run_result ws_trial_run(struct ws_trial *trial, const struct ws_schedule *schedule, unsigned records,
                                struct ws_error *error);

/* Restores the snapshot. The next ws_device_run performs the launch as if there had been no trial. */
void ws_trial_close(struct ws_trial *trial);

/* A search visits each distinct order of a launch's accesses, under coherent memory. Orders that differ only
 * in accesses that do not conflict count as one. */
struct ws_search;

enum ws_search_state {
    WS_SEARCH_GOING,
    WS_SEARCH_COMPLETE,
    WS_SEARCH_TOO_WIDE, /* The launch has more than WS_SEARCH_THREADS threads. */
    WS_SEARCH_TOO_DEEP, /* It has ended, but a run was too long for all its orders to be tried. */
};

enum { WS_SEARCH_THREADS = 256, WS_SEARCH_STEPS = 20000 };

struct ws_search *ws_search_open(struct ws_trial *trial);
enum ws_search_state ws_search_state(const struct ws_search *search);
/* While the search is going: ws_trial_run with the next order. The recorded choices repeat it. */
enum ws_run_result ws_search_run(struct ws_search *search, struct ws_error *error);
void ws_search_close(struct ws_search *search);

#endif
