#include "cli/fuzz/inquiry.h"

#include "cli/fuzz/crew.h"
#include "cli/fuzz/difference.h"
#include "cli/fuzz/ledger.h"
#include "cli/fuzz/plan.h"
#include "tools/fuzz/shrink.h"

/* The budget of one failure. It is not in seconds, so that every machine comes to the same token. */
enum { MOST_RUNS = 600, MOST_TRIALS = 3000, MOST_STEPS = 20000000, FEWEST_RUNS = 8 };

/* Beyond this, a seed's token is the better one to paste. */
enum { LONGEST_TOKEN = 240 };

enum { CONFIRMATIONS = 3 };

struct inquiry {
    struct ws_fuzzer *fuzzer;
    struct ws_runner *runner;
    struct ws_failure *failure;
    struct ws_schedule schedule; /* The best so far. */
    struct ws_noise noise[WS_STREAM_COUNT];
};

static const struct ws_finding_record *find_finding(const struct ws_failure *failure,
                                                    const struct ws_outcome *outcome)
{
    WS_VEC_EACH (record, &outcome->findings) {
        if ((*record)->finding.key == failure->key && (*record)->finding.severity >= failure->severity)
            return *record;
    }
    return NULL;
}

static bool shows_failure(const struct inquiry *inquiry, const struct ws_outcome *outcome)
{
    const struct ws_failure *failure = inquiry->failure;
    if (!failure->change)
        return find_finding(failure, outcome) != NULL;
    return ws_judge(inquiry->fuzzer, outcome, inquiry->noise).change == failure->change;
}

static struct ws_outcome run(const struct inquiry *inquiry, const struct ws_schedule *schedule,
                             uint32_t flags, uint32_t records)
{
    struct ws_probe probe = ws_plan_probe(inquiry->fuzzer);
    probe.flags |= flags;
    probe.records = records;
    return ws_try(inquiry->runner, schedule, probe);
}

static bool fails(const struct inquiry *inquiry, const struct ws_schedule *schedule)
{
    struct ws_outcome outcome = run(inquiry, schedule, 0, 0);
    bool shows = shows_failure(inquiry, &outcome);
    ws_outcome_free(&outcome);
    return shows;
}

static void learn_noise(struct inquiry *inquiry, const struct ws_schedule *schedule, uint32_t flags,
                        const struct ws_outcome *before)
{
    struct ws_outcome again = run(inquiry, schedule, flags, 0);
    if (!again.was_abandoned)
        ws_learn_noise(inquiry->noise, before, &again);
    ws_outcome_free(&again);
}

/* The baseline misses some noise: a coarse timer that moves only under a slow schedule, or data that is
 * seeded with the time of day. */
static bool is_confirmed(struct inquiry *inquiry, const struct ws_outcome *outcome)
{
    const struct ws_fuzz_round *round = &inquiry->fuzzer->round;
    struct ws_schedule plain = ws_plan_policy(inquiry->fuzzer, WS_POLICY_PLAIN);
    if (!inquiry->failure->change)
        return shows_failure(inquiry, outcome);
    for (unsigned i = 0; i < CONFIRMATIONS && !round->is_trial && shows_failure(inquiry, outcome); i++) {
        learn_noise(inquiry, &plain, 0, &round->baseline.outcome);
        learn_noise(inquiry, &inquiry->schedule, i ? 0 : WS_PROBE_SKEW, outcome);
    }
    return shows_failure(inquiry, outcome) && !fails(inquiry, &plain) && fails(inquiry, &inquiry->schedule);
}

static bool fails_with(void *context, const ws_choices *choices)
{
    const struct inquiry *inquiry = context;
    struct ws_schedule forced = ws_plan_policy(inquiry->fuzzer, WS_POLICY_FORCED);
    forced.is_weak = inquiry->schedule.is_weak;
    forced.choices = *choices;
    return fails(inquiry, &forced);
}

static bool is_better(const struct ws_schedule *forced, const struct ws_schedule *known)
{
    char *token = ws_token_of(forced);
    bool is_short = strlen(token) <= LONGEST_TOKEN;
    free(token);
    return is_short || known->policy == WS_POLICY_FORCED;
}

/* Takes the choices out of the evidence. */
static void shrink(struct inquiry *inquiry, struct ws_evidence *evidence)
{
    uint64_t most = inquiry->fuzzer->round.is_trial ? MOST_TRIALS : MOST_RUNS;
    struct ws_shrinker shrinker = {fails_with, inquiry,
                                   WS_MIN(most, MOST_STEPS / (evidence->state.steps + 1))};
    if ((evidence->state.flags & WS_STATE_OVERFLOWED) || shrinker.runs_left < FEWEST_RUNS ||
        !fails_with(inquiry, &evidence->choices))
        return;
    struct ws_schedule forced = ws_plan_policy(inquiry->fuzzer, WS_POLICY_FORCED);
    forced.choices = evidence->choices;
    evidence->choices = (ws_choices){0};
    ws_shrink(&shrinker, &forced.choices);
    forced.is_weak = inquiry->schedule.is_weak && !fails(inquiry, &forced);
    if (is_better(&forced, &inquiry->schedule) && !inquiry->fuzzer->setup.is_stopping) {
        ws_schedule_free(&inquiry->schedule);
        inquiry->schedule = forced;
    } else {
        ws_schedule_free(&forced);
    }
}

