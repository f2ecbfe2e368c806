/* Aims at a pair of accesses that conflicted in an earlier run, and turns their order round. A warp that
 * comes to the first is held there, and each time that another warp makes the second it may be let go. */
#include "sim/sched/scheduler.h"

static void plan(struct ws_scheduler *scheduler, struct ws_grid *grid)
{
    ws_plan_freely(scheduler, grid);
    grid->plan->hold_odds = 1 + ws_random_below(&scheduler->random, 4);
}

/* With no pair given, the seed picks one of those that this run has shown so far. */
static struct ws_conflict target(const struct ws_scheduler *scheduler)
{
    size_t known = scheduler->recording.conflicts.count;
    if (scheduler->schedule.aim.first || !known)
        return scheduler->schedule.aim;
    return scheduler->recording.conflicts.items[ws_hash_mix(scheduler->schedule.seed, 2) % known];
}

static uint64_t rank(struct ws_scheduler *scheduler, struct ws_warp *warp,
                     bool has_stepped __attribute__((unused)))
{
    const struct ws_path *path = ws_next_path(warp);
    bool is_at_first = ws_site_number(path->frame->code, path->pc) == target(scheduler).first;
    if (!is_at_first || !ws_one_in(scheduler, warp->block->grid->plan->hold_odds))
        return ws_random_priority(scheduler, warp);
    WS_VEC_PUSH(&scheduler->held, warp);
    return WS_HELD_RANK + scheduler->recording.steps;
}

static void review(struct ws_scheduler *scheduler, struct ws_warp *warp)
{
    bool made_second = scheduler->access.form && scheduler->access.site == target(scheduler).second;
    if (!made_second || !ws_one_in(scheduler, warp->block->grid->plan->hold_odds))
        return;
    /* The list may name warps that have run since, because nothing else could. */
    while (scheduler->held.count) {
        struct ws_warp *held = scheduler->held.items[--scheduler->held.count];
        if (held != warp && ws_is_queued(held) && held->standing.rank >= WS_HELD_RANK) {
            ws_queue_put(&scheduler->queue, held, 0);
            return;
        }
    }
}

const struct ws_policy ws_aim_policy = {
    .plan = plan, .rank = rank, .shape = ws_shape_freely, .review = review, .delay_odds = 3};
