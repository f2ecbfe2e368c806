/* Delta debugging (Zeller and Hildebrandt, 2002) over the choices of a schedule. */
#ifndef WS_TOOLS_FUZZ_SHRINK_H
#define WS_TOOLS_FUZZ_SHRINK_H

#include "sim/schedule.h"

struct ws_shrinker {
    bool (*still_fails)(void *context, const ws_choices *choices);
    void *context;
    uint64_t runs_left;
};

/* The choices fail, and what is left of them does. Returns whether the runs sufficed to show that no single
 * one of those can go. */
bool ws_shrink(struct ws_shrinker *shrinker, ws_choices *choices);

#endif
