#include "cli/fuzz/round.h"

#include <inttypes.h>

#include "cli/fuzz/crew.h"
#include "cli/fuzz/inquiry.h"
#include "cli/fuzz/judge.h"
#include "cli/fuzz/ledger.h"
#include "cli/fuzz/plan.h"
#include "sim/trial.h"

/* In times the plain run. */
enum { SLOWEST_SCHEDULE = 20 };

static void remark(struct ws_fuzzer *fuzzer, enum ws_severity severity, const char *help, const char *format,
                   ...) WS_PRINTF(4, 5);
static void remark(struct ws_fuzzer *fuzzer, enum ws_severity severity, const char *help, const char *format,
                   ...)
{
    va_list args;
    pthread_mutex_lock(&fuzzer->lock);
    va_start(args, format);
    const char *message = ws_arena_vprintf(&fuzzer->results->store.arena, format, args);
    va_end(args);
    ws_results_add_remark(fuzzer->results, (struct ws_remark){severity, message, help});
    pthread_mutex_unlock(&fuzzer->lock);
}

/* No limit ends a run whose host code hangs. If one is stopped from outside, the user needs its token. */
static struct ws_outcome try_and_time(struct ws_fuzzer *fuzzer, struct ws_runner *runner,
                                      const struct ws_schedule *schedule, struct ws_probe probe)
{
    double start = ws_seconds_now();
    struct ws_outcome outcome = ws_try(runner, schedule, probe);
    double seconds = ws_seconds_now() - start;
    if (outcome.was_abandoned && seconds > 1 + SLOWEST_SCHEDULE * fuzzer->round.baseline_seconds) {
        char *token = ws_token_of(schedule);
        remark(fuzzer, WS_SEVERITY_WARNING, "see whether it ends with `warpsim run --schedule`",
               "schedule %s was still running after %.0f s", token, seconds);
        free(token);
    }
    return outcome;
}

static bool has_time(const struct ws_fuzz_round *round)
{
    return !round->ends_at || ws_seconds_now() < round->ends_at;
}

static void learn_noise(struct ws_fuzzer *fuzzer, struct ws_runner *runner, const struct ws_schedule *plain)
{
    static const char *const names[WS_STREAM_COUNT] = {"standard output", "standard error",
                                                       "what kernels print"};
    struct ws_baseline *baseline = &fuzzer->round.baseline;
    struct ws_probe probe = ws_plan_probe(fuzzer);
    probe.flags |= WS_PROBE_SKEW;
    struct ws_outcome again = ws_try(runner, plain, probe);
    if (!again.was_abandoned)
        ws_learn_noise(baseline->noise, &baseline->outcome, &again);
    ws_outcome_free(&again);
    for (size_t i = 0; i < WS_STREAM_COUNT; i++) {
        if (baseline->noise[i].has_tail)
            remark(
                fuzzer, WS_SEVERITY_WARNING, "fix the program's seeds, and its number of repeats",
                "%s changes its length between runs of one schedule, so it is not compared from line %zu on",
                names[i], baseline->noise[i].tail + 1);
    }
}

static void find_conflicts(struct ws_fuzzer *fuzzer, struct ws_runner *runner)
{
    const struct ws_fuzz_options *options = &fuzzer->options->fuzz;
    if (options->is_exhaustive || (options->has_policy && options->policy != WS_POLICY_AIM))
        return;
    struct ws_schedule schedule = ws_plan_policy(fuzzer, WS_POLICY_RANDOM);
    struct ws_probe probe = ws_plan_probe(fuzzer);
    probe.records = WS_RECORD_CONFLICTS;
    struct ws_outcome outcome = try_and_time(fuzzer, runner, &schedule, probe);
    fuzzer->round.conflicts = outcome.evidence.conflicts;
    outcome.evidence.conflicts = (ws_conflicts){0};
    ws_outcome_free(&outcome);
}

static bool needs_its_program(const struct ws_outcome *trial)
{
    return trial->has_exited || (trial->evidence.state.flags & WS_STATE_NEEDS_HOST);
}

/* A program that refuses to run twice would otherwise pass every schedule. */
static void check_repeat(struct ws_fuzzer *fuzzer, struct ws_outcome *again)
{
    static const struct ws_error no_launch = {
        .status = WS_BAD_INPUT,
        .message = "the program launched no kernel when it was run again, so it cannot be fuzzed",
        .help = "it must not need a terminal, or be stopped by the files that its last run left"};
    int first_status = fuzzer->results->campaign.status;
    if (again->error || again->was_abandoned || fuzzer->round.is_trial)
        return;
    if (!again->evidence.state.fingerprint)
        again->error = &no_launch;
    else if (again->status != first_status)
        remark(fuzzer, WS_SEVERITY_WARNING, NULL,
               "the program's exit status was %d, and %d when it was run again", first_status, again->status);
}

static void take_baseline(struct ws_fuzzer *fuzzer, struct ws_runner *runner)
{
    struct ws_fuzz_round *round = &fuzzer->round;
    struct ws_outcome *outcome = &round->baseline.outcome;
    struct ws_schedule plain = ws_plan_policy(fuzzer, WS_POLICY_PLAIN);
    double start = ws_seconds_now();
    *outcome = ws_try(runner, &plain, ws_plan_probe(fuzzer));
    if (round->is_trial && needs_its_program(outcome)) {
        round->is_trial = false;
        remark(fuzzer, WS_SEVERITY_NOTE, NULL,
               "launch %" PRId64 " cannot run apart from its program, so each schedule ran all of that",
               round->launch);
        ws_outcome_free(outcome);
        *outcome = ws_try(runner, &plain, ws_plan_probe(fuzzer));
    }
    round->baseline_seconds = ws_seconds_now() - start;
    check_repeat(fuzzer, outcome);
    if (outcome->error) {
        ws_ledger_enter_error(fuzzer, outcome->error);
        return;
    }
    if (!round->is_trial)
        learn_noise(fuzzer, runner, &plain);
    find_conflicts(fuzzer, runner);
}

