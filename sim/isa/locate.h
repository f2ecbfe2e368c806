/* Checks a whole warp's addresses at once, and finds their shape. */
#ifndef WS_SIM_ISA_LOCATE_H
#define WS_SIM_ISA_LOCATE_H

#include "sim/isa/vector.h"
#include "sim/run/access.h"

/* How an instruction gives its address. */
enum ws_addressing {
    WS_ADDRESS_SHARED,  /* 32 bits, in shared memory. */
    WS_ADDRESS_GENERIC, /* 64 bits: global, constant and generic. */
    WS_ADDRESS_FRAME,   /* A fixed place in the frame. */
    WS_ADDRESS_OTHER,
    WS_ADDRESS_INDEXED, /* Only for shortcuts: generic, by a 32-bit count of elements. */
    WS_ADDRESSINGS
};

static inline enum ws_addressing ws_addressing_of(const struct ws_memory_op *access)
{
    if (access->in_frame)
        return WS_ADDRESS_FRAME;
    if (access->space == PTX_LOCAL || access->space == PTX_PARAM)
        return WS_ADDRESS_OTHER;
    return access->space == PTX_SHARED ? WS_ADDRESS_SHARED : WS_ADDRESS_GENERIC;
}

static const _Alignas(64) uint64_t ws_lane_numbers64[WS_WARP_SIZE] = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

typedef uint64_t ws_wide_words __attribute__((vector_size(WS_VECTOR_BYTES), may_alias));

/* The register that addresses an access, and the lanes that take part. */
struct ws_addresses {
    const void *values;
    enum ws_addressing addressing;
    ws_lanes lanes;
    uint32_t size;
};

/* An index counts as unsigned here. So one from this on, whose sign would matter, is left to `in_full`. */
#define WS_INDEX_REACH (UINT64_C(1) << 31)

/* Before the access's offset and base are added. */
WS_INLINE uint64_t ws_lane_address(struct ws_addresses addresses, unsigned lane)
{
    if (addresses.addressing == WS_ADDRESS_GENERIC)
        return ((const uint64_t *)addresses.values)[lane];
    uint64_t value = ((const uint32_t *)addresses.values)[lane];
    return addresses.addressing == WS_ADDRESS_INDEXED ? value * addresses.size : value;
}

/* Not zero in the lanes of one vector that are not `size` apart from `start` on. */
WS_INLINE ws_words ws_out_of_step(struct ws_addresses addresses, size_t vector, uint64_t start,
                                  bool keeps_order)
{
    if (addresses.addressing != WS_ADDRESS_GENERIC) {
        ws_words expected = addresses.addressing == WS_ADDRESS_INDEXED
                                ? ws_lane_numbers(vector) + (uint32_t)(start / addresses.size)
                                : ws_lane_numbers(vector) * addresses.size + (uint32_t)start;
        return expected ^ ((const ws_words *)addresses.values)[vector];
    }
    const ws_wide_words *wide = (const ws_wide_words *)addresses.values + 2 * vector;
    const ws_wide_words *numbers = (const ws_wide_words *)ws_lane_numbers64 + 2 * vector;
    ws_words low = (ws_words)((numbers[0] * addresses.size + start) ^ wide[0]),
             high = (ws_words)((numbers[1] * addresses.size + start) ^ wide[1]);
    return keeps_order ? ws_low_halves(low, high) | ws_high_halves(low, high) : low | high;
}

/* Whether each lane is one `size` after the lane before it, counting those that take no part. */
WS_INLINE bool ws_is_consecutive(struct ws_addresses addresses)
{
    unsigned first = ws_first_lane(addresses.lanes), last = ws_last_lane(addresses.lanes);
    uint64_t start = ws_lane_address(addresses, first) - (uint64_t)first * addresses.size;
    uint64_t end = ws_lane_address(addresses, last);
    if (end != start + (uint64_t)last * addresses.size ||
        (addresses.addressing == WS_ADDRESS_INDEXED && end >= WS_INDEX_REACH * addresses.size))
        return false;
    ws_words wrong = {0};
    if (WS_LIKELY(addresses.lanes == WS_ALL_LANES)) {
        WS_EACH_VECTOR(vector)
        wrong |= ws_out_of_step(addresses, vector, start, false);
    } else if (first != last) {
        WS_EACH_VECTOR(vector)
        wrong |= ws_out_of_step(addresses, vector, start, true) & ws_vector_mask(addresses.lanes, vector);
    }
    return !ws_any(wrong);
}

