/* The rewrites add up: each takes away one more reason for a difference, and a difference that goes with one
 * had that reason. The code's timing changes with every rewrite and every level of optimisation, so whatever
 * depends on order is settled before the compiler is suspected. */
#include "tools/compare/explain.h"

enum { GPU_REPEATS = 3 };

const char *const ws_cause_names[WS_CAUSE_COUNT] = {
    [WS_CAUSE_RACE] = "race",
    [WS_CAUSE_UNDEFINED] = "undefined",
    [WS_CAUSE_ORDER] = "order",
    [WS_CAUSE_ROUNDING] = "rounding",
    [WS_CAUSE_COMPILER] = "compiler",
    [WS_CAUSE_UNPORTABLE] = "unportable",
    [WS_CAUSE_UNEXPLAINED] = "unexplained",
};

struct inquiry {
    struct ws_differences *differences;
    struct ws_subject *subject;
    struct ws_arena *arena;
    const struct ws_effects *real;
    struct ws_explanation_work work;
    /* By difference: why the compiler is suspected if order does not explain it, or NULL. */
    const char **suspicions;

    /* With the rewrites so far. The first is zeroed while it would be the differences' own. */
    struct ws_effects rewritten, rewritten_real;
};

static bool is_open(const struct ws_difference *difference)
{
    return difference->cause == WS_CAUSE_UNEXPLAINED;
}

static bool any_is_open(const struct inquiry *inquiry)
{
    WS_VEC_EACH (difference, &inquiry->differences->all) {
        if (is_open(difference))
            return true;
    }
    return false;
}

static void settle(struct ws_difference *difference, enum ws_cause cause, const char *evidence)
{
    if (!is_open(difference))
        return;
    difference->cause = cause;
    difference->evidence = evidence;
}

/* `chosen` is by difference, or NULL for none. */
static void settle_each(struct inquiry *inquiry, const bool *chosen, enum ws_cause cause,
                        const char *evidence)
{
    for (size_t i = 0; chosen && i < inquiry->differences->all.count; i++) {
        if (chosen[i])
            settle(&inquiry->differences->all.items[i], cause, evidence);
    }
}

const char *ws_obstacle_in(const struct ws_effects *outcome, struct ws_arena *arena)
{
    if (outcome->end == WS_END_UNRECORDED)
        return "the recording lacks it; record it again with this warpsim and these options";
    return outcome->end == WS_END_REFUSED ? ws_arena_strdup(arena, outcome->reason) : NULL;
}

/* NULL if one of them could not be run. */
static bool *between(struct inquiry *inquiry, const struct ws_effects *a, const struct ws_effects *b)
{
    if (ws_was_run(a) && ws_was_run(b))
        return ws_differences_between(inquiry->differences, a, b, inquiry->arena);
    inquiry->work.obstacle = ws_obstacle_in(ws_was_run(a) ? b : a, inquiry->arena);
    return NULL;
}

static const struct ws_effects *simulated_now(const struct inquiry *inquiry)
{
    return inquiry->rewritten.printed ? &inquiry->rewritten : &inquiry->differences->simulated;
}

static bool has_race(const struct ws_effects *simulated)
{
    enum ws_kind kind = simulated->error_kind;
    return simulated->error_place && (kind == WS_KIND_RACE || kind == WS_KIND_BARRIER_DIVERGENCE ||
                                      kind == WS_KIND_WARP_MASK || kind == WS_KIND_DEADLOCK);
}

/* A read that overtakes its write gets undefined bits, but the race is what needs repair. */
static void settle_undefined_bits(struct inquiry *inquiry)
{
    WS_VEC_EACH (difference, &inquiry->differences->all) {
        if (has_race(&inquiry->differences->simulated))
            difference->definedness = WS_BITS_DEFINED;
        if (difference->definedness != WS_BITS_DEFINED)
            settle(
                difference, WS_CAUSE_UNDEFINED,
                difference->definedness == WS_BITS_COPIED
                    ? "these bits were copied from memory or a register that was never written, as padding is"
                    : "these bits were computed from memory or a register that was never written");
    }
}