/* The report is of the very run that its token repeats. Returns false if that run did not fail. */
static bool write_up(struct inquiry *inquiry, const struct ws_lead *lead)
{
    struct ws_failure *failure = inquiry->failure;
    struct ws_finding_record *record = &failure->record;
    ws_runner_forget(inquiry->runner);
    struct ws_outcome outcome = run(inquiry, &inquiry->schedule, WS_PROBE_PICTURES,
                                    inquiry->schedule.policy == WS_POLICY_FORCED ? WS_RECORD_STORY : 0);
    bool shows = shows_failure(inquiry, &outcome);
    if (shows && failure->change) {
        struct ws_verdict verdict = ws_judge(inquiry->fuzzer, &outcome, inquiry->noise);
        ws_describe_change(inquiry->fuzzer, failure, &outcome, &verdict);
        record->story = ws_arena_strdup(&failure->store.arena, outcome.evidence.story.chars);
        ws_trace_change(inquiry->fuzzer, inquiry->runner, failure, &inquiry->schedule);
    } else if (shows) {
        const struct ws_finding_record *found = find_finding(failure, &outcome);
        record->finding = ws_keep_finding(&failure->store, &found->finding);
        record->process = found->process;
        record->story = ws_arena_strdup(&failure->store.arena, found->story);
    }
    if (shows) {
        char *token = ws_token_of(&inquiry->schedule);
        record->schedule = ws_arena_strdup(&failure->store.arena, token);
        record->sighting.first = lead->number;
        free(token);
    }
    ws_outcome_free(&outcome);
    return shows;
}

static bool follow_lead(struct inquiry *inquiry, const struct ws_lead *lead)
{
    struct ws_error error;
    if (ws_schedule_parse(lead->token, &inquiry->schedule, &error) != WS_OK)
        return false;
    struct ws_outcome outcome = run(inquiry, &inquiry->schedule, 0, WS_RECORD_CHOICES);
    bool holds = is_confirmed(inquiry, &outcome);
    if (holds)
        shrink(inquiry, &outcome.evidence);
    holds = holds && write_up(inquiry, lead);
    ws_outcome_free(&outcome);
    ws_schedule_free(&inquiry->schedule);
    return holds;
}

static void inquire_into(struct ws_fuzzer *fuzzer, struct ws_runner *runner, struct ws_failure *failure)
{
    struct inquiry inquiry = {.fuzzer = fuzzer, .runner = runner, .failure = failure};
    bool holds = false;
    for (size_t i = 0; i < WS_STREAM_COUNT; i++)
        inquiry.noise[i] = ws_noise_copy(&fuzzer->round.baseline.noise[i]);
    for (size_t i = 0; i < failure->lead_count && !holds; i++)
        holds = follow_lead(&inquiry, &failure->leads[i]);
    for (size_t i = 0; i < WS_STREAM_COUNT; i++)
        ws_noise_free(&inquiry.noise[i]);
    if (holds || fuzzer->setup.is_stopping)
        return;
    failure->is_dismissed = failure->change != WS_UNCHANGED;
    ws_finding_note(&failure->record.finding, &failure->store.arena,
                    "it did not come again under the same schedule, so the program does not repeat itself");
}

/* No time is spent on what the user knows, or on a launch that takes for ever. */
static bool is_worth_it(struct ws_fuzzer *fuzzer, const struct ws_failure *failure)
{
    if (failure->error || failure->change)
        return !failure->error && failure->change != WS_CHANGED_TO_ENDLESS;
    pthread_mutex_lock(&fuzzer->lock);
    bool is_known = ws_suppressions_cover(&fuzzer->results->suppressions, &fuzzer->results->sources,
                                          &failure->record.finding);
    pthread_mutex_unlock(&fuzzer->lock);
    return !is_known;
}

void ws_inquire(struct ws_fuzzer *fuzzer, struct ws_runner *runner)
{
    for (uint64_t index; (index = ws_crew_next(fuzzer)) < fuzzer->failures.count;) {
        struct ws_failure *failure = fuzzer->failures.items[index];
        if (!failure->is_settled && is_worth_it(fuzzer, failure))
            inquire_into(fuzzer, runner, failure);
        failure->is_settled = true;
    }
}
