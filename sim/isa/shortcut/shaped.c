/* Shortcuts for words of shared memory whose addresses have a known shape. */
#include "sim/isa/shortcut/shape.h"
#include "sim/isa/shortcut/shortcut.h"

static enum ws_arrangement arrangement_of(const struct ws_shape *shape)
{
    uint32_t out_of_order = 0, out_of_row = 0, any_place = 0;
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++) {
        out_of_order |= shape->offsets[lane] ^ (lane * sizeof(uint32_t));
        out_of_row |= shape->places[lane] ^ (lane % WS_VECTOR_LANES);
        any_place |= shape->places[lane];
    }
    if (!out_of_row)
        return out_of_order ? WS_IN_ROWS : WS_CONSECUTIVE;
    if (any_place < WS_VECTOR_LANES)
        return any_place ? WS_COMPACT : WS_REPEATED;
    return WS_SCATTERED;
}

/* The last of the kernel's variables that starts at or before the address. */
static void expect_variable(struct ws_shape *shape, const struct ws_kernel *kernel, uint32_t address)
{
    uint32_t lowest = shape->lowest;
    for (uint32_t i = 0; i < kernel->shared.count && kernel->shared.items[i].address <= address; i++) {
        shape->store = i + 1;
        shape->lowest = lowest - kernel->shared.items[i].address;
    }
}

/* args are (shape, address), `mode` is what its first access adds, and `detail` the kernel. */
const struct ws_op *WS_FOR_WIDTH(ws_find_shape)(struct ws_exec *exec, const struct ws_op *op)
{
    struct ws_shape *shape = WS_ARG(struct ws_shape, 0);
    const uint32_t *addresses = WS_ARG(uint32_t, 1);
    uint32_t lowest = UINT32_MAX, highest = 0, offset_bits = 0;
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++) {
        lowest = WS_MIN(lowest, addresses[lane]);
        highest = WS_MAX(highest, addresses[lane]);
    }
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++) {
        offset_bits |= shape->offsets[lane] = addresses[lane] - lowest;
        shape->places[lane] = (addresses[lane] - addresses[lane - lane % WS_VECTOR_LANES]) / sizeof(uint32_t);
    }
    shape->store = 0;
    shape->lowest = lowest;
    expect_variable(shape, op->detail, lowest + op->mode);
    shape->arrangement = arrangement_of(shape);
    shape->span = offset_bits % sizeof(uint32_t) ? UINT32_MAX : (uint64_t)highest - lowest + sizeof(uint32_t);
    return op + 1;
}

/* Where the lanes of one host vector begin. */
WS_INLINE uint8_t *row_at(uint8_t *bytes, const struct ws_shape *shape, size_t vector)
{
    return bytes + shape->offsets[vector * WS_VECTOR_LANES];
}

WS_INLINE void load_arranged(ws_words *to, const struct ws_shape *shape, uint8_t *bytes)
{
    if (shape->arrangement == WS_IN_ROWS) {
        WS_EACH_VECTOR(vector)
        to[vector] = *(const ws_words *)row_at(bytes, shape, vector);
    } else if (shape->arrangement == WS_REPEATED) {
        WS_EACH_VECTOR(vector)
        to[vector] = (ws_words){0} + *(const uint32_t *)row_at(bytes, shape, vector);
    } else if (shape->arrangement == WS_COMPACT) {
        WS_EACH_VECTOR(vector)
        to[vector] = ws_permute(*(const ws_words *)row_at(bytes, shape, vector),
                                ((const ws_words *)shape->places)[vector]);
    } else {
        ws_gather_each((uint32_t *)to, bytes, shape->offsets);
    }
}