static void settle_by_finding(struct inquiry *inquiry)
{
    const struct ws_effects *simulated = &inquiry->differences->simulated;
    enum ws_kind kind = simulated->error_kind;
    if (!simulated->error_place)
        return;
    const char *evidence = ws_arena_printf(inquiry->arena, "this launch has an error of kind `%s` at %s",
                                           ws_kind_names[kind], simulated->error_place);
    WS_VEC_EACH (difference, &inquiry->differences->all)
        settle(difference, has_race(simulated) ? WS_CAUSE_RACE : WS_CAUSE_UNDEFINED, evidence);
}

static void repeat_on_gpu(struct inquiry *inquiry)
{
    for (uint32_t repeat = 1; repeat <= GPU_REPEATS; repeat++) {
        struct ws_effects again = ws_run_on_gpu(
            inquiry->subject, &(struct ws_experiment){.runs_shipped_code = true, .repeat = repeat},
            &inquiry->differences->simulated);
        const bool *differs = between(inquiry, inquiry->real, &again);
        for (size_t i = 0; differs && i < inquiry->differences->all.count; i++)
            inquiry->differences->all.items[i].is_unsteady |= differs[i];
        ws_effects_free(&again);
    }
}

static void compile_anew(struct inquiry *inquiry)
{
    const struct ws_effects *simulated = &inquiry->differences->simulated;
    inquiry->rewritten_real = ws_run_on_gpu(inquiry->subject, &(struct ws_experiment){0}, simulated);
    const bool *differs = between(inquiry, simulated, &inquiry->rewritten_real);
    for (size_t i = 0; differs && i < inquiry->differences->all.count; i++) {
        if (inquiry->real->ran_shipped_code && !differs[i])
            inquiry->suspicions[i] =
                "only the shipped machine code gives this; the same PTX, compiled by the "
                "driver, agrees with the simulator";
    }
}

static const struct step {
    enum ws_rewrite rewrite;
    enum ws_cause cause;
    const char *evidence;
} steps[] = {
    {WS_REWRITE_UNFUSED, WS_CAUSE_ROUNDING,
     "the difference goes when ptxas may not contract a multiplication and an addition"},
    {WS_REWRITE_EXACT, WS_CAUSE_ROUNDING,
     "the difference goes when both sides compute the approximate instructions alike"},
    {WS_REWRITE_STEADY, WS_CAUSE_UNPORTABLE,
     "the difference goes when clocks, `%smid` and their like read the same on both sides"},
};

static void settle_gone(struct inquiry *inquiry, const struct step *step, const bool *differs)
{
    for (size_t i = 0; i < inquiry->differences->all.count; i++) {
        struct ws_difference *difference = &inquiry->differences->all.items[i];
        bool may_be_luck = difference->is_unsteady && step->rewrite != WS_REWRITE_STEADY;
        if (differs[i] || may_be_luck || inquiry->suspicions[i] || !is_open(difference))
            continue;
        if (step->rewrite == WS_REWRITE_UNFUSED && !ws_can_contract(&inquiry->subject->code)) {
            inquiry->suspicions[i] =
                "the difference goes when floating-point operations get `.rn`, though the "
                "kernel has no multiplication and addition to contract";
            continue;
        }
        settle(difference, step->cause, step->evidence);
        difference->needs_approximation = step->rewrite == WS_REWRITE_EXACT;
    }
}

static void replace(struct ws_effects *kept, struct ws_effects newer)
{
    ws_effects_free(kept);
    *kept = newer;
}

static void take_step(struct inquiry *inquiry, const struct step *step)
{
    struct ws_experiment experiment = {.rewrites = inquiry->work.rewrites | step->rewrite};
    if (step->rewrite != WS_REWRITE_UNFUSED) {
        struct ws_effects simulated = ws_simulate(inquiry->subject, &experiment);
        if (simulated.end != WS_END_FINISHED && simulated.end != inquiry->differences->simulated.end) {
            ws_effects_free(&simulated);
            return;
        }
        replace(&inquiry->rewritten, simulated);
    }
    inquiry->work.rewrites = experiment.rewrites;
    replace(&inquiry->rewritten_real, ws_run_on_gpu(inquiry->subject, &experiment, simulated_now(inquiry)));
    const bool *differs = between(inquiry, simulated_now(inquiry), &inquiry->rewritten_real);
    if (differs)
        settle_gone(inquiry, step, differs);
}

