/* Which allocations are stale. One is so as a whole, until all of it is overwritten by a copy or a fill. */
#ifndef WS_SIM_OMIT_STALE_H
#define WS_SIM_OMIT_STALE_H

#include "sim/events.h"
#include "sim/omit/influence.h"
#include "sim/undefined/origin.h"

struct ws_staleness {
    const struct ws_memory *memory;
    const struct ws_origins *origins;
    struct ws_map allocations; /* By number: whether it is stale. Empty until one has been. */
    bool has_reached_host;
};

/* False for NULL. */
bool ws_is_stale(const struct ws_staleness *stale, const struct ws_allocation *allocation);

/* Which of the launch's roots are stale now. */
ws_roots ws_stale_roots(const struct ws_staleness *stale, const struct ws_launch *launch,
                        const struct ws_influence *influence);

/* All that the launch can write becomes stale, and also defined if some of its writes may be missing. */
void ws_spoil_outputs(struct ws_staleness *stale, const struct ws_task *task,
                      const struct ws_influence *influence, bool misses_writes);
/* The same for a task that can write anywhere. */
void ws_spoil_everything(struct ws_staleness *stale, const struct ws_task *task, bool misses_writes);

void ws_follow_routine(struct ws_staleness *stale, const struct ws_routine *routine, bool is_skipped);
void ws_follow_transfer(struct ws_staleness *stale, const struct ws_task *task);

#endif
