/* The command that repeats a schedule, ready for a shell. */
#ifndef WS_CLI_FUZZ_REPLAY_H
#define WS_CLI_FUZZ_REPLAY_H

#include "cli/options.h"
#include "tools/results.h"

/* Makes the results give each finding its command. */
void ws_offer_replay(const struct ws_options *options, bool is_bare_kernel, struct ws_results *results);

#endif
