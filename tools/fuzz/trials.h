/* A process that has paused before a launch, and runs it under each schedule that the command sends. */
#ifndef WS_TOOLS_FUZZ_TRIALS_H
#define WS_TOOLS_FUZZ_TRIALS_H

#include "tools/fuzz/witness.h"

bool ws_trials_await(const struct ws_witness *witness, const struct ws_task *launch);

/* After WS_RUN_PAUSED. Returns that again once the command asks for another launch, and the program must go
 * on to it. Otherwise a trial was interrupted, or failed. */
enum ws_run_result ws_trials_serve(struct ws_witness *witness, struct ws_error *error);

#endif
