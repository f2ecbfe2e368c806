/* What the files of this folder share.
 *
 * They keep one invariant: a warp can see every write that precedes it in causality order (PTX ISA, "Memory
 * Consistency Model"), or a later write to the same bytes. To see more is always allowed. */
#ifndef WS_SIM_WEAK_MODEL_H
#define WS_SIM_WEAK_MODEL_H

#include "memory/caches.h"
#include "sim/async/cluster.h"
#include "sim/schedule.h"
#include "sim/weak/weak.h"

/* An access to several allocations is performed in parts, but its step has only one choice of a kind. */
struct ws_weak_choice {
    bool is_made;
    uint64_t value;
};

/* A device has one from its first weak launch on. */
struct ws_weak {
    struct ws_caches *caches;
    uint64_t settled_writes;   /* How many there had been at the last ws_weak_settle. */
    bool holds_managed_writes; /* Since the last flush. */
    struct ws_weak_choice load_choice, store_choice;
};

static inline struct ws_weak *ws_weak_of(const struct ws_warp *warp)
{
    return warp->block->grid->device->weak;
}

static inline struct ws_agent ws_agent_of(const struct ws_warp *warp)
{
    const struct ws_block *block = warp->block;
    return (struct ws_agent){block->grid->task->launch_number, block->info.index, warp->index, block->sm};
}

static inline const struct ws_access_form *ws_form_of(const struct ws_op *op)
{
    return &((const struct ws_memory_op *)op->detail)->form;
}

/* The blocks of a cluster are on different SMs, so they meet in L2 as any others do. */
static inline bool ws_goes_through_l2(const struct ws_warp *warp, enum ws_scope scope)
{
    return scope == WS_SCOPE_DEVICE || (scope == WS_SCOPE_CLUSTER && warp->block->grid->cluster_size > 1);
}

static inline bool ws_is_morally_strong(const struct ws_warp *warp, const struct ws_access_form *form,
                                        const struct ws_write *write)
{
    enum ws_scope narrower = WS_MIN(form->scope, ws_form_of(write->operation)->scope);
    struct ws_agent agent = ws_agent_of(warp);
    const struct ws_grid *grid = warp->block->grid;
    if (narrower == WS_SCOPE_CLUSTER)
        return agent.launch == write->writer.launch &&
               ws_cluster_index(grid, agent.block) == ws_cluster_index(grid, write->writer.block);
    return narrower >= (ws_in_one_block(&agent, &write->writer) ? WS_SCOPE_BLOCK : WS_SCOPE_DEVICE);
}

/* Sectors: sectors.c. */

/* The sectors that an access touches. None, if its memory is coherent. */
struct ws_sectors {
    unsigned count;
    struct ws_patch patches[WS_WARP_SIZE];
    uint8_t of_lane[WS_WARP_SIZE]; /* An index into `patches`. */
};

void ws_find_sectors(struct ws_sectors *sectors, const struct ws_op *op, const struct ws_reach *reach);

/* Where the lane's access starts in its sector. */
static inline unsigned ws_offset_in_sector(const struct ws_reach *reach, unsigned lane)
{
    return (reach->base + reach->offsets[lane]) % WS_SECTOR_BYTES;
}

/* Choices: choices.c. */

/* How many of the latest writes to each sector the step's read may miss. */
uint64_t ws_choose_misses(struct ws_warp *warp);
/* Whether the step's store lands before an earlier one that still waits. */
bool ws_choose_overtaking(struct ws_warp *warp);

/* Misses: miss.c. */

/* Tells the observers that the access at `op` went ahead of the write. */
void ws_announce_miss(struct ws_warp *warp, const struct ws_op *op, const struct ws_write *write);

/* Reading: read.c. */

/* Returns whether the read gets anything but the newest values. Only then does it fill in `images`, one for
 * each sector. */
bool ws_weak_read(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                  const struct ws_sectors *sectors, struct ws_sector_image *images);

/* As ws_memory_undefined, for the value that starts at `offset` in the region and was read from the image. */
struct ws_undefined ws_image_undefined(struct ws_warp *warp, const struct ws_op *op,
                                       const struct ws_reach *reach, const struct ws_sector_image *image,
                                       uint64_t offset, uint32_t size, unsigned lane);

/* Ordering: order.c. Both are for accesses to any state space. */

void ws_order_before_write(struct ws_warp *warp, const struct ws_op *op);
void ws_order_after_read(struct ws_warp *warp, const struct ws_op *op);

#endif
