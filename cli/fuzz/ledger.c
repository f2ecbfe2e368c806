#include "cli/fuzz/ledger.h"

#include "cli/fuzz/difference.h"
#include "cli/fuzz/plan.h"

struct entry {
    struct ws_fuzzer *fuzzer;
    uint64_t number;
    const struct ws_schedule *schedule;
};

struct ws_finding ws_keep_finding(struct ws_message_store *store, const struct ws_finding *finding)
{
    struct ws_host_stack *no_stacks = ws_calloc(finding->site_count + 1, sizeof *no_stacks);
    struct ws_message message = {.type = WS_MESSAGE_FINDING, .found = {*finding, no_stacks}};
    struct ws_text bytes = {0};
    ws_message_encode(&message, &bytes);
    ws_message_decode(&bytes, &(size_t){0}, store, &message);
    ws_text_free(&bytes);
    free(no_stacks);
    return message.found.finding;
}

static struct ws_failure *failure_for(struct ws_fuzzer *fuzzer, uint64_t key, enum ws_severity severity)
{
    uint64_t *slot = ws_map_at(&fuzzer->failures_by_identity, ws_hash_mix(ws_hash_mix(0, key), severity));
    if (!*slot) {
        struct ws_failure *failure = WS_NEW(struct ws_failure);
        *failure = (struct ws_failure){.key = key, .severity = severity};
        WS_VEC_PUSH(&fuzzer->failures, failure);
        *slot = (uintptr_t)failure;
    }
    return (struct ws_failure *)*slot;
}

/* Returns whether the schedule is now the failure's first. */
static bool add_lead(struct ws_failure *failure, const struct entry *entry)
{
    failure->schedules++;
    size_t place = failure->lead_count;
    while (place && failure->leads[place - 1].number > entry->number)
        place--;
    if (failure->is_settled || place == WS_MOST_LEADS)
        return false;
    if (failure->lead_count == WS_MOST_LEADS)
        free(failure->leads[--failure->lead_count].token);
    struct ws_lead *lead = &failure->leads[place];
    memmove(lead + 1, lead, (failure->lead_count++ - place) * sizeof *lead);
    *lead = (struct ws_lead){entry->number, ws_token_of(entry->schedule)};
    if (place == 0) {
        failure->record.schedule = ws_arena_strdup(&failure->store.arena, lead->token);
        failure->record.sighting.first = entry->number;
    }
    return place == 0;
}

static void enter_finding(const struct entry *entry, const struct ws_finding_record *record)
{
    const struct ws_results *plain = entry->fuzzer->results;
    const struct ws_finding *finding = &record->finding;
    const uint64_t *known = ws_map_find(&plain->findings_by_key, finding->key);
    if (known && plain->findings.items[*known].finding.severity >= finding->severity)
        return;
    struct ws_failure *failure = failure_for(entry->fuzzer, finding->key, finding->severity);
    if (add_lead(failure, entry)) {
        failure->record.finding = ws_keep_finding(&failure->store, finding);
        failure->record.process = record->process;
    }
}

static void enter_change(const struct entry *entry, const struct ws_outcome *outcome,
                         const struct ws_verdict *verdict)
{
    const struct ws_fuzz_round *round = &entry->fuzzer->round;
    uint64_t key = ws_hash_text(ws_hash_mix(WS_KIND_SCHEDULE_DEPENDENT, verdict->change),
                                round->kernel ? round->kernel : "");
    struct ws_failure *failure = failure_for(entry->fuzzer, key, ws_severity_of_change(verdict->change));
    failure->change = verdict->change;
    if (add_lead(failure, entry))
        ws_describe_change(entry->fuzzer, failure, outcome, verdict);
}

static struct ws_failure *failure_for_error(struct ws_fuzzer *fuzzer, const struct ws_error *error)
{
    struct ws_failure *failure =
        failure_for(fuzzer, ws_hash_text(error->line, error->message), WS_SEVERITY_NOTE);
    if (!failure->error) {
        failure->error = WS_NEW(struct ws_error);
        *failure->error = *error;
    }
    return failure;
}

