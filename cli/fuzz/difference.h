/* The `schedule-dependent` finding: what changed, and where the change began. */
#ifndef WS_CLI_FUZZ_DIFFERENCE_H
#define WS_CLI_FUZZ_DIFFERENCE_H

#include "cli/fuzz/judge.h"

enum ws_severity ws_severity_of_change(enum ws_change change);

/* Gives the failure its finding, from what the outcome alone shows. */
void ws_describe_change(const struct ws_fuzzer *fuzzer, struct ws_failure *failure,
                        const struct ws_outcome *outcome, const struct ws_verdict *verdict);

/* Runs that schedule and the plain one a few more times, and adds to the finding the first launch, buffer and
 * element that differ, and who stored it. */
void ws_trace_change(const struct ws_fuzzer *fuzzer, struct ws_runner *runner, struct ws_failure *failure,
                     const struct ws_schedule *schedule);

#endif
