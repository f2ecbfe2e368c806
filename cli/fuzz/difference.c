#include "cli/fuzz/difference.h"

#include <inttypes.h>

#include "cli/fuzz/ledger.h"
#include "cli/fuzz/plan.h"

enum { LONGEST_QUOTE = 100, QUOTED_BEFORE_CHANGE = 40 };

static const struct {
    enum ws_severity severity;
    const char *cause, *predicate, *help;
} changes[WS_CHANGE_COUNT] = {
    [WS_CHANGED_ORDER] = {WS_SEVERITY_WARNING, "order", "has the same elements in another order",
                          "after an atomic append that is to be expected; sort them if the order matters"},
    [WS_CHANGED_ROUNDING] = {WS_SEVERITY_ERROR, "rounding",
                             "changes with the schedule, only by float rounding",
                             "add in a fixed order, or allow the difference with `--tolerance`"},
    [WS_CHANGED_VALUE] = {WS_SEVERITY_ERROR, "value", "changes with the schedule", NULL},
    [WS_CHANGED_TO_ENDLESS] = {WS_SEVERITY_WARNING, "endless", "may never end under this schedule",
                               "repeat the run, and press Ctrl-C to see where the warps are"},
};

static const char *const stream_names[WS_STREAM_COUNT] = {"standard output", "standard error",
                                                          "what the kernels print, sorted,"};

enum ws_severity ws_severity_of_change(enum ws_change change)
{
    return changes[change].severity;
}

static void set_headline(struct ws_failure *failure, const char *subject, enum ws_change change)
{
    struct ws_finding *finding = &failure->record.finding;
    finding->cause = changes[change].cause;
    finding->message = ws_arena_printf(&failure->store.arena, "%s %s", subject, changes[change].predicate);
    finding->help = changes[change].help;
}

/* A long line is cut around the place where it parts from the other. */
static const char *quote(struct ws_arena *arena, struct ws_line line, struct ws_line other)
{
    if (!line.chars)
        return "missing";
    size_t same = 0;
    while (same < line.length && same < other.length && line.chars[same] == other.chars[same])
        same++;
    bool is_long = WS_MAX(line.length, other.length) > LONGEST_QUOTE;
    size_t start = is_long && same > QUOTED_BEFORE_CHANGE ? same - QUOTED_BEFORE_CHANGE : 0;
    size_t length = WS_MIN(line.length - start, LONGEST_QUOTE);
    return ws_arena_printf(arena, "`%s%.*s%s`", start ? "..." : "", (int)length, line.chars + start,
                           start + length < line.length ? "..." : "");
}

static const char *subject_of(const struct ws_verdict *verdict)
{
    return verdict->change == WS_CHANGED_TO_ENDLESS    ? "a launch"
           : verdict->has_other_status                 ? "the program's exit status"
           : verdict->buffer.change == verdict->change ? "a buffer"
                                                       : "the program's output";
}

void ws_describe_change(const struct ws_fuzzer *fuzzer, struct ws_failure *failure,
                        const struct ws_outcome *outcome, const struct ws_verdict *verdict)
{
    const struct ws_fuzz_round *round = &fuzzer->round;
    const struct ws_output_change *output = &verdict->output;
    struct ws_arena *arena = &failure->store.arena;
    struct ws_finding *finding = &failure->record.finding;
    *finding = (struct ws_finding){.key = failure->key,
                                   .kind = WS_KIND_SCHEDULE_DEPENDENT,
                                   .severity = failure->severity,
                                   .kernel = round->kernel,
                                   .launch = round->kernel ? round->launch : WS_NO_LAUNCH,
                                   .count = 1};
    set_headline(failure, subject_of(verdict), verdict->change);
    if (verdict->change == WS_CHANGED_TO_ENDLESS)
        ws_finding_note(finding, arena, "it was stopped after %" PRIu64 " warp instructions",
                        fuzzer->instruction_limit);
    if (verdict->has_other_status)
        ws_finding_note(finding, arena, "the status is %d, and under the plain schedule %d", outcome->status,
                        round->baseline.outcome.status);
    if (output->change)
        ws_finding_note(finding, arena, "line %zu of %s is %s, and under the plain schedule %s",
                        output->number, stream_names[verdict->stream],
                        quote(arena, output->got, output->expected),
                        quote(arena, output->expected, output->got));
}

/* The same probe, answered under the plain schedule and under the failing one. */
struct trace {
    struct ws_runner *runner;
    struct ws_failure *failure;
    struct ws_schedule plain;
    const struct ws_schedule *failing;
    struct ws_probe probe;
    struct ws_outcome expected, got;
};

static void run_both(struct trace *trace)
{
    ws_outcome_free(&trace->expected);
    ws_outcome_free(&trace->got);
    trace->expected = ws_try(trace->runner, &trace->plain, trace->probe);
    trace->got = ws_try(trace->runner, trace->failing, trace->probe);
}

/* Its message is NULL if there was no answer. */
static struct ws_finding ask_for_store(struct trace *trace, const struct ws_schedule *schedule)
{
    struct ws_outcome outcome = ws_try(trace->runner, schedule, trace->probe);
    struct ws_finding store = {0};
    if (outcome.store)
        store = ws_keep_finding(&trace->failure->store, outcome.store);
    ws_outcome_free(&outcome);
    return store;
}

