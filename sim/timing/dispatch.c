/* Which block starts where and when, and which warp runs next. */
#include "sim/sched/scheduler.h"
#include "sim/timing/model.h"

/* A viewer copes with about so many. Warps are left out first. */
enum { MOST_WARP_SPANS = 1 << 15, MOST_SPANS = 1 << 17 };

bool ws_timing_place(const struct ws_timing *timing, uint32_t *sm)
{
    *sm = timing->slots[timing->first_free].sm;
    return timing->free_count;
}

/* A block is extra if the grid is cooperative, or its others all wait for it. */
static void take_slot(struct ws_timing *timing, struct ws_block *block)
{
    struct ws_block_timing *own = block->timing;
    own->is_extra = !timing->free_count;
    if (own->is_extra) {
        own->slot = (struct ws_slot){timing->last_step, block->sm % timing->sm_count,
                                     block->grid->sm_blocks[block->sm]};
        return;
    }
    own->slot = timing->slots[timing->first_free];
    timing->first_free = (timing->first_free + 1) % timing->slot_count;
    timing->free_count--;
}

void ws_time_block_begin(struct ws_block *block)
{
    struct ws_timing *timing = block->grid->timing;
    if (!block->timing)
        block->timing = ws_calloc(1, timing->block_bytes);
    struct ws_block_timing *own = block->timing;
    memset(own, 0, timing->block_bytes);
    take_slot(timing, block);
    /* Blocks end a little out of order, so the next may start before the last one that was dispatched. */
    timing->next_dispatch =
        WS_MAX(timing->next_dispatch,
               own->slot.free_at - WS_MIN(own->slot.free_at, ws_cycles(timing->gpu->block_turnaround)));
    own->start = WS_MAX(own->slot.free_at, timing->next_dispatch);
    timing->next_dispatch += ws_cycles(timing->gpu->block_interval);

    uint32_t warps = block->info.warp_count;
    struct ws_sm_timing *sm = &timing->sms[own->slot.sm];
    for (uint32_t index = 0; index < warps; index++) {
        own->warps[index] = (struct ws_warp_timing){
            .floor = ws_because(own->start, WS_STALL_NOT_SELECTED),
            .latest = own->start,
            .scoreboard = (ws_moment *)(own->warps + warps) + (size_t)index * timing->scoreboard_size,
            .sm = sm,
            .scheduler = &sm->schedulers[(own->slot.number * warps + index) % timing->scheduler_count],
        };
    }
}

static void note_span(const struct ws_block *block, uint32_t warp, ws_ticks end)
{
    struct ws_accounts *ledger = block->grid->timing->ledger;
    const struct ws_block_timing *own = block->timing;
    if (!block->grid->device->options.keeps_timeline)
        return;
    if (ledger->spans.count >= (warp == WS_WHOLE_BLOCK ? MOST_SPANS : MOST_WARP_SPANS))
        ledger->spans_left_out++;
    else
        WS_VEC_PUSH(&ledger->spans,
                    (struct ws_lifespan){block->info.index, warp, own->slot.sm, own->slot.number,
                                         ws_in_cycles(own->start), ws_in_cycles(end)});
}

void ws_time_block_end(struct ws_block *block)
{
    struct ws_timing *timing = block->grid->timing;
    struct ws_block_timing *own = block->timing;
    ws_ticks end = own->start;
    for (uint32_t index = 0; index < block->info.warp_count; index++) {
        const struct ws_warp_timing *warp = &own->warps[index];
        ws_raise(&end, warp->latest);
        ws_raise(&timing->end, WS_MAX(warp->latest, warp->drained));
        timing->warp_cycles += ws_in_cycles(warp->latest - own->start);
        note_span(block, index, warp->latest);
    }
    note_span(block, WS_WHOLE_BLOCK, end);
    if (own->is_extra)
        return;
    own->slot.free_at = end + ws_cycles(timing->gpu->block_turnaround);
    timing->slots[(timing->first_free + timing->free_count++) % timing->slot_count] = own->slot;
}

static void plan(struct ws_scheduler *scheduler, struct ws_grid *grid)
{
    ws_plan_full_residency(scheduler, grid);
    grid->timing = ws_timing_create(grid);
    uint32_t slots = grid->timing->slot_count;
    if (!grid->task->launch.cooperative)
        grid->plan->residency = ws_residency(slots - slots % grid->cluster_size, false);
}

static uint64_t rank(struct ws_scheduler *scheduler __attribute__((unused)), struct ws_warp *warp,
                     bool has_stepped __attribute__((unused)))
{
    ws_timing_of(warp)->due = ws_next_issue(warp);
    return warp->block->grid->timing->origin + ws_timing_of(warp)->due;
}

const struct ws_policy ws_timed_policy = {.plan = plan, .rank = rank};