/* Where to look for a generic address: in the allocation that its instruction used last, or further. */
enum ws_search { WS_ONLY_RECENT, WS_ANYWHERE };

WS_INLINE bool ws_find_common_region(struct ws_block *block, const struct ws_op *op, uint64_t address,
                                     enum ws_search search, struct ws_region *region)
{
    const struct ws_memory_op *access = op->detail;
    const struct ws_allocation **last_used = &block->last_used[op->pc % WS_ACCESS_SITES];
    if (WS_UNLIKELY(!ws_still_holds(*last_used, address))) {
        if (address - WS_SHARED_WINDOW < WS_CONST_WINDOW - WS_SHARED_WINDOW) {
            *region = ws_shared_region(block, address);
            return access->space == PTX_GENERIC && address < WS_LOCAL_WINDOW;
        }
        if (search == WS_ONLY_RECENT || !(*last_used = ws_view_find(&block->view, address)))
            return false;
    }
    *region = ws_allocation_region(*last_used);
    /* Registered memory is the one kind that may start at any alignment. */
    return (*last_used)->kind != WS_MEMORY_REGISTERED &&
           (region->space == PTX_GLOBAL || access->form.kind == WS_READ);
}

/* Finds the first lane's region, and its offset there. */
WS_INLINE bool ws_find_first(struct ws_warp *warp, const struct ws_op *op, struct ws_addresses addresses,
                             enum ws_search search, struct ws_region *region, uint64_t *offset)
{
    const struct ws_memory_op *access = op->detail;
    uint64_t first = ws_lane_address(addresses, ws_first_lane(addresses.lanes));
    if (addresses.addressing == WS_ADDRESS_SHARED) {
        *region = ws_shared_region(warp->block, first + access->offset);
        *offset = (uint32_t)(first + access->offset - region->address);
        return true;
    }
    first += ws_displacement(&warp->exec, access);
    if (!ws_find_common_region(warp->block, op, first, search, region))
        return false;
    *offset = first - region->address;
    return true;
}

/* How far the instruction has moved on since this warp last ran it. */
WS_INLINE uintptr_t ws_last_step(struct ws_warp *warp, const struct ws_op *op, const uint8_t *bytes)
{
    uint32_t *last = &warp->last_addresses[op->pc % WS_ADDRESS_SLOTS];
    uintptr_t step = (int32_t)((uintptr_t)bytes - *last);
    *last = (uintptr_t)bytes;
    return step;
}

/* A loop most often wants what is as far on again as its last step, and the warps that follow the memory that
 * follows. The host's own prefetcher loses those streams among the interpreter's other accesses. */
WS_INLINE void ws_prefetch_run(struct ws_warp *warp, const struct ws_op *op, const uint8_t *bytes,
                               uint64_t length)
{
    enum { WARPS_AHEAD = 6, STEPS_AHEAD = 3, CACHE_LINE = 64 };
    uintptr_t here = (uintptr_t)bytes;
    __builtin_prefetch((const void *)(here + STEPS_AHEAD * ws_last_step(warp, op, bytes)));
    for (uintptr_t at = 0; at < length; at += CACHE_LINE)
        __builtin_prefetch((const void *)(here + WARPS_AHEAD * length + at));
}

/* The same for any lanes. A wild guess would cost the host a walk of its page tables. */
WS_INLINE void ws_prefetch_ahead(struct ws_warp *warp, const struct ws_op *op, const struct ws_region *region,
                                 uint64_t first_offset, struct ws_addresses addresses)
{
    const uint8_t *bytes = region->bytes + first_offset;
    uint64_t length = (uint64_t)WS_WARP_SIZE * addresses.size;
    uint64_t width = ws_lane_address(addresses, ws_last_lane(addresses.lanes)) -
                     ws_lane_address(addresses, ws_first_lane(addresses.lanes));
    if (width < length) {
        ws_prefetch_run(warp, op, bytes, length);
        return;
    }
    uint64_t next = first_offset + ws_last_step(warp, op, bytes);
    __builtin_prefetch(region->bytes + WS_MIN(next, region->size));
    __builtin_prefetch(region->bytes + WS_MIN(next + width, region->size));
}

