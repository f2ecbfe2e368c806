/* Which schedules a campaign tries. Number `index` of a round depends on the options and on nothing that
 * another schedule found. */
#ifndef WS_CLI_FUZZ_PLAN_H
#define WS_CLI_FUZZ_PLAN_H

#include "cli/fuzz/state.h"

/* How many each round has, over all shards. */
uint64_t ws_plan_length(const struct ws_fuzz_options *options);

/* For this program and round, with seed 0 and coherent memory. */
struct ws_schedule ws_plan_policy(const struct ws_fuzzer *fuzzer, enum ws_policy_id policy);
struct ws_schedule ws_plan_schedule(const struct ws_fuzzer *fuzzer, uint64_t index);

/* The caller frees it. */
char *ws_token_of(const struct ws_schedule *schedule);

/* What every run of the round is asked, so that it can be judged. */
struct ws_probe ws_plan_probe(const struct ws_fuzzer *fuzzer);

struct ws_outcome ws_try(struct ws_runner *runner, const struct ws_schedule *schedule, struct ws_probe probe);

#endif
