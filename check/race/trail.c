#include "check/race/trail.h"

void ws_trail_fence(struct ws_trail *trail, const struct ws_fence *fence, uint64_t time)
{
    trail->earlier_fence = ws_fence_before_signal(trail);
    trail->fence = (struct ws_fence_step){time, fence->place, fence->scope};
}

void ws_trail_merge(struct ws_trail *into, const struct ws_trail *other)
{
    const struct ws_fence_step fences[] = {into->fence, into->earlier_fence, other->fence,
                                           other->earlier_fence};
    if (other->signal.time > into->signal.time)
        into->signal = other->signal;
    if (other->poll.time > into->poll.time)
        into->poll = other->poll;
    if (other->global_poll.time > into->global_poll.time)
        into->global_poll = other->global_poll;
    for (size_t i = 0; i < ARRAY_LEN(fences); i++) {
        if (fences[i].time > into->fence.time)
            into->fence = fences[i];
        if (fences[i].time > into->earlier_fence.time && fences[i].time < into->signal.time)
            into->earlier_fence = fences[i];
    }
}

struct ws_fence_step ws_fence_before_signal(const struct ws_trail *trail)
{
    return trail->fence.time < trail->signal.time ? trail->fence : trail->earlier_fence;
}