/* Where lane 0 of a consecutive access would be, if it is aligned and all 32 would be in bounds; else -1. */
WS_INLINE int64_t ws_dense_start(const struct ws_region *region, uint64_t first_offset, ws_lanes lanes,
                                 uint32_t size)
{
    int64_t start = first_offset - (uint64_t)ws_first_lane(lanes) * size;
    return !(start & (size - 1)) && start + (uint64_t)WS_WARP_SIZE * size <= region->size ? start : -1;
}

/* Lanes that take no part get the offset of the first that does. */
WS_INLINE ws_words ws_fill_idle_lanes(ws_words offsets, size_t vector, ws_lanes lanes, uint32_t first_offset)
{
    if (WS_LIKELY(lanes == WS_ALL_LANES))
        return offsets;
    return ((offsets ^ first_offset) & ws_vector_mask(lanes, vector)) ^ first_offset;
}

/* The offsets of one vector's lanes, modulo 2^32. `strays` gets bits in those for which that is not enough.
 */
WS_INLINE ws_words ws_vector_offsets(struct ws_addresses addresses, size_t vector, uint64_t shift,
                                     ws_words *strays)
{
    if (addresses.addressing == WS_ADDRESS_SHARED)
        return ((const ws_words *)addresses.values)[vector] + (uint32_t)shift;
    if (addresses.addressing == WS_ADDRESS_INDEXED) {
        ws_words indices = ((const ws_words *)addresses.values)[vector];
        *strays |= indices & -(uint32_t)(WS_INDEX_REACH / addresses.size);
        return indices * addresses.size + (uint32_t)shift;
    }
    const ws_wide_words *wide = (const ws_wide_words *)addresses.values + 2 * vector;
    ws_words low = (ws_words)(wide[0] + shift), high = (ws_words)(wide[1] + shift);
    if (WS_LIKELY(addresses.lanes == WS_ALL_LANES))
        *strays |= (ws_words)((ws_wide_words)(low | high) >> 32);
    else
        *strays |= ws_high_halves(low, high) & ws_vector_mask(addresses.lanes, vector);
    return ws_low_halves(low, high);
}

/* Finds each lane's offset, given the first's. Returns whether all are aligned, and within `room` bytes. */
WS_INLINE bool ws_find_offsets(uint32_t *found, struct ws_addresses addresses, uint64_t first_offset,
                               uint64_t room)
{
    uint32_t size = addresses.size;
    uint64_t shift = first_offset - ws_lane_address(addresses, ws_first_lane(addresses.lanes));
    ws_words greatest = {0}, any_bits = {0}, strays = {0};
    /* An indexed lane before the region's start wraps to an offset of at least this. */
    if (room < size || (addresses.addressing == WS_ADDRESS_INDEXED && room > WS_INDEX_REACH))
        return false;
    WS_EACH_VECTOR(vector)
    {
        ws_words offsets = ws_vector_offsets(addresses, vector, shift, &strays);
        ((ws_words *)found)[vector] = offsets =
            ws_fill_idle_lanes(offsets, vector, addresses.lanes, first_offset);
        greatest = vector ? ws_greatest(greatest, offsets) : offsets;
        any_bits |= offsets;
    }
    ws_words last = (ws_words){0} + (uint32_t)WS_MIN(room - size, UINT32_MAX);
    return !ws_any(strays | (any_bits & (size - 1)) | (ws_greatest(greatest, last) ^ last));
}

