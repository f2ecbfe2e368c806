/* Greedy-then-oldest: one warp runs until it waits, and then the oldest that can.
 *
 * `forced` is the same order, with blocks started only as they are needed. Its departures from that come
 * from its schedule's list. */
#include "sim/sched/scheduler.h"

static uint64_t rank(struct ws_scheduler *scheduler __attribute__((unused)), struct ws_warp *warp,
                     bool has_stepped __attribute__((unused)))
{
    return warp->standing.serial;
}

struct ws_warp *ws_pick_greedily(struct ws_scheduler *scheduler)
{
    return scheduler->current ? scheduler->current : scheduler->queue.heap.items[0];
}

const struct ws_policy ws_greedy_policy = {
    .plan = ws_plan_full_residency, .rank = rank, .pick = ws_pick_greedily};
const struct ws_policy ws_forced_policy = {.rank = rank, .pick = ws_pick_greedily};
