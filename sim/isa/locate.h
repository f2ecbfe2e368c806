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

/* `offsets` are into the region, for every lane, and `strays` is not zero in a lane that is far from it. */
WS_INLINE bool ws_settle_reach(struct ws_reach *reach, const ws_words *offsets, const ws_words *strays,
                               uint32_t first_offset, ws_lanes lanes, uint32_t size)
{
    uint64_t room = reach->region.size - reach->base;
    if (WS_UNLIKELY(room < size))
        return false;
    uint32_t last = WS_MIN(room - size, UINT32_MAX), start = first_offset - ws_first_lane(lanes) * size;
    ws_words wrong = {0}, scattered = {0};
    WS_EACH_VECTOR(vector)
    {
        ws_words offset = offsets[vector], stray = strays ? strays[vector] : (ws_words){0};
        ws_words difference = offset ^ (start + ws_lane_numbers(vector) * size);
        if (WS_UNLIKELY(lanes != WS_ALL_LANES)) {
            ws_words active = ws_vector_mask(lanes, vector);
            offset = (offset & active) | (first_offset & ~active);
            stray &= active;
            difference &= active;
        }
        wrong |= stray | (offset & (size - 1)) | (ws_words)(offset > last);
        scattered |= difference;
        ((ws_words *)reach->offsets)[vector] = offset;
    }
    reach->lanes = lanes;
    reach->consecutive = !ws_any(scattered);
    bool is_dense = reach->consecutive && (uint64_t)start + (WS_WARP_SIZE - 1) * size <= last;
    reach->dense = is_dense ? reach->region.bytes + reach->base + start : NULL;
    return !ws_any(wrong);
}

WS_INLINE bool ws_locate_shared(struct ws_warp *warp, const struct ws_memory_op *access, uint32_t size,
                                struct ws_reach *reach)
{
    const uint32_t *addresses = ws_register(&warp->exec, access->address);
    uint32_t first = addresses[ws_first_lane(warp->exec.lanes)] + access->offset;
    reach->region = ws_shared_region(warp->block, first);
    reach->base = 0;
    uint32_t shift = access->offset - reach->region.address;
    ws_words offsets[WS_VECTORS];
    WS_EACH_VECTOR(vector)
    offsets[vector] = ((const ws_words *)addresses)[vector] + shift;
    return ws_settle_reach(reach, offsets, NULL, first - reach->region.address, warp->exec.lanes, size);
}

WS_INLINE bool ws_find_common_region(struct ws_warp *warp, const struct ws_memory_op *access,
                                     uint64_t address, struct ws_region *region)
{
    if (WS_UNLIKELY(address - WS_SHARED_WINDOW < WS_CONST_WINDOW - WS_SHARED_WINDOW)) {
        *region = ws_shared_region(warp->block, address);
        return access->space == PTX_GENERIC && address < WS_LOCAL_WINDOW;
    }
    const struct ws_allocation *allocation = ws_view_find(&warp->block->view, address);
    /* Registered memory is the one kind that may start at any alignment. */
    if (WS_UNLIKELY(!allocation || allocation->kind == WS_MEMORY_REGISTERED))
        return false;
    *region = ws_allocation_region(allocation);
    return access->form.kind == WS_READ || region->space == PTX_GLOBAL;
}

/* The warps that follow most often want the memory that follows. The host's own prefetcher loses that
 * stream among the interpreter's other accesses. */
WS_INLINE void ws_prefetch_ahead(const uint8_t *bytes, uint32_t size)
{
    enum { WARPS_AHEAD = 6, CACHE_LINE = 64 };
    uintptr_t ahead = (uintptr_t)bytes + (size_t)WARPS_AHEAD * WS_WARP_SIZE * size;
    for (uint32_t at = 0; at < WS_WARP_SIZE * size; at += CACHE_LINE)
        __builtin_prefetch((const void *)(ahead + at));
}

WS_INLINE bool ws_locate_generic(struct ws_warp *warp, const struct ws_memory_op *access, uint32_t size,
                                 struct ws_reach *reach)
{
    typedef uint64_t wide_words __attribute__((vector_size(WS_VECTOR_BYTES), may_alias));
    const uint64_t *addresses = ws_register(&warp->exec, access->address);
    uint64_t displacement = ws_displacement(&warp->exec, access);
    uint64_t first = addresses[ws_first_lane(warp->exec.lanes)] + displacement;
    if (!ws_find_common_region(warp, access, first, &reach->region))
        return false;
    uint64_t first_offset = first - reach->region.address;
    reach->base = reach->region.allocation ? first_offset >> 32 << 32 : 0;
    uint64_t shift = displacement - reach->region.address - reach->base;
    ws_words offsets[WS_VECTORS], strays[WS_VECTORS];
    WS_EACH_VECTOR(vector)
    {
        ws_words low = (ws_words)(((const wide_words *)addresses)[2 * vector] + shift);
        ws_words high = (ws_words)(((const wide_words *)addresses)[2 * vector + 1] + shift);
        offsets[vector] = ws_low_halves(low, high);
        strays[vector] = ws_high_halves(low, high);
    }
    ws_prefetch_ahead(reach->region.bytes + first_offset, size);
    return ws_settle_reach(reach, offsets, strays, first_offset, warp->exec.lanes, size);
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

/* Returns false if the access must be taken piecewise. */
WS_INLINE bool ws_locate(struct ws_warp *warp, const struct ws_memory_op *access,
                         enum ws_addressing addressing, uint32_t size, struct ws_reach *reach)
{
    if (addressing == WS_ADDRESS_SHARED)
        return ws_locate_shared(warp, access, size, reach);
    if (addressing == WS_ADDRESS_GENERIC)
        return ws_locate_generic(warp, access, size, reach);
    if (addressing == WS_ADDRESS_FRAME)
        ws_locate_in_frame(warp, access, size, reach);
    return addressing == WS_ADDRESS_FRAME;
}

/* Defines the handler `name`. `fast` and `general` are ws_performers; the first may count on `size`. */
#define WS_ACCESS_HANDLER(name, addressing, size, fast, general)                                           \
    WS_HANDLER(name)                                                                                       \
    {                                                                                                      \
        struct ws_warp *warp = ws_warp_of(exec);                                                           \
        const struct ws_memory_op *access = op->detail;                                                    \
        struct ws_reach reach;                                                                             \
        if (WS_UNLIKELY(!ws_locate(warp, access, addressing, size, &reach)))                               \
            return ws_access_piecewise(warp, op, general);                                                 \
        return WS_UNLIKELY(fast(warp, op, &reach, exec->writable)) ? ws_go_on_tracking(warp, op) : op + 1; \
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
