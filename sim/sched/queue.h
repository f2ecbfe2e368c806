/* The warps that can run, as a heap by rank. Of equal ranks the older warp comes first. */
#ifndef WS_SIM_SCHED_QUEUE_H
#define WS_SIM_SCHED_QUEUE_H

#include "sim/run/warp.h"

struct ws_queue {
    WS_VEC(struct ws_warp *) heap;
};

/* Adds the warp, or changes its rank. */
void ws_queue_put(struct ws_queue *queue, struct ws_warp *warp, uint64_t rank);
/* A warp that is not in the queue is ignored. */
void ws_queue_remove(struct ws_queue *queue, struct ws_warp *warp);

static inline bool ws_is_queued(const struct ws_warp *warp)
{
    return warp->standing.position != 0;
}

#endif
