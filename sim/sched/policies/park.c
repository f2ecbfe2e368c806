/* Warps run one at a time in a random order. After an atomic or a volatile access, a warp may be parked
 * until all the others have ended, wait or are parked too. An ABA bug needs a gap that long, and uniform
 * choice almost never leaves one. */
#include "sim/sched/scheduler.h"

static void plan(struct ws_scheduler *scheduler, struct ws_grid *grid)
{
    ws_plan_freely(scheduler, grid);
    grid->plan->hold_odds = 2 << ws_random_below(&scheduler->random, 5);
}

static uint64_t rank(struct ws_scheduler *scheduler, struct ws_warp *warp, bool has_stepped)
{
    const struct ws_access_form *form = scheduler->access.form;
    bool was_strong = has_stepped && form && form->scope != WS_SCOPE_NONE;
    if (was_strong && ws_one_in(scheduler, warp->block->grid->plan->hold_odds))
        return WS_HELD_RANK + ws_random_below(&scheduler->random, WS_HELD_RANK);
    return ws_random_priority(scheduler, warp);
}

const struct ws_policy ws_park_policy = {
    .plan = plan, .rank = rank, .shape = ws_shape_freely, .delay_odds = 3};
