#include "cli/fuzz/plan.h"

#include "base/random.h"

enum { DEFAULT_SCHEDULES = 200, DEFAULT_ORDERS = 10000 };

uint64_t ws_plan_length(const struct ws_fuzz_options *options)
{
    if (options->schedules)
        return options->schedules;
    return options->seconds ? WS_MOST_SCHEDULES : options->is_exhaustive ? DEFAULT_ORDERS : DEFAULT_SCHEDULES;
}

struct ws_schedule ws_plan_policy(const struct ws_fuzzer *fuzzer, enum ws_policy_id policy)
{
    return (struct ws_schedule){.policy = policy,
                                .reconvergence = fuzzer->options->settings.reconvergence,
                                .launch = policy == WS_POLICY_PLAIN ? WS_EVERY_LAUNCH : fuzzer->round.launch,
                                .program = fuzzer->program};
}

struct ws_schedule ws_plan_schedule(const struct ws_fuzzer *fuzzer, uint64_t index)
{
    const struct ws_fuzz_options *options = &fuzzer->options->fuzz;
    const ws_conflicts *conflicts = &fuzzer->round.conflicts;
    uint64_t seed = fuzzer->options->kernel.seed;
    struct ws_schedule schedule =
        ws_plan_policy(fuzzer, options->has_policy ? options->policy : ws_mixed_policy(index));
    /* Campaigns with neighbouring seeds share no schedule, and those of seed 0 have short tokens. */
    schedule.seed = (seed ? ws_hash_mix(0, seed) >> 24 : 0) + index;
    struct ws_random random = {ws_hash_mix(1, schedule.seed)};
    bool coin = ws_random_below(&random, 2);
    schedule.is_weak = options->memory == WS_MEMORY_IS_MIXED ? coin : options->memory == WS_MEMORY_IS_WEAK;
    if (schedule.policy == WS_POLICY_AIM && conflicts->count)
        schedule.aim = conflicts->items[ws_random_below(&random, conflicts->count)];
    return schedule;
}

char *ws_token_of(const struct ws_schedule *schedule)
{
    struct ws_text token = {0};
    ws_schedule_format(schedule, &token);
    return token.chars;
}

struct ws_probe ws_plan_probe(const struct ws_fuzzer *fuzzer)
{
    struct ws_probe probe = {.buffer = WS_EVERY_BUFFER, .instruction_limit = fuzzer->instruction_limit};
    if (fuzzer->round.is_trial) {
        probe.flags =
            WS_PROBE_TRIAL | WS_PROBE_DIGESTS | (fuzzer->options->fuzz.tolerance ? WS_PROBE_CONTENTS : 0);
        probe.launch = fuzzer->round.launch;
    }
    return probe;
}

struct ws_outcome ws_try(struct ws_runner *runner, const struct ws_schedule *schedule, struct ws_probe probe)
{
    char *token = ws_token_of(schedule);
    struct ws_outcome outcome = ws_runner_run(runner, token, probe);
    free(token);
    return outcome;
}
