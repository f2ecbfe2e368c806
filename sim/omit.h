/* Leaves out a part of work that is sized for a GPU: whole launches and routines, or most of a launch's
 * blocks.
 *
 * Memory that such work could have written is *stale*: its values may not be the program's. It counts as
 * defined, and whatever is computed from it is stale too. A finding is withheld if a stale value could have
 * led to it, and if it is a fault, only its launch ends. */
#ifndef WS_SIM_OMIT_H
#define WS_SIM_OMIT_H

#include "sim/events.h"

struct ws_omission_rules {
    uint64_t blocks; /* The most that a launch runs, rounded up to a cluster. 0 is all. */
    /* Asked once for each launch or routine that is ready to begin. Observers never hear of a launch that is
     * skipped. A routine's accesses are checked all the same. */
    bool (*should_skip)(void *listener, const struct ws_task *task);
    /* These many blocks of a launch did not run to their end: because of `blocks`, or else because a fault
     * was withheld. */
    void (*on_blocks_left)(void *listener, const struct ws_task *launch, uint64_t blocks, bool was_given_up);
    /* A launch that has lost some to `blocks` may do more once all of them have counted themselves. */
    void (*on_count_cut_short)(void *listener, const struct ws_task *launch);
    void *listener;
};

/* Before any work is queued. */
void ws_device_omit(struct ws_device *device, const struct ws_omission_rules *rules);

/* The log's listener asks this about each finding that is published, and then ignores those withheld. */
bool ws_device_withholds(struct ws_device *device, const struct ws_finding *finding);

/* Whether stale values have reached the host, where nothing can follow them. */
bool ws_host_has_stale_values(const struct ws_device *device);

#endif