/* `bytes` is where the lowest lane is. */
WS_INLINE void move_shaped(struct ws_exec *exec, const struct ws_op *op, struct ws_sort sort,
                           const struct ws_shape *shape, uint8_t *bytes)
{
    if (shape->arrangement == WS_CONSECUTIVE)
        ws_move_dense(exec, op, sort, bytes, sort.action == WS_LOADS ? exec->writable : exec->lanes);
    else if (sort.action == WS_LOADS)
        load_arranged(WS_ARG(ws_words, WS_DATA_ARG), shape, bytes);
    else
        ws_scatter(bytes, shape->offsets, WS_ARG(uint32_t, WS_DATA_ARG));
}

WS_INLINE void tell_of_shape(const struct ws_warp *warp, const struct ws_op *op, const struct ws_shape *shape,
                             const struct ws_shared_store *store, uint32_t start)
{
    struct ws_region region = {.bytes = store->bytes, .variable = shape->store - 1};
    struct ws_access event = ws_access_event(warp, op, &region, warp->exec.lanes, shape->offsets);
    event.base = start;
    event.consecutive = shape->arrangement == WS_CONSECUTIVE;
    ws_tell_listener(warp, &event);
}

/* In a variable with gaps, a whole warp's load must miss them, and its store fills them. */
WS_INLINE bool pass_gaps(const struct ws_exec *exec, struct ws_sort sort, const struct ws_shape *shape,
                         struct ws_shadow *shadow, uint32_t start)
{
    if (exec->lanes != WS_ALL_LANES)
        return false;
    return shape->arrangement == WS_CONSECUTIVE ? ws_run_passes_gaps(shadow, sort, start)
                                                : ws_words_pass_gaps(shadow, sort, start, shape->offsets);
}

WS_INLINE bool try_shaped(struct ws_exec *exec, const struct ws_op *op, struct ws_sort sort, bool is_careful)
{
    const struct ws_warp *warp = ws_warp_of(exec);
    const struct ws_shape *shape = WS_ARG(struct ws_shape, WS_SHAPE_ARG);
    const struct ws_shared_store *store = &warp->block->shared[shape->store];
    uint32_t start = shape->lowest + ws_access_of(op)->offset;
    if (WS_UNLIKELY(start % sort.size || start + shape->span > store->size || ws_is_tracked(warp, sort)) ||
        (exec->lanes != WS_ALL_LANES && shape->arrangement != WS_CONSECUTIVE))
        return false;
    if (ws_shadow_has_gaps(store->shadow) &&
        !(is_careful && pass_gaps(exec, sort, shape, store->shadow, start)))
        return false;
    if (is_careful && ws_is_heard(warp, op, sort))
        tell_of_shape(warp, op, shape, store, start);
    move_shaped(exec, op, sort, shape, store->bytes + start);
    return true;
}

/* The careful handler deals with observers and with gaps. */
#define DEFINE_SHAPED(name, action, unshaped)                                                               \
    static const struct ws_sort name##_sort = {action, WS_ADDRESS_SHARED, sizeof(uint32_t)};                \
    __attribute__((noinline)) WS_HANDLER(name##_careful)                                                    \
    {                                                                                                       \
        if (ws_is_followed(ws_warp_of(exec)->block, name##_sort))                                           \
            return ws_access_of(op)->in_full(exec, op);                                                     \
        return try_shaped(exec, op, name##_sort, true) ? ws_go_on(exec, op + 1) : unshaped(exec, op);       \
    }                                                                                                       \
    const struct ws_op *WS_FOR_WIDTH(name)(struct ws_exec * exec, const struct ws_op *op)                   \
    {                                                                                                       \
        if (ws_is_observed(ws_warp_of(exec), op, name##_sort) || !try_shaped(exec, op, name##_sort, false)) \
            return name##_careful(exec, op);                                                                \
        return ws_go_on(exec, op + 1);                                                                      \
    }

DEFINE_SHAPED(ws_load_shaped, WS_LOADS, WS_FOR_WIDTH(ws_load_unshaped))
DEFINE_SHAPED(ws_store_shaped, WS_STORES, WS_FOR_WIDTH(ws_store_unshaped))
