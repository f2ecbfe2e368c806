/* What the seeded policies share: their use of the freedom that the ISA leaves beyond the order of warps.
 * Each launch draws its own temper, so that no single kind of disorder drowns the others. */
#include "sim/sched/scheduler.h"

enum {
    /* More resident warps than this find few more bugs, and do not fit the host's caches. */
    USUAL_WARPS = 256,
    /* Lanes that part for good run up to 32 times slower, so only about this many warps of a launch do so. */
    RESTLESS_WARPS = 8,
    ORDER_SEEDS = 1 << 14,
};

#define DRAW(scheduler, choices) (choices)[ws_random_below(&(scheduler)->random, ARRAY_LEN(choices))]

void ws_plan_full_residency(struct ws_scheduler *scheduler __attribute__((unused)), struct ws_grid *grid)
{
    grid->plan->residency = ws_residency(WS_MIN(grid->block_count, ws_grid_capacity(grid)), false);
}

void ws_plan_freely(struct ws_scheduler *scheduler, struct ws_grid *grid)
{
    static const uint32_t side_odds[] = {0, 1, 4, 16}, release_odds[] = {0, 0, 1, 2, 8},
                          drift_odds[] = {0, 0, 0, 2, 16};
    static const uint64_t sms[] = {WS_SMS_SPREAD, WS_SMS_SPREAD, WS_SMS_PACKED, 2};
    struct ws_plan *plan = grid->plan;
    plan->side_odds = DRAW(scheduler, side_odds);
    plan->release_odds = DRAW(scheduler, release_odds);
    plan->drift_odds = DRAW(scheduler, drift_odds);
    if (grid->block_count == 1)
        return;
    plan->sms = DRAW(scheduler, sms);
    plan->block_order = ws_random_below(&scheduler->random, ws_one_in(scheduler, 2) ? 2 : ORDER_SEEDS);
    if (ws_one_in(scheduler, 6))
        plan->residency = ws_residency(1 + ws_random_below(&scheduler->random, 2), true);
    else
        plan->residency = ws_residency(WS_MIN(grid->block_count, USUAL_WARPS / grid->warps_per_block), false);
}

static unsigned draw_lane(struct ws_scheduler *scheduler, ws_lanes lanes)
{
    for (uint64_t skipped = ws_random_below(&scheduler->random, ws_lane_count(lanes)); skipped; skipped--)
        lanes &= lanes - 1;
    return ws_first_lane(lanes);
}

/* The first lanes of the leaves that are ready, but for the one that would run anyway. */
static ws_lanes other_sides(struct ws_warp *warp)
{
    const struct ws_path *usual = ws_next_path(warp);
    ws_lanes firsts = 0, above = 0;
    for (size_t i = warp->paths.count; i-- > 0;) {
        const struct ws_path *path = &warp->paths.items[i];
        if (path != usual && path->state == WS_PATH_READY && !(path->lanes & above))
            firsts |= ws_lane_bit(ws_first_lane(path->lanes));
        above |= path->lanes;
    }
    return firsts;
}

struct ws_lane_wishes ws_shape_freely(struct ws_scheduler *scheduler, struct ws_warp *warp)
{
    const struct ws_grid *grid = warp->block->grid;
    const struct ws_plan *plan = grid->plan;
    struct ws_lane_wishes wishes = {0};
    if (warp->standing.steps == 0)
        warp->standing.is_restless =
            ws_random_below(&scheduler->random, grid->block_count) * grid->warps_per_block < RESTLESS_WARPS;
    if (warp->paths.count > 1) {
        ws_lanes sides = ws_one_in(scheduler, warp->has_parted ? 1 : plan->side_odds) ? other_sides(warp) : 0;
        if (sides && !ws_one_in(scheduler, ws_lane_count(sides) + 1))
            wishes.side = draw_lane(scheduler, sides) + 1;
        wishes.release = warp->standing.is_restless && ws_one_in(scheduler, plan->release_odds);
    }
    ws_lanes lanes = ws_next_path(warp)->lanes;
    if (warp->standing.is_restless && ws_lane_count(lanes) > 1 && ws_one_in(scheduler, plan->drift_odds))
        wishes.drift = ws_one_in(scheduler, 2) ? ws_lane_bit(draw_lane(scheduler, lanes))
                                               : ws_random_next(&scheduler->random) & lanes;
    return wishes;
}

uint64_t ws_random_priority(struct ws_scheduler *scheduler, struct ws_warp *warp)
{
    if (!warp->standing.priority)
        warp->standing.priority = 1 + ws_random_below(&scheduler->random, WS_HELD_RANK - 1);
    return warp->standing.priority;
}
