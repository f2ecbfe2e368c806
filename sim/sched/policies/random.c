/* At every step, any warp that can run, with equal chance. */
#include "sim/sched/scheduler.h"

static uint64_t rank(struct ws_scheduler *scheduler __attribute__((unused)),
                     struct ws_warp *warp __attribute__((unused)), bool has_stepped __attribute__((unused)))
{
    return 0;
}

static struct ws_warp *pick(struct ws_scheduler *scheduler)
{
    return scheduler->queue.heap.items[ws_random_below(&scheduler->random, scheduler->queue.heap.count)];
}

const struct ws_policy ws_random_policy = {
    .plan = ws_plan_freely, .rank = rank, .pick = pick, .shape = ws_shape_freely, .delay_odds = 3};
