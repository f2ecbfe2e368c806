/* A run's launches by kernel and shape, since there may be a million. Those that have a profile are apart
 * from those that have none, and their shared memory is part of their shape. */
#ifndef WS_TOOLS_LAUNCH_GROUPS_H
#define WS_TOOLS_LAUNCH_GROUPS_H

#include "tools/results.h"

struct ws_launch_group {
    const struct ws_launch_note *slowest; /* The first, if they have no profile. */
    size_t order;                         /* Of its first launch. */
    uint64_t launches, unchecked, cycles, warp_instructions, thread_instructions;
};

typedef WS_VEC(struct ws_launch_group) ws_launch_groups;

/* By cycles, and then by instructions, the most first. The caller frees the list. */
ws_launch_groups ws_group_launches(const struct ws_results *results);

#endif
