/* A private copy of a device and a launch, on which one thread runs blocks ahead of their turn.
 *
 * The interpreter runs on it as on any other. What it shares with the real ones it only reads, and what would
 * change those takes a detour (detour.h). Whatever it counts, reports or fails at stays in the copy. */
#ifndef WS_SIM_PARALLEL_SCOUT_H
#define WS_SIM_PARALLEL_SCOUT_H

#include <stdatomic.h>

#include "sim/parallel/claims.h"
#include "sim/parallel/deputy.h"
#include "sim/parallel/detour.h"
#include "sim/parallel/diary.h"

enum { WS_RECENT_CLAIMS = 16 };

struct ws_scout {
    struct ws_device device;
    struct ws_task task;
    struct ws_grid grid;
    struct ws_findings findings;
    uint64_t first_block; /* Of its crew, and the SM that this gets. */
    uint32_t first_sm;
    uint64_t block_instructions, most_instructions; /* As expected of a block, and allowed to its chunk. */
    const atomic_bool *is_dismissed;

    struct ws_diary *diary; /* Of the chunk that it runs. */
    struct ws_deputy deputy;
    struct ws_claims *claims;
    struct ws_claim recent_claims[WS_RECENT_CLAIMS]; /* By the allocation's number. */
    struct ws_map contexts;                          /* Those of the kernel's that it has needed. */

    /* Once its block has put off a strong write: that block, and how often it had polled by then. */
    const struct ws_block *signaller;
    uint64_t polls;

    /* Where a load finds the bytes of a mixed allocation. */
    struct ws_reach detour;
    _Alignas(WS_HOST_CACHE_LINE) uint8_t bytes[WS_LARGEST_ACCESS + WS_STORE_PADDING];
};

/* In warp instructions, judging by the blocks so far. */
static inline uint64_t ws_instructions_per_block(const struct ws_grid *grid)
{
    return WS_MAX(grid->task->warp_instructions / grid->blocks_done, 1);
}

/* On the device's own thread, with no block resident. A scout stops early once the flag is set. */
struct ws_scout *ws_scout_create(const struct ws_grid *grid, struct ws_claims *claims,
                                 const atomic_bool *is_dismissed);
void ws_scout_destroy(struct ws_scout *scout);

/* Runs later blocks than the last time. If it gives up it returns false, and can only be destroyed. */
bool ws_scout_run(struct ws_scout *scout, uint64_t first_block, uint64_t blocks, struct ws_diary *diary);

/* The block is about to put off a strong write. */
void ws_scout_note_signal(struct ws_scout *scout, const struct ws_block *block);

/* Whether a load is known to need no detour. A tag in memory numbers one of the real device's origins. */
WS_INLINE bool ws_scout_reads_in_place(const struct ws_scout *scout, const struct ws_allocation *allocation)
{
    const struct ws_claim *claim = &scout->recent_claims[allocation->number % WS_RECENT_CLAIMS];
    return claim->allocation == allocation && claim->usage == WS_USAGE_READ && !claim->has_tags;
}

/* Whether a weak store is known to need only an entry in the diary. */
WS_INLINE bool ws_scout_only_writes(const struct ws_scout *scout, const struct ws_allocation *allocation)
{
    const struct ws_claim *claim = &scout->recent_claims[allocation->number % WS_RECENT_CLAIMS];
    return claim->allocation == allocation && claim->usage == WS_USAGE_WRITTEN;
}

/* One block could otherwise fill the host's memory. */
static inline bool ws_scout_is_full(const struct ws_scout *scout)
{
    enum { LARGEST_DIARY = 16 << 20 };
    const struct ws_diary *diary = scout->diary;
    return diary->size + diary->overlay.lines.count * sizeof(struct ws_overlay_line) > LARGEST_DIARY;
}

#endif
