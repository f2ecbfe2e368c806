/* Every warp in turn, one step each. */
#include "sim/sched/scheduler.h"

static uint64_t rank(struct ws_scheduler *scheduler, struct ws_warp *warp __attribute__((unused)),
                     bool has_stepped __attribute__((unused)))
{
    return scheduler->recording.steps;
}

const struct ws_policy ws_round_robin_policy = {.plan = ws_plan_full_residency, .rank = rank};
