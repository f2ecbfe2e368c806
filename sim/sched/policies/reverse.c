/* The opposite of the plain order: the last stream, the last block, the last warp, and the side of a branch
 * that comes later in the text. */
#include "sim/sched/scheduler.h"

static void plan(struct ws_scheduler *scheduler __attribute__((unused)), struct ws_grid *grid)
{
    grid->plan->block_order = grid->block_count > 1 ? WS_BLOCKS_REVERSED : WS_BLOCKS_IN_ORDER;
}

static uint64_t rank(struct ws_scheduler *scheduler __attribute__((unused)), struct ws_warp *warp,
                     bool has_stepped __attribute__((unused)))
{
    uint64_t earlier_warps = warp->standing.serial - warp->index;
    return (UINT64_C(0xffff) - (uint16_t)warp->task->stream) << 48 |
           (earlier_warps * WS_MAX_WARPS + (WS_MAX_WARPS - 1 - warp->index));
}

static struct ws_lane_wishes shape(struct ws_scheduler *scheduler __attribute__((unused)),
                                   struct ws_warp *warp)
{
    struct ws_lane_wishes wishes = {0};
    if (warp->has_parted && warp->paths.count > 1)
        wishes.side = ws_first_lane(WS_VEC_LAST(&warp->paths)[-1].lanes) + 1;
    return wishes;
}

const struct ws_policy ws_reverse_policy = {
    .plan = plan, .rank = rank, .pick = ws_pick_greedily, .shape = shape};
