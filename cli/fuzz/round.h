/* One round of a campaign: see state.h. */
#ifndef WS_CLI_FUZZ_ROUND_H
#define WS_CLI_FUZZ_ROUND_H

#include "cli/fuzz/state.h"

/* The caller has set the round's number, its launch and its kernel, and whether to try it as a trial.
 * It shares what is left of `--time` with the rounds after it. */
void ws_play_round(struct ws_fuzzer *fuzzer, size_t rounds_left);

#endif
