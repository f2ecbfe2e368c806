/* mbarriers. PTX ISA, "mbarrier": a phase completes when it has all its arrivals and its tx-count is zero. */
#ifndef WS_SIM_ASYNC_MBARRIER_H
#define WS_SIM_ASYNC_MBARRIER_H

#include "sim/async/operation.h"

/* NULL if the address, which is the block's own, holds no mbarrier. */
struct ws_mbarrier *ws_find_mbarrier(const struct ws_block *block, uint32_t address);

/* An mbarrier as a thread names it. */
struct ws_mbarrier_target {
    struct ws_block *owner;
    uint32_t address; /* As its owner sees it. */
    struct ws_region region;
};

/* Returns false if it has raised a fault. */
bool ws_aim_at_mbarrier(struct ws_warp *warp, const struct ws_op *op, unsigned lane, uint64_t address,
                        struct ws_mbarrier_target *target);

/* What events call it. */
static inline uint32_t ws_mbarrier_name(const struct ws_mbarrier_target *target)
{
    return ws_peer_address(target->owner->info.rank + 1, target->address);
}

/* Adds an operation that will complete on the mbarrier, after the events of its accesses. */
struct ws_pending *ws_mbarrier_track(struct ws_warp *warp, const struct ws_op *op, ws_lanes lanes,
                                     enum ws_pending_kind kind, const struct ws_mbarrier_target *target);
/* That operation has landed. Returns whether its bytes completed a phase. */
bool ws_mbarrier_complete(struct ws_block *owner, const struct ws_pending *pending);

#endif
