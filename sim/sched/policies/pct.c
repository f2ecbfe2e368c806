/* PCT: Burckhardt, Kothari, Musuvathi and Nagarakatte, "A Randomized Scheduler with Probabilistic Guarantees
 * of Finding Bugs", ASPLOS 2010. Warps have random priorities, the highest runs, and at a few random steps
 * the running warp drops below all others.
 *
 * The paper knows how many steps a run has. A token has no room for that, so each launch guesses. */
#include "sim/sched/scheduler.h"

enum { FEWEST_STEPS_PER_WARP = 8, DOUBLINGS = 6 };

static void plan(struct ws_scheduler *scheduler, struct ws_grid *grid)
{
    ws_plan_freely(scheduler, grid);
    uint64_t warps = WS_MIN(grid->block_count, UINT32_MAX) * grid->warps_per_block;
    uint64_t steps = warps * FEWEST_STEPS_PER_WARP << ws_random_below(&scheduler->random, DOUBLINGS);
    uint64_t changes = 1 + ws_random_below(&scheduler->random, WS_MOST_PRIORITY_CHANGES);
    for (uint64_t i = 0; i < changes; i++)
        grid->plan->priority_changes[i] = 1 + ws_random_below(&scheduler->random, steps);
}

static uint64_t rank(struct ws_scheduler *scheduler, struct ws_warp *warp, bool has_stepped)
{
    const struct ws_plan *own = warp->block->grid->plan;
    for (size_t i = 0; has_stepped && i < WS_MOST_PRIORITY_CHANGES; i++) {
        if (own->priority_changes[i] == own->steps)
            warp->standing.priority = WS_HELD_RANK + i;
    }
    return ws_random_priority(scheduler, warp);
}

const struct ws_policy ws_pct_policy = {
    .plan = plan, .rank = rank, .shape = ws_shape_freely, .delay_odds = 3};
