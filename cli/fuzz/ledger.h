/* The failures that a campaign has seen. */
#ifndef WS_CLI_FUZZ_LEDGER_H
#define WS_CLI_FUZZ_LEDGER_H

#include "cli/fuzz/state.h"

/* Counts schedule `index` of the round, and whatever it gave that the plain run did not. Any thread may. */
void ws_ledger_enter(struct ws_fuzzer *fuzzer, uint64_t index, const struct ws_schedule *schedule,
                     const struct ws_outcome *outcome);

/* The same for an error outside the sweep. */
void ws_ledger_enter_error(struct ws_fuzzer *fuzzer, const struct ws_error *error);

/* A copy that outlives its run. */
struct ws_finding ws_keep_finding(struct ws_message_store *store, const struct ws_finding *finding);

/* Moves the failures into the results. */
void ws_ledger_close(struct ws_fuzzer *fuzzer);

#endif