static void sweep(struct ws_fuzzer *fuzzer, struct ws_runner *runner)
{
    const struct ws_fuzz_options *options = &fuzzer->options->fuzz;
    while (!fuzzer->setup.is_stopping && !runner->is_broken && has_time(&fuzzer->round)) {
        uint64_t index = ws_crew_next(fuzzer) * options->shard_count + options->shard - 1;
        if (index >= ws_plan_length(options))
            return;
        struct ws_schedule schedule = ws_plan_schedule(fuzzer, index);
        struct ws_outcome outcome = try_and_time(fuzzer, runner, &schedule, ws_plan_probe(fuzzer));
        if (!outcome.was_abandoned)
            ws_ledger_enter(fuzzer, index, &schedule, &outcome);
        ws_outcome_free(&outcome);
    }
}

/* Returns WS_SEARCH_END_NONE if there is another. */
static enum ws_search_end visit_order(struct ws_fuzzer *fuzzer, struct ws_runner *runner, uint64_t index)
{
    static const enum ws_search_end ends[] = {
        [WS_SEARCH_GOING] = WS_SEARCH_END_NONE,
        [WS_SEARCH_COMPLETE] = WS_SEARCH_END_COMPLETE,
        [WS_SEARCH_TOO_WIDE] = WS_SEARCH_END_THREADS,
        [WS_SEARCH_TOO_DEEP] = WS_SEARCH_END_STEPS,
    };
    if (!has_time(&fuzzer->round))
        return WS_SEARCH_END_TIME;
    struct ws_schedule forced = ws_plan_policy(fuzzer, WS_POLICY_FORCED);
    struct ws_probe probe = ws_plan_probe(fuzzer);
    probe.flags |= WS_PROBE_SEARCH;
    probe.records = WS_RECORD_CHOICES;
    struct ws_outcome outcome = ws_try(runner, &forced, probe);
    enum ws_search_end end = outcome.was_abandoned ? WS_SEARCH_END_TIME
                             : outcome.has_exited  ? WS_SEARCH_END_CUT
                                                   : ends[outcome.evidence.state.search % ARRAY_LEN(ends)];
    forced.choices = outcome.evidence.choices;
    if (end != WS_SEARCH_END_TIME && end != WS_SEARCH_END_THREADS)
        ws_ledger_enter(fuzzer, index, &forced, &outcome);
    ws_outcome_free(&outcome);
    return end;
}

static void search(struct ws_fuzzer *fuzzer, struct ws_runner *runner)
{
    struct ws_campaign *campaign = &fuzzer->results->campaign;
    enum ws_search_end end = fuzzer->round.is_trial ? WS_SEARCH_END_NONE : WS_SEARCH_END_HOST;
    for (uint64_t index = 0; !end; index++)
        end = index < ws_plan_length(&fuzzer->options->fuzz) ? visit_order(fuzzer, runner, index)
                                                             : WS_SEARCH_END_SCHEDULES;
    campaign->search = WS_MAX(campaign->search, end);
}

static uint64_t share_of_shard(const struct ws_fuzz_options *options)
{
    return (ws_plan_length(options) + options->shard_count - options->shard) / options->shard_count;
}

static void try_schedules(struct ws_fuzzer *fuzzer, size_t rounds_left)
{
    const struct ws_fuzz_options *options = &fuzzer->options->fuzz;
    double now = ws_seconds_now();
    fuzzer->round.ends_at = options->seconds ? now + (fuzzer->deadline - now) / (double)rounds_left : 0;
    fuzzer->tried_in_round = 0;
    if (options->is_exhaustive)
        ws_crew_work(fuzzer, 1, search, "searching");
    else
        ws_crew_work(fuzzer, SIZE_MAX, sweep, "fuzzing");
    /* With `--time` alone, the clock is how a campaign ends. */
    if (options->seconds && !options->is_exhaustive && !fuzzer->stop_signal &&
        fuzzer->tried_in_round < (options->schedules ? share_of_shard(options) : 1))
        ws_results_mark_partial(fuzzer->results, "`--time` ran out");
}

/* Ctrl-C is how a user ends a sweep that has found something, so it takes a second one to stop this. */
static void look_into_failures(struct ws_fuzzer *fuzzer)
{
    fuzzer->deadline = 0;
    fuzzer->spared_signals = fuzzer->stop_signal == SIGINT;
    ws_crew_work(fuzzer, fuzzer->failures.count, ws_inquire,
                 fuzzer->spared_signals ? "shrinking (Ctrl-C skips it)" : "shrinking");
}

void ws_play_round(struct ws_fuzzer *fuzzer, size_t rounds_left)
{
    struct ws_fuzz_round *round = &fuzzer->round;
    double seconds = fuzzer->options->fuzz.seconds;
    fuzzer->deadline = seconds ? fuzzer->started_at + seconds : 0;
    ws_crew_work(fuzzer, 1, take_baseline, "taking the baseline");
    if (!round->baseline.outcome.error && !fuzzer->stop_signal) {
        try_schedules(fuzzer, rounds_left);
        look_into_failures(fuzzer);
    }
    ws_outcome_free(&round->baseline.outcome);
    for (size_t i = 0; i < WS_STREAM_COUNT; i++)
        ws_noise_free(&round->baseline.noise[i]);
    WS_VEC_FREE(&round->conflicts);
}
