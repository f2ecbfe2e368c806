/* From the model's state at the end of a launch to its profile. */
#include "sim/timing/model.h"

/* A resource that is busy for this part of a launch is what bounds it. */
static const double saturated = 0.6;

struct line_total {
    struct ws_profile_line line;
    struct ws_tally tally;
};

typedef WS_VEC(struct line_total) line_totals;

static struct ws_profile_line line_at(struct ws_place place, struct ws_arena *arena)
{
    struct ws_site site = ws_place_site(place, arena);
    const struct ws_source_frame *frame =
        site.user_frame < site.frame_count ? &site.frames[site.user_frame] : NULL;
    if (frame && frame->file)
        return (struct ws_profile_line){.file = frame->file, .line = frame->line};
    return (struct ws_profile_line){.line = site.ptx_line, .ptx_text = site.ptx_text};
}

static void add_tally(struct ws_tally *sum, const struct ws_tally *more)
{
    ws_counters_add(&sum->counters, &more->counters);
    sum->shared_ideal += more->shared_ideal;
    sum->column_conflicts += more->column_conflicts;
    sum->shared_atomics += more->shared_atomics;
    sum->local_requests += more->local_requests;
    sum->constant_requests += more->constant_requests;
    sum->constant_addresses += more->constant_addresses;
    sum->column_ways = WS_MAX(sum->column_ways, more->column_ways);
    sum->branches += more->branches;
    sum->divergences += more->divergences;
}

static line_totals total_by_line(const struct ws_accounts *ledger, struct ws_arena *arena)
{
    line_totals totals = {0};
    struct ws_map by_key = {0};
    WS_VEC_RESERVE(&totals, 1);
    WS_VEC_EACH (account, &ledger->accounts) {
        for (uint32_t pc = 0; pc < (*account)->context->function->insn_count; pc++) {
            struct ws_place place = {(*account)->context, pc};
            if (!(*account)->tallies[pc].counters.warp_instructions)
                continue;
            uint64_t *number = ws_map_at(&by_key, ws_place_key(place));
            if (!*number) {
                WS_VEC_PUSH(&totals, (struct line_total){.line = line_at(place, arena)});
                *number = totals.count;
            }
            add_tally(&totals.items[*number - 1].tally, &(*account)->tallies[pc]);
        }
    }
    ws_map_free(&by_key);
    return totals;
}

static int compare_lines(const void *left, const void *right)
{
    const struct ws_profile_line *a = left, *b = right;
    int by_file = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return by_file ? by_file : (a->line > b->line) - (a->line < b->line);
}

static void list_lines(const struct ws_accounts *ledger, struct ws_profile *profile, struct ws_arena *arena)
{
    line_totals totals = total_by_line(ledger, arena);
    profile->lines = WS_ARENA_NEW(arena, struct ws_profile_line, totals.count);
    WS_VEC_EACH (total, &totals)
        ws_counters_add(&profile->totals, &total->tally.counters);
    WS_VEC_EACH (total, &totals) {
        total->line.counters = total->tally.counters;
        total->line.advice = ws_advise_line(&total->tally, &profile->totals, arena);
        profile->lines[profile->line_count++] = total->line;
    }
    qsort(profile->lines, profile->line_count, sizeof *profile->lines, compare_lines);
    WS_VEC_FREE(&totals);
}

/* Those of an SM are averaged over the SMs that had work. */
static void add_up_use(const struct ws_grid *grid, double busy[WS_RESOURCE_COUNT])
{
    const struct ws_timing *timing = grid->timing;
    for (const struct ws_sm_timing *sm = timing->sms; sm < timing->sms + timing->sm_count; sm++) {
        for (uint32_t index = 0; index < timing->scheduler_count; index++) {
            for (unsigned resource = 0; resource <= WS_BOUND_ISSUE; resource++)
                busy[resource] +=
                    ws_in_cycles(sm->schedulers[index].resources[resource].busy) / timing->scheduler_count;
        }
        busy[WS_BOUND_L1] += ws_in_cycles(sm->pipe.busy);
        busy[WS_BOUND_BARRIERS] += ws_in_cycles(sm->barriers.busy);
        busy[WS_BOUND_SM_LINK] += ws_in_cycles(WS_MAX(sm->inward.busy, sm->outward.busy));
    }
    for (unsigned resource = 0; resource <= WS_BOUND_SM_LINK; resource++)
        busy[resource] /= timing->sm_count;
    busy[WS_BOUND_L2] = ws_in_cycles(timing->l2.busy);
    busy[WS_BOUND_DRAM] = ws_in_cycles(timing->dram.busy);
    busy[WS_BOUND_ATOMICS] = ws_in_cycles(timing->busiest_atomic_queue);
    busy[WS_BOUND_DISPATCH] = (double)grid->blocks_started * timing->gpu->block_interval;
}

static void find_bound(const struct ws_grid *grid, struct ws_profile *profile, double cycles)
{
    double busy[WS_RESOURCE_COUNT] = {0};
    add_up_use(grid, busy);
    for (unsigned resource = 0; resource < WS_RESOURCE_COUNT; resource++) {
        profile->utilisation[resource] = WS_MIN(busy[resource] / cycles, 1);
        profile->bound = busy[resource] > busy[profile->bound] ? resource : profile->bound;
    }
    if (cycles < grid->timing->gpu->launch_cycles)
        profile->bound = WS_BOUND_LAUNCH;
    else if (profile->utilisation[profile->bound] < saturated)
        profile->bound = WS_BOUND_LATENCY;
}

uint64_t ws_timing_conclude(struct ws_grid *grid, struct ws_arena *arena)
{
    const struct ws_timing *timing = grid->timing;
    const struct ws_gpu *gpu = grid->device->options.gpu;
    double running = WS_MAX(ws_in_cycles(timing->end), 1);
    uint64_t cycles = (uint64_t)(running + gpu->timing.launch_cycles);
    if (!grid->device->options.is_profiled || !ws_grid_is_finished(grid))
        return cycles;

    struct ws_profile *profile = ws_arena_copy(arena, &timing->profile, sizeof *profile);
    profile->cycles = cycles;
    profile->ptx_file = grid->kernel->program->module->sources[grid->kernel->function->source].name;
    profile->achieved_occupancy =
        timing->warp_cycles * WS_WARP_SIZE / running / timing->sm_count / gpu->threads_per_sm;
    profile->span_count = timing->ledger->spans.count;
    profile->spans =
        ws_arena_copy(arena, timing->ledger->spans.items, profile->span_count * sizeof *profile->spans);
    profile->spans_left_out = timing->ledger->spans_left_out;
    find_bound(grid, profile, running);
    list_lines(timing->ledger, profile, arena);
    profile->advice = ws_advise_launch(grid, profile, arena);
    grid->task->profile = profile;
    return cycles;
}
