/* Threads that work with the runners, while the main one minds signals, the clock and the progress line. */
#ifndef WS_CLI_FUZZ_CREW_H
#define WS_CLI_FUZZ_CREW_H

#include "cli/fuzz/state.h"

enum ws_status ws_crew_open(struct ws_fuzzer *fuzzer, size_t count, struct ws_error *error);
void ws_crew_close(struct ws_fuzzer *fuzzer);

typedef void ws_crew_task(struct ws_fuzzer *fuzzer, struct ws_runner *runner);

/* Gives the task to at most that many runners, and waits. Runs are abandoned once a signal has come, or the
 * deadline has passed. */
void ws_crew_work(struct ws_fuzzer *fuzzer, size_t most, ws_crew_task *task, const char *activity);

/* Counts from 0 in each task. */
uint64_t ws_crew_next(struct ws_fuzzer *fuzzer);

double ws_seconds_now(void);

#endif
