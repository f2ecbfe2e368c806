/* The latest attempts of a warp or a block to synchronise through memory. A trail explains races, and
 * decides none. In each step, the time 0 means that there was none. */
#ifndef WS_CHECK_RACE_TRAIL_H
#define WS_CHECK_RACE_TRAIL_H

#include "check/race/footprint.h"

struct ws_strong_step {
    uint64_t time;
    const struct ws_accessor *accessor;
    uint64_t region; /* Its address. */
};

struct ws_fence_step {
    uint64_t time;
    struct ws_place place;
    enum ws_scope scope;
};

struct ws_trail {
    struct ws_strong_step signal, poll;
    struct ws_strong_step global_poll; /* The last outside shared memory, which alone hears other blocks. */
    ws_lanes signallers, pollers;      /* In a warp: that have ever made such a step. */
    struct ws_fence_step fence;
    struct ws_fence_step earlier_fence; /* The last before the signal, if `fence` is after it. */
};

static inline void ws_trail_access(struct ws_trail *trail, const struct ws_footprint *footprint,
                                   uint64_t region, bool is_global)
{
    if (footprint->accessor->observes) {
        trail->poll = (struct ws_strong_step){footprint->time, footprint->accessor, region};
        if (is_global)
            trail->global_poll = trail->poll;
        trail->pollers |= footprint->lanes;
    }
    if (footprint->accessor->plane == WS_STRONG_WRITES) {
        trail->signal = (struct ws_strong_step){footprint->time, footprint->accessor, region};
        trail->signallers |= footprint->lanes;
    }
}

void ws_trail_fence(struct ws_trail *trail, const struct ws_fence *fence, uint64_t time);

/* The latest steps of both. */
void ws_trail_merge(struct ws_trail *into, const struct ws_trail *other);

struct ws_fence_step ws_fence_before_signal(const struct ws_trail *trail);

#endif