static void try_rewrites(struct inquiry *inquiry)
{
    compile_anew(inquiry);
    for (size_t i = 0; i < ARRAY_LEN(steps) && any_is_open(inquiry); i++) {
        if (inquiry->subject->code.rewrites & steps[i].rewrite)
            take_step(inquiry, &steps[i]);
    }
}

static void try_schedule(struct inquiry *inquiry, enum ws_policy_id policy, uint64_t seed)
{
    const struct ws_effects *plain = &inquiry->differences->simulated;
    struct ws_schedule schedule = {policy, seed, .reconvergence = inquiry->subject->device.reconvergence,
                                   .launch = WS_EVERY_LAUNCH};
    struct ws_effects other = ws_simulate(inquiry->subject, &(struct ws_experiment){.schedule = &schedule});
    struct ws_text token = {0};
    ws_schedule_format(&schedule, &token);
    ws_align_pointers(inquiry->subject, &(ws_relocations){0}, plain, &other);
    if (other.end != WS_END_HUNG)
        settle_each(inquiry, between(inquiry, plain, &other), WS_CAUSE_ORDER,
                    ws_arena_printf(inquiry->arena, "the simulator's result changes there under schedule %s",
                                    token.chars));
    ws_text_free(&token);
    ws_effects_free(&other);
}

static void try_orders(struct inquiry *inquiry)
{
    static const enum ws_policy_id policies[] = {WS_POLICY_REVERSE, WS_POLICY_ROUND_ROBIN, WS_POLICY_RANDOM,
                                                 WS_POLICY_PCT, WS_POLICY_RANDOM};
    WS_VEC_EACH (difference, &inquiry->differences->all) {
        if (difference->is_unsteady)
            settle(difference, WS_CAUSE_ORDER, "the GPU disagrees with itself there from run to run");
    }
    for (size_t i = 0; i < ARRAY_LEN(policies) && any_is_open(inquiry); i++)
        try_schedule(inquiry, policies[i], i);
}

static void try_level(struct inquiry *inquiry, uint32_t level)
{
    struct ws_experiment experiment = {.rewrites = inquiry->work.rewrites,
                                       .levels_down = WS_FULL_OPTIMISATION - level};
    struct ws_effects lower = ws_run_on_gpu(inquiry->subject, &experiment, simulated_now(inquiry));
    const bool *changes = between(inquiry, &inquiry->rewritten_real, &lower),
               *differs = between(inquiry, simulated_now(inquiry), &lower);
    for (size_t i = 0; changes && i < inquiry->differences->all.count; i++) {
        if (changes[i])
            settle(&inquiry->differences->all.items[i], WS_CAUSE_COMPILER,
                   ws_arena_printf(inquiry->arena,
                                   "the GPU's result changes when ptxas optimises at level %u%s", level,
                                   differs[i] ? "" : ", and is then the simulator's"));
    }
    ws_effects_free(&lower);
}

static void try_compilers(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->differences->all.count; i++) {
        if (inquiry->suspicions[i])
            settle(&inquiry->differences->all.items[i], WS_CAUSE_COMPILER, inquiry->suspicions[i]);
    }
    for (uint32_t level = 0; level < 2 && any_is_open(inquiry); level++)
        try_level(inquiry, level);
}

struct ws_explanation_work ws_explain_differences(struct ws_differences *differences,
                                                  const struct ws_effects *real)
{
    struct inquiry inquiry = {differences, differences->subject, &differences->subject->arena, .real = real};
    inquiry.suspicions = WS_ARENA_NEW(inquiry.arena, const char *, differences->all.count);
    settle_undefined_bits(&inquiry);
    /* Every fault or hang on the GPU costs seconds, and rounding is no better reason for one than an error.
     */
    if (differences->all.items[0].kind == WS_DIFFERS_IN_END)
        settle_by_finding(&inquiry);
    if (any_is_open(&inquiry) && real->end != WS_END_HUNG)
        repeat_on_gpu(&inquiry);
    if (any_is_open(&inquiry))
        try_rewrites(&inquiry);
    settle_by_finding(&inquiry);
    try_orders(&inquiry);
    try_compilers(&inquiry);
    ws_effects_free(&inquiry.rewritten);
    ws_effects_free(&inquiry.rewritten_real);
    return inquiry.work;
}