static struct ws_finding find_store(struct trace *trace, uint64_t offset)
{
    trace->probe.flags = (trace->probe.flags & ~WS_PROBE_CONTENTS) | WS_PROBE_STORE;
    trace->probe.offset = offset;
    struct ws_finding store = ask_for_store(trace, trace->failing);
    if (store.cause)
        return store;
    store = ask_for_store(trace, &trace->plain);
    if (store.cause)
        store.sites[0].what = "stored only under the plain schedule,";
    return store;
}

static const char *print_element(struct ws_arena *arena, const struct ws_element_type *type,
                                 const struct ws_buffer_record *record, uint64_t index)
{
    struct ws_text digits = {0};
    ws_element_print(type, ws_content_bits(&record->content, index * type->size, type->size), &digits);
    const char *kept = ws_arena_strdup(arena, ws_text_chars(&digits));
    ws_text_free(&digits);
    return kept;
}

static void add_element(struct trace *trace, const struct ws_buffer_record *expected,
                        const struct ws_buffer_record *got, struct ws_element_changes elements)
{
    struct ws_arena *arena = &trace->failure->store.arena;
    struct ws_finding *finding = &trace->failure->record.finding;
    struct ws_finding store = find_store(trace, elements.first_offset);
    if (!store.message)
        return;
    const struct ws_element_type *stored =
        store.cause ? ws_element_type_named(store.cause, strlen(store.cause)) : NULL;
    const struct ws_element_type *type = stored ? stored : elements.type;
    uint64_t index = elements.first_offset / type->size;
    trace->failure->record.process = trace->probe.process;
    finding->kernel = store.kernel;
    finding->launch = store.launch;
    finding->sites = store.sites;
    finding->site_count = store.site_count;
    ws_finding_note(finding, arena,
                    "the first to differ is %s element %" PRIu64
                    " of %s: it is %s, and under the plain schedule %s",
                    type->name, index, store.message, print_element(arena, type, got, index),
                    print_element(arena, type, expected, index));
    if (elements.count > 1)
        ws_finding_note(finding, arena, "%" PRIu64 " of its elements differ when that launch ends",
                        elements.count);
    if (ws_starts_with(finding->message, "a buffer"))
        set_headline(trace->failure, store.message, trace->failure->change);
}

/* However large the difference, the same addends in another order give it by rounding alone. */
static void name_rounding(struct ws_failure *failure, double gap)
{
    struct ws_finding *finding = &failure->record.finding;
    if (failure->change == WS_CHANGED_VALUE) {
        finding->cause = changes[WS_CHANGED_ROUNDING].cause;
        finding->message =
            ws_arena_printf(&failure->store.arena, "%s, from float rounding", finding->message);
        finding->help = changes[WS_CHANGED_ROUNDING].help;
    }
    ws_finding_note(
        finding, &failure->store.arena,
        "both runs add the same floats in another order, so the sums differ only by rounding: by a "
        "relative %.2g",
        gap);
}

static void trace_buffer(struct trace *trace, struct ws_buffer_change change, double tolerance)
{
    trace->probe.flags |= WS_PROBE_CONTENTS;
    trace->probe.launch = change.launch;
    trace->probe.process = change.process;
    trace->probe.buffer = change.buffer;
    run_both(trace);
    const struct ws_buffer_record *expected =
        ws_find_buffer_record(&trace->expected.evidence.buffers, change);
    const struct ws_buffer_record *got = ws_find_buffer_record(&trace->got.evidence.buffers, change);
    if (!expected || !got)
        return;
    struct ws_element_changes elements = ws_compare_elements(expected, got, tolerance);
    if (!elements.count)
        return;
    add_element(trace, expected, got, elements);
    if (change.change == WS_CHANGED_ROUNDING)
        name_rounding(trace->failure, elements.widest_gap);
}

void ws_trace_change(const struct ws_fuzzer *fuzzer, struct ws_runner *runner, struct ws_failure *failure,
                     const struct ws_schedule *schedule)
{
    if (failure->change == WS_CHANGED_TO_ENDLESS)
        return;
    struct trace trace = {runner, failure, ws_plan_policy(fuzzer, WS_POLICY_PLAIN), schedule,
                          .probe = ws_plan_probe(fuzzer)};
    /* A whole program's tolerance is for its output. */
    double tolerance = fuzzer->round.is_trial ? fuzzer->options->fuzz.tolerance : 0;
    trace.probe.flags |= WS_PROBE_DIGESTS;
    run_both(&trace);
    struct ws_buffer_change change =
        ws_compare_buffers(&trace.expected.evidence.buffers, &trace.got.evidence.buffers, tolerance);
    bool is_whole = !trace.expected.was_abandoned && !trace.got.was_abandoned;
    if (is_whole && change.change)
        trace_buffer(&trace, change, tolerance);
    else if (is_whole)
        ws_finding_note(&failure->record.finding, &failure->store.arena,
                        "every checked launch leaves the same in its buffers under both schedules");
    ws_outcome_free(&trace.expected);
    ws_outcome_free(&trace.got);
}
