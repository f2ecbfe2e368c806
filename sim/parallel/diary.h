/* All that a chunk of blocks would have done outside itself, in order. */
#ifndef WS_SIM_PARALLEL_DIARY_H
#define WS_SIM_PARALLEL_DIARY_H

#include "sim/parallel/overlay.h"
#include "sim/run/access.h"

enum { WS_HOST_CACHE_LINE = 64 };

enum ws_entry_kind {
    WS_ENTRY_BLOCK_BEGIN,
    WS_ENTRY_BLOCK_END,
    WS_ENTRY_WARP_SYNC,
    WS_ENTRY_BARRIER_ARRIVE,
    WS_ENTRY_BARRIER_OPEN, /* A ws_opening_entry. */

    /* Each of these is a ws_access_entry. */
    WS_ENTRY_CLEARED_ACCESS,
    WS_ENTRY_LOAD,
    WS_ENTRY_STORE,
    WS_ENTRY_MIXED_STORE,
    WS_ENTRY_ATOMIC,
};

struct ws_diary_entry {
    uint8_t kind; /* enum ws_entry_kind */
    uint8_t warp;
    uint8_t barrier;
    bool consecutive : 1, has_offsets : 1;
    ws_lanes lanes;
};

struct ws_opening_entry {
    struct ws_diary_entry entry;
    struct ws_barrier_opening opening;
    ws_lanes waiting[];
};

/* After it come the lanes' offsets, unless a whole warp's are consecutive from `base`. Then come the
 * registers of a store's or an atomic's sources, and last an atomic's ws_performer. */
struct ws_access_entry {
    struct ws_diary_entry entry;
    const struct ws_op *op;
    const struct ws_call_chain *context;
    const struct ws_allocation *allocation;
    uint64_t base; /* In shared memory, the variable instead. */
};

/* What a run adds to. */
struct ws_diary_totals {
    uint64_t warp_instructions, thread_instructions;
    uint64_t signals, effects, retries;
};

/* A zeroed struct is an empty diary. */
struct ws_diary {
    uint8_t *bytes;
    size_t size, capacity;
    struct ws_overlay overlay;
    struct ws_origins origins; /* Those that the chunk met, numbered on their own. */
    struct ws_diary_totals totals;
};

void ws_diary_clear(struct ws_diary *diary);
void ws_diary_free(struct ws_diary *diary);
void ws_diary_grow(struct ws_diary *diary, size_t more);

/* `size` is a multiple of eight. The bytes are good until the next call. */
WS_INLINE void *ws_diary_add(struct ws_diary *diary, size_t size)
{
    if (WS_UNLIKELY(diary->size + size > diary->capacity))
        ws_diary_grow(diary, size);
    diary->size += size;
    return diary->bytes + diary->size - size;
}

/* Adds an access entry with its offsets. `more` bytes follow them, and it returns those. The fields are set
 * one by one, since copying a struct that was just built stalls the host. */
WS_INLINE void *ws_diary_add_access(struct ws_diary *diary, enum ws_entry_kind kind,
                                    const struct ws_access *access, size_t more)
{
    bool has_offsets = access->allocation && !(access->consecutive && access->lanes == WS_ALL_LANES);
    size_t offset_bytes = has_offsets ? WS_WARP_SIZE * sizeof *access->offsets : 0;
    struct ws_access_entry *entry = ws_diary_add(diary, sizeof *entry + offset_bytes + more);
    entry->entry = (struct ws_diary_entry){.kind = kind,
                                           .warp = access->warp,
                                           .consecutive = access->consecutive,
                                           .has_offsets = has_offsets,
                                           .lanes = access->lanes};
    entry->op = access->op;
    entry->context = access->place.context;
    entry->allocation = access->allocation;
    if (!access->allocation)
        entry->base = access->shared_variable;
    else
        entry->base = access->base + (has_offsets ? 0 : access->offsets[0]);
    if (has_offsets)
        memcpy(entry + 1, access->offsets, WS_WARP_SIZE * sizeof *access->offsets);
    return (uint8_t *)(entry + 1) + offset_bytes;
}

static inline size_t ws_opening_bytes(uint32_t warps)
{
    return ws_align_up(sizeof(struct ws_opening_entry) + warps * sizeof(ws_lanes), sizeof(uint64_t));
}

/* Of lanes that store to one address the lowest wins, so it goes last. */
#define WS_EACH_LANE_DOWNWARDS(lane, lanes) \
    for (ws_lanes rest = (lanes), lane; rest && (lane = ws_last_lane(rest), true); rest ^= ws_lane_bit(lane))

/* Of one source of a store or an atomic. */
static inline uint32_t ws_source_bytes(const struct ws_memory_op *access)
{
    return WS_MAX(access->form.element_size, sizeof(uint32_t)) * WS_WARP_SIZE;
}

/* The bytes that a store writes, lane after lane, from its sources' registers as a diary has them. They are
 * put in `room` unless they lie so already. */
enum { WS_LARGEST_ACCESS = 32 * WS_WARP_SIZE };
const uint8_t *ws_stored_bytes(const struct ws_memory_op *access, const uint8_t *sources,
                               uint8_t room[WS_LARGEST_ACCESS]);

#endif