WS_INLINE bool ws_locate_in_region(struct ws_warp *warp, const struct ws_op *op,
                                   enum ws_addressing addressing, uint32_t size, struct ws_reach *reach)
{
    const struct ws_memory_op *access = op->detail;
    ws_lanes lanes = reach->lanes = warp->exec.lanes;
    struct ws_addresses addresses = {ws_register(&warp->exec, access->address), addressing, lanes, size};
    uint64_t first_offset;
    if (!ws_find_first(warp, op, addresses, WS_ANYWHERE, &reach->region, &first_offset))
        return false;
    if (addressing == WS_ADDRESS_GENERIC)
        ws_prefetch_ahead(warp, op, &reach->region, first_offset, addresses);
    reach->base = reach->region.allocation ? first_offset >> 32 << 32 : 0;
    reach->consecutive = ws_is_consecutive(addresses);
    int64_t start = reach->consecutive ? ws_dense_start(&reach->region, first_offset, lanes, size) : -1;
    if (start >= 0 && (start + (uint64_t)WS_WARP_SIZE * size) >> 32 == (uint64_t)start >> 32) {
        reach->dense = reach->region.bytes + start;
        WS_EACH_VECTOR(vector)
        ((ws_words *)reach->offsets)[vector] =
            ws_fill_idle_lanes(ws_lane_numbers(vector) * size + (uint32_t)start, vector, lanes, first_offset);
        return true;
    }
    reach->dense = NULL;
    return ws_find_offsets(reach->offsets, addresses, first_offset - reach->base,
                           reach->region.size - reach->base);
}

WS_INLINE void ws_locate_in_frame(struct ws_warp *warp, const struct ws_memory_op *access, uint32_t size,
                                  struct ws_reach *reach)
{
    uint32_t start = ws_local_index(access->offset, 0);
    reach->region = ws_frame_region(warp->frame);
    reach->base = 0;
    reach->lanes = warp->exec.lanes;
    reach->consecutive = size >= sizeof(uint32_t);
    reach->dense = reach->consecutive ? reach->region.bytes + start : NULL;
    WS_EACH_VECTOR(vector)
    ((ws_words *)reach->offsets)[vector] = start + ws_lane_numbers(vector) * sizeof(uint32_t);
}

bool WS_FOR_WIDTH(ws_locate_local)(struct ws_warp *warp, const struct ws_memory_op *access,
                                   struct ws_reach *reach);

/* Returns false if the access must be taken piecewise. */
WS_INLINE bool ws_locate(struct ws_warp *warp, const struct ws_op *op, enum ws_addressing addressing,
                         uint32_t size, struct ws_reach *reach)
{
    if (addressing == WS_ADDRESS_FRAME) {
        ws_locate_in_frame(warp, op->detail, size, reach);
        return true;
    }
    if (addressing != WS_ADDRESS_OTHER && ws_locate_in_region(warp, op, addressing, size, reach))
        return true;
    return addressing != WS_ADDRESS_SHARED && WS_FOR_WIDTH(ws_locate_local)(warp, op->detail, reach);
}

/* Defines the handler `name`. `fast` and `general` are ws_performers; the first may count on `size`. The
 * reach has a scope of its own, or going on could not be a jump. */
#define WS_ACCESS_HANDLER(name, addressing, size, fast, general)                \
    WS_HANDLER(name)                                                            \
    {                                                                           \
        struct ws_warp *warp = ws_warp_of(exec);                                \
        const struct ws_memory_op *access __attribute__((unused)) = op->detail; \
        {                                                                       \
            struct ws_reach reach;                                              \
            if (WS_UNLIKELY(!ws_locate(warp, op, addressing, size, &reach)))    \
                return ws_access_piecewise(warp, op, general);                  \
            if (WS_UNLIKELY(fast(warp, op, &reach, exec->writable)))            \
                return ws_go_on_tracking(warp, op);                             \
        }                                                                       \
        return ws_go_on(exec, op + 1);                                          \
    }

/* Defines `name`, a table of handlers by addressing. */
#define WS_ACCESS_HANDLERS(name, size, fast, general)                                             \
    WS_ACCESS_HANDLER(name##_shared, WS_ADDRESS_SHARED, size, fast, general)                      \
    WS_ACCESS_HANDLER(name##_generic, WS_ADDRESS_GENERIC, size, fast, general)                    \
    WS_ACCESS_HANDLER(name##_frame, WS_ADDRESS_FRAME, size, general, general)                     \
    WS_ACCESS_HANDLER(name##_other, WS_ADDRESS_OTHER, size, general, general)                     \
    static ws_handler *const name[WS_ADDRESSINGS] = {name##_shared, name##_generic, name##_frame, \
                                                     name##_other};

#endif
