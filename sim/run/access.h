/* From a warp's addresses to the bytes that they name.
 *
 * sim/isa/locate.h handles the common case, in which every lane is aligned and in bounds of one region. All
 * else comes here: lanes in several regions, callers' frames, and faults. */
#ifndef WS_SIM_RUN_ACCESS_H
#define WS_SIM_RUN_ACCESS_H

#include "sim/run/grid.h"

/* A shared variable, an allocation, a frame, or the kernel's parameters. */
struct ws_region {
    uint8_t *bytes;
    uint64_t address; /* Generic. */
    uint64_t size;
    struct ws_shadow *shadow;
    const struct ws_allocation *allocation; /* Of global and constant memory. */
    enum ptx_space space;
    uint32_t variable; /* Of shared memory. */
};

/* As in ws_access. */
static inline uint32_t ws_region_peer(const struct ws_region *region)
{
    return region->space == PTX_SHARED ? ws_peer_of(region->address) : 0;
}

/* Where a lane finds the byte at `offset`. */
static inline uint64_t ws_region_index(const struct ws_region *region, uint64_t offset, unsigned lane)
{
    return region->space == PTX_LOCAL ? ws_local_index(offset, lane) : offset;
}

/* Where byte `byte` is of an aligned value that starts at `index`. */
static inline uint64_t ws_byte_index(const struct ws_region *region, uint64_t index, uint32_t byte)
{
    return index + (region->space == PTX_LOCAL ? ws_local_index(byte, 0) : byte);
}

static inline struct ws_region ws_shared_region(const struct ws_block *block, uint32_t address)
{
    const struct ws_grid *grid = block->grid;
    uint32_t number = address < grid->shared_end ? grid->shared_map[address / WS_SHARED_GRAIN] : 0;
    const struct ws_shared_store *store = &block->shared[number];
    return (struct ws_region){
        store->bytes, WS_SHARED_WINDOW + store->address, store->size, store->shadow, NULL, PTX_SHARED,
        number - 1};
}

static inline struct ws_region ws_allocation_region(const struct ws_allocation *allocation)
{
    enum ptx_space space = allocation->kind == WS_MEMORY_CONSTANT ? PTX_CONST : PTX_GLOBAL;
    return (struct ws_region){
        allocation->bytes, allocation->address, allocation->size, allocation->shadow, allocation, space, 0};
}

/* The block of the cluster that a shared address names, or NULL. */
struct ws_block *ws_owner_of(const struct ws_block *block, uint64_t address);

/* The shared variable of any block of the cluster, or the allocation, at a generic address. Its size is 0 if
 * there is none. */
struct ws_region ws_region_at(struct ws_block *block, uint64_t address);

static inline struct ws_region ws_frame_region(const struct ws_frame *frame)
{
    return (struct ws_region){frame->local,
                              WS_LOCAL_WINDOW + ws_frame_address(frame),
                              frame->size,
                              frame->shadow,
                              NULL,
                              PTX_LOCAL,
                              0};
}

/* Lanes that access one region. Lane N is at `region.bytes + base + offsets[N]`, and a lane that takes no
 * part has the offset of one that does. */
struct ws_reach {
    _Alignas(64) uint32_t offsets[WS_WARP_SIZE];
    struct ws_region region;
    uint64_t base;
    ws_lanes lanes;
    bool consecutive; /* As in ws_access. In local memory: each word of the access is one row. */
    uint8_t *dense;   /* Where lane 0 is, if it is consecutive and all 32 lanes would be in bounds. */
};

/* The offsets of a whole warp's consecutive lanes, from 0. */
extern const uint32_t ws_consecutive_offsets[][WS_WARP_SIZE];

static inline const uint32_t *ws_offsets_for(uint32_t size)
{
    return ws_consecutive_offsets[__builtin_ctz(size)];
}

/* Performs an access for the lanes of a reach, and may write the registers of `writable`. Returns whether
 * that left an undefined value in one. */
typedef bool ws_performer(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                          ws_lanes writable);

/* Performs the access once for each region that its lanes name, or not at all if any of them faults.
 * Returns what a handler would. */
const struct ws_op *ws_access_piecewise(struct ws_warp *warp, const struct ws_op *op, ws_performer *perform);

