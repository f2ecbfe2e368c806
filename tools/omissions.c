#include "tools/omissions.h"

#include <inttypes.h>

#include "tools/names.h"

enum unit { LAUNCHES, CALLS, BLOCKS, FINDINGS, THE_REST };

static const struct {
    const char *one, *many;
} nouns[THE_REST] = {
    [LAUNCHES] = {"launch", "launches"},
    [CALLS] = {"call", "calls"},
    [BLOCKS] = {"block", "blocks"},
    [FINDINGS] = {"finding", "findings"},
};

static const struct {
    const char *name, *deed;
    enum unit unit;
    const char *doubt; /* Makes the remark a warning. */
} causes[WS_OMISSION_CAUSES] = {
    [WS_OMITTED_OTHER_LAUNCH] = {"other-launches", "`--skip-others` skipped", LAUNCHES, NULL},
    [WS_OMITTED_OTHER_CALL] = {"other-calls", "`--skip-others` skipped", CALLS, NULL},
    [WS_OMITTED_REPEAT] = {"launches-per-shape", "`--launches-per-shape` skipped", LAUNCHES, NULL},
    [WS_OMITTED_CALL] = {"calls-per-shape", "`--launches-per-shape` skipped", CALLS, NULL},
    [WS_OMITTED_BLOCKS] = {"blocks", "`--blocks` left out", BLOCKS, NULL},
    [WS_OMITTED_GIVEN_UP] = {"given-up", "gave up", BLOCKS, "that could not go on without"},
    [WS_OMITTED_FINDING] = {"withheld", "withheld", FINDINGS, "that may be due to"},
    [WS_OMITTED_AFTER_COUNT] = {"stop-after", "`--stop-after` ended the program", THE_REST, NULL},
    [WS_OMITTED_AFTER_TIME] = {"time", "`--time` ran out", THE_REST, NULL},
};

enum ws_omission_cause ws_omission_cause_named(const char *name)
{
    enum ws_omission_cause cause = 0;
    while (cause < WS_OMISSION_CAUSES && strcmp(causes[cause].name, name) != 0)
        cause++;
    return cause;
}

const char *ws_omission_cause_name(enum ws_omission_cause cause)
{
    return causes[cause].name;
}

void ws_results_add_omission(struct ws_results *results, const struct ws_omission *omission)
{
    WS_VEC_EACH (known, &results->omissions) {
        /* The store keeps equal strings once. */
        if (known->cause == omission->cause && known->name == omission->name) {
            known->count += omission->count;
            known->blocks += omission->blocks;
            return;
        }
    }
    WS_VEC_PUSH(&results->omissions, *omission);
    if (omission->cause == WS_OMITTED_AFTER_TIME) /* Before it is noticed that a launch did not end. */
        ws_results_mark_partial(results, "%s", causes[omission->cause].deed);
}

static struct ws_omission total_of(const struct ws_results *results, enum ws_omission_cause cause)
{
    struct ws_omission total = {.cause = cause};
    WS_VEC_EACH (omission, &results->omissions) {
        total.count += omission->cause == cause ? omission->count : 0;
        total.blocks += omission->cause == cause ? omission->blocks : 0;
    }
    return total;
}

uint64_t ws_times_omitted(const struct ws_results *results, enum ws_omission_cause cause)
{
    return total_of(results, cause).count;
}

static const char *summary_of(const struct ws_omission *omission, struct ws_arena *arena)
{
    const char *deed = causes[omission->cause].deed;
    enum unit unit = causes[omission->cause].unit;
    if (unit == THE_REST)
        return deed;
    uint64_t count = unit == BLOCKS ? omission->blocks : omission->count;
    return ws_arena_printf(arena, "%s %" PRIu64 " %s", deed, count,
                           count == 1 ? nouns[unit].one : nouns[unit].many);
}

static struct ws_remark remark_on(const struct ws_omission *omission, struct ws_arena *arena)
{
    const char *summary = summary_of(omission, arena);
    const char *name = omission->name ? ws_name_parts(arena, omission->name).qualified : NULL;
    struct ws_remark remark = {WS_SEVERITY_NOTE, summary, NULL};
    if (causes[omission->cause].unit == THE_REST)
        remark.message = ws_arena_printf(arena, "%s %s, and the rest of the program did not run", summary,
                                         name ? ws_arena_printf(arena, "at `%s`", name) : "in host code");
    else if (name)
        remark.message = ws_arena_printf(arena, "%s of `%s`", summary, name);
    const char *doubt = causes[omission->cause].doubt;
    if (doubt) {
        remark.severity = WS_SEVERITY_WARNING;
        remark.message = ws_arena_printf(arena, "%s %s work that was left out", remark.message, doubt);
    }
    return remark;
}

static void describe_reason(struct ws_results *results)
{
    struct ws_arena *arena = &results->store.arena;
    for (enum ws_omission_cause cause = WS_OMITTED_AFTER_COUNT + 1; cause-- > 0;) {
        struct ws_omission total = total_of(results, cause);
        const char *later = results->partial_reason;
        if (total.count)
            results->partial_reason = ws_arena_printf(arena, "%s%s%s", summary_of(&total, arena),
                                                      later ? "; " : "", later ? later : "");
    }
}

/* With `--skip-others`, both sides of a program's comparison may be missing. */
static void warn_of_own_check(struct ws_results *results)
{
    bool may_pass_idly = ws_times_omitted(results, WS_OMITTED_OTHER_LAUNCH) ||
                         ws_times_omitted(results, WS_OMITTED_OTHER_CALL);
    const char *message = ws_arena_printf(
        &results->store.arena,
        "work that was left out wrote nothing, so the program's own check of its results may fail%s",
        may_pass_idly ? ", or pass and mean nothing" : "");
    ws_results_add_remark(results, (struct ws_remark){WS_SEVERITY_NOTE, message, NULL});
}

void ws_conclude_omissions(struct ws_results *results)
{
    bool spoils_results = false;
    WS_VEC_EACH (omission, &results->omissions) {
        ws_results_add_remark(results, remark_on(omission, &results->store.arena));
        spoils_results |= omission->cause <= WS_OMITTED_BLOCKS;
    }
    if (spoils_results)
        warn_of_own_check(results);
    if (ws_times_omitted(results, WS_OMITTED_FINDING))
        ws_results_add_remark(results,
                              (struct ws_remark){WS_SEVERITY_NOTE,
                                                 "code that is steered by missing results was not checked",
                                                 "to check it, run a smaller problem in full"});
    describe_reason(results);
}