void ws_ledger_enter_error(struct ws_fuzzer *fuzzer, const struct ws_error *error)
{
    pthread_mutex_lock(&fuzzer->lock);
    failure_for_error(fuzzer, error);
    pthread_mutex_unlock(&fuzzer->lock);
}

void ws_ledger_enter(struct ws_fuzzer *fuzzer, uint64_t index, const struct ws_schedule *schedule,
                     const struct ws_outcome *outcome)
{
    const struct ws_fuzz_round *round = &fuzzer->round;
    struct entry entry = {fuzzer, round->number * ws_plan_length(&fuzzer->options->fuzz) + index, schedule};
    struct ws_verdict verdict = ws_judge(fuzzer, outcome, round->baseline.noise);
    uint64_t hash = ws_outcome_hash(round, outcome);
    pthread_mutex_lock(&fuzzer->lock);
    fuzzer->tried_in_round++;
    fuzzer->results->campaign.tried++;
    ws_campaign_add_outcome(&fuzzer->results->campaign, hash);
    WS_VEC_EACH (record, &outcome->findings)
        enter_finding(&entry, *record);
    if (verdict.change)
        enter_change(&entry, outcome, &verdict);
    if (outcome->error)
        add_lead(failure_for_error(fuzzer, outcome->error), &entry);
    pthread_mutex_unlock(&fuzzer->lock);
}

static void report_error(struct ws_fuzzer *fuzzer, struct ws_failure *failure)
{
    const char *replay = ws_results_replay(fuzzer->results, failure->record.schedule);
    if (replay)
        ws_error_help(failure->error, "it came with a schedule other than the plain one: %s", replay);
    if (ws_results_add_error(fuzzer->results, failure->error))
        ws_say_error(fuzzer->terminal, failure->error);
}

static void report_finding(struct ws_results *results, const struct ws_failure *failure)
{
    struct ws_finding_record record = failure->record;
    record.finding = ws_keep_finding(&results->store, &record.finding);
    record.process = WS_MIN(record.process, results->processes.count - 1);
    record.schedule = ws_arena_strdup(&results->store.arena, record.schedule);
    record.story = ws_arena_strdup(&results->store.arena, record.story);
    record.replay = ws_results_replay(results, record.schedule);
    record.sighting.schedules = failure->schedules;
    record.is_suppressed = ws_suppressions_cover(&results->suppressions, &results->sources, &record.finding);
    ws_results_add_sighting(results, &record);
}

static void report(struct ws_fuzzer *fuzzer, struct ws_failure *failure)
{
    static const struct ws_remark unsteady = {
        WS_SEVERITY_WARNING, "some results differ between runs of one schedule, so no change in them counts",
        "fix the program's seeds"};
    if (failure->error)
        report_error(fuzzer, failure);
    else if (failure->is_dismissed)
        ws_results_add_remark(fuzzer->results, unsteady);
    else
        report_finding(fuzzer->results, failure);
}

static int order_failures(const void *first, const void *second)
{
    const struct ws_failure *one = *(struct ws_failure *const *)first,
                            *other = *(struct ws_failure *const *)second;
    return (one->key > other->key) - (one->key < other->key);
}

void ws_ledger_close(struct ws_fuzzer *fuzzer)
{
    if (fuzzer->failures.items)
        qsort(fuzzer->failures.items, fuzzer->failures.count, sizeof *fuzzer->failures.items, order_failures);
    WS_VEC_EACH (each, &fuzzer->failures) {
        struct ws_failure *failure = *each;
        report(fuzzer, failure);
        for (size_t i = 0; i < failure->lead_count; i++)
            free(failure->leads[i].token);
        ws_message_store_free(&failure->store);
        free(failure->error);
        free(failure);
    }
    WS_VEC_FREE(&fuzzer->failures);
    ws_map_free(&fuzzer->failures_by_identity);
    ws_results_sort_findings(fuzzer->results);
}
