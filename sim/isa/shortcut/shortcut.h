/* Quicker handlers for the commonest loads, stores and atomics. Each does nothing until it knows that the
 * case is its own, and else passes the access on, in the end to `in_full`.
 *
 * A chain of dependent loads is what an access costs most, so the operands stand in `args` too, and a whole
 * warp that nobody hears has handlers with no stack frame. */
#ifndef WS_SIM_ISA_SHORTCUT_SHORTCUT_H
#define WS_SIM_ISA_SHORTCUT_SHORTCUT_H

#include "sim/isa/locate.h"

/* Returns NULL if the access has none, and does not have an index either. Else it may set `op->args`. */
ws_handler *WS_FOR_WIDTH(ws_bind_shortcut)(const struct ptx_insn *insn, struct ws_op *op);

/* For a word in shared memory, at an address of known shape, and at any. */
ws_handler WS_FOR_WIDTH(ws_load_shaped), WS_FOR_WIDTH(ws_store_shaped);
ws_handler WS_FOR_WIDTH(ws_load_unshaped), WS_FOR_WIDTH(ws_store_unshaped);

ws_handler WS_FOR_WIDTH(ws_find_shape);

/* The `args` of a shortcut. */
enum { WS_DATA_ARG, WS_ADDRESS_ARG, WS_SHAPE_ARG };

enum ws_action { WS_LOADS, WS_STORES, WS_ADDS };

/* Known when a handler is compiled. */
struct ws_sort {
    enum ws_action action;
    enum ws_addressing addressing;
    uint32_t size;
};

WS_INLINE const struct ws_memory_op *ws_access_of(const struct ws_op *op)
{
    return op->detail;
}

/* Whether the stall watch or the tracker of undefined values must know of a write. */
WS_INLINE bool ws_is_tracked(const struct ws_warp *warp, struct ws_sort sort)
{
    bool may_be_awaited = sort.action == WS_ADDS || sort.addressing != WS_ADDRESS_SHARED;
    return sort.action != WS_LOADS &&
           (warp->is_stepping || (may_be_awaited && warp->block->grid->device->watch.is_on));
}

/* Whether a policy, a scout or several observers must know. */
WS_INLINE bool ws_is_followed(const struct ws_block *block, struct ws_sort sort)
{
    bool may_write_global = sort.action != WS_LOADS && sort.addressing != WS_ADDRESS_SHARED;
    return block->is_followed || (may_write_global && block->grid->scout);
}

/* Whether this access is of interest to observers, if the block has any. */
WS_INLINE bool ws_is_news(const struct ws_block *block, const struct ws_op *op, struct ws_sort sort)
{
    return sort.action != WS_LOADS || sort.addressing != WS_ADDRESS_SHARED ||
           !ws_goes_untold(block, ws_access_of(op));
}

WS_INLINE bool ws_is_observed(const struct ws_warp *warp, const struct ws_op *op, struct ws_sort sort)
{
    return warp->block->is_observed && ws_is_news(warp->block, op, sort);
}

/* For an access that is not followed: whether there is a listener to tell. */
WS_INLINE bool ws_is_heard(const struct ws_warp *warp, const struct ws_op *op, struct ws_sort sort)
{
    return warp->block->has_observers && ws_is_news(warp->block, op, sort);
}

WS_INLINE void ws_tell_listener(const struct ws_warp *warp, const struct ws_access *event)
{
    const struct ws_access_listener *listener = &warp->block->sole_listener;
    listener->on_access(listener->self, listener->block, event);
}

/* In memory that has gaps: whether a whole warp's load misses them. Its store fills them. */
WS_INLINE bool ws_run_passes_gaps(struct ws_shadow *shadow, struct ws_sort sort, uint64_t start)
{
    if (sort.action != WS_STORES)
        return ws_shadow_run_is_defined(shadow, start, (uint64_t)WS_WARP_SIZE * sort.size);
    ws_shadow_define_run(shadow, start, (uint64_t)WS_WARP_SIZE * sort.size);
    return true;
}

WS_INLINE bool ws_words_pass_gaps(struct ws_shadow *shadow, struct ws_sort sort, uint64_t base,
                                  const uint32_t *offsets)
{
    if (sort.action != WS_STORES)
        return ws_shadow_pieces_are_defined(shadow, base, offsets, ws_bit_mask(sort.size));
    ws_shadow_define_pieces(shadow, base, offsets, ws_bit_mask(sort.size));
    return true;
}

/* Extends each of 32 bytes to a word. */
WS_INLINE void ws_extend_bytes(void *to, const uint8_t *dense, bool is_signed, ws_lanes writable)
{
    uint32_t words[WS_WARP_SIZE], sign = (uint32_t)is_signed << 7;
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        words[lane] = (dense[lane] ^ sign) - sign;
    ws_write32(to, words, writable);
}

/* All 32 consecutive elements are in bounds. */
WS_INLINE void ws_move_dense(struct ws_exec *exec, const struct ws_op *op, struct ws_sort sort,
                             uint8_t *bytes, ws_lanes lanes)
{
    void *data = WS_ARG(void, WS_DATA_ARG);
    if (sort.action == WS_STORES)
        ws_store_dense(bytes, data, lanes, sort.addressing == WS_ADDRESS_SHARED);
    else if (sort.size == sizeof(uint32_t))
        ws_write32(data, (const uint32_t *)bytes, lanes);
    else if (sort.size == sizeof(uint64_t))
        ws_write64(data, (const uint64_t *)bytes, lanes);
    else
        ws_extend_bytes(data, bytes, op->mode, lanes);
}

#endif