/* What a handler returns once a register of the frame holds an undefined value. */
static inline const struct ws_op *ws_go_on_tracking(struct ws_warp *warp, const struct ws_op *op)
{
    if (warp->is_stepping)
        return op + 1;
    warp->detour = op + 1;
    return NULL;
}

/* The generic address of each lane. */
void ws_find_addresses(const struct ws_warp *warp, const struct ws_memory_op *access, uint64_t *addresses);

struct ws_lane_access {
    uint64_t address; /* Generic. */
    uint32_t size, used_bytes;
    enum ws_access_kind kind;
    enum ptx_space space; /* That the instruction names. */
    bool is_strong;
    uint32_t length; /* If not 0, it touches this many bytes, and `size` is only its alignment. */
};

static inline struct ws_lane_access ws_range_access(uint64_t address, uint32_t length, uint32_t alignment,
                                                    enum ws_access_kind kind, enum ptx_space space)
{
    return (struct ws_lane_access){address, alignment, .kind = kind, .space = space, .length = length};
}

/* Finds the region of one lane's access. If the access is not allowed, reports it, raises the fault and
 * returns false. */
bool ws_resolve(struct ws_warp *warp, const struct ws_op *op, unsigned lane,
                const struct ws_lane_access *access, struct ws_region *region);

/* The same for the first of some lanes. The reach gets it, and those of the others that are plainly allowed
 * in its region. */
bool ws_reach_lanes(struct ws_warp *warp, const struct ws_op *op, const struct ws_access_form *form,
                    enum ptx_space space, const uint64_t *addresses, ws_lanes lanes, struct ws_reach *reach);

WS_INLINE struct ws_access ws_access_event(const struct ws_warp *warp, const struct ws_op *op,
                                           const struct ws_region *region, ws_lanes lanes,
                                           const uint32_t *offsets)
{
    return (struct ws_access){
        .form = &((const struct ws_memory_op *)op->detail)->form,
        .place = ws_place_of(warp, op),
        .warp = warp->index,
        .lanes = lanes,
        .allocation = region->allocation,
        .shared_variable = region->variable,
        .peer = ws_region_peer(region),
        .bytes = region->bytes,
        .offsets = offsets,
        .exec = &warp->exec,
        .op = op,
    };
}

WS_INLINE struct ws_access ws_reach_event(const struct ws_warp *warp, const struct ws_op *op,
                                          const struct ws_reach *reach)
{
    struct ws_access event = ws_access_event(warp, op, &reach->region, reach->lanes, reach->offsets);
    event.base = reach->base;
    event.consecutive = reach->consecutive;
    return event;
}

void ws_announce_to_all(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach);

WS_INLINE bool ws_goes_untold(const struct ws_block *block, const struct ws_memory_op *access)
{
    return block->skips_unrivalled && access->form.is_unrivalled;
}

/* Tells the observers, and the policy. Most often there is only the race checker to tell. */
WS_INLINE void ws_announce_access(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach)
{
    const struct ws_access_listener *listener = &warp->block->sole_listener;
    const struct ws_memory_op *memory_op = op->detail;
    if (ws_goes_untold(warp->block, memory_op))
        return;
    bool is_private = reach->region.space == PTX_LOCAL || reach->region.space == PTX_PARAM;
    if (WS_UNLIKELY(!listener->on_access || memory_op->form.is_chosen || is_private)) {
        ws_announce_to_all(warp, op, reach);
        return;
    }
    struct ws_access access = ws_reach_event(warp, op, reach);
    listener->on_access(listener->self, listener->block, &access);
}

/* Marks the warp as spinning if it has made this same poll before, and memory has not changed since. */
void ws_note_poll(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach);
void ws_note_poll_at(struct ws_warp *warp, const struct ws_op *op, ws_lanes lanes, uint64_t address,
                     bool is_host_memory);

/* Before a strong store, and while the stall watch is on, before a plain one to global memory. */
void ws_note_store(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach);

/* A strong write changes the value at `at`. */
static inline void ws_signal(struct ws_device *device, const void *at, uint64_t old, uint64_t new)
{
    device->signals++;
    if (WS_UNLIKELY(device->watch.is_on))
        ws_stall_watch_write(&device->watch, at, old, new);
}

#endif
