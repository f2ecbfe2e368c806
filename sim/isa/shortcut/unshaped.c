/* Shortcuts for accesses whose shape is found each time that they run. */
#include "sim/isa/shortcut/shortcut.h"
#include "sim/parallel/scout.h"

/* Gives `in_full` the 64-bit addresses that an index stands for. */
__attribute__((noinline)) WS_HANDLER(widen_index)
{
    const struct ws_memory_op *access = ws_access_of(op);
    const uint32_t *indices = ws_register(exec, access->index);
    uint64_t *addresses = ws_register(exec, access->address);
    uint64_t sign = (uint64_t)access->is_index_signed << 31, scale = ws_first_lane(access->form.size);
    WS_INDEPENDENT WS_EACH_LANE (lane) addresses[lane] = ((indices[lane] ^ sign) - sign) << scale;
    return access->in_full(exec, op);
}

WS_INLINE const struct ws_op *run_in_full(struct ws_exec *exec, const struct ws_op *op, struct ws_sort sort)
{
    return sort.addressing == WS_ADDRESS_INDEXED ? widen_index(exec, op)
                                                 : ws_access_of(op)->in_full(exec, op);
}

WS_INLINE bool needs_full_handler(const struct ws_warp *warp, struct ws_sort sort)
{
    return ws_is_followed(warp->block, sort) || ws_is_tracked(warp, sort);
}

WS_INLINE struct ws_addresses addresses_of(const struct ws_exec *exec, const struct ws_op *op,
                                           struct ws_sort sort, ws_lanes lanes)
{
    return (struct ws_addresses){WS_ARG(void, WS_ADDRESS_ARG), sort.addressing, lanes, sort.size};
}

/* Whether no scout must take its detour. */
WS_INLINE bool is_in_place(const struct ws_warp *warp, struct ws_sort sort, const struct ws_region *region)
{
    if (sort.action != WS_LOADS || !region->allocation)
        return true;
    const struct ws_scout *scout = warp->block->grid->scout;
    return WS_LIKELY(!scout) || ws_scout_reads_in_place(scout, region->allocation);
}

WS_INLINE void tell_of_run(const struct ws_warp *warp, const struct ws_op *op, struct ws_sort sort,
                           const struct ws_region *region, ws_lanes lanes, uint64_t start)
{
    struct ws_access event = ws_access_event(warp, op, region, lanes, ws_offsets_for(sort.size));
    event.base = start;
    event.consecutive = true;
    ws_tell_listener(warp, &event);
}

/* The same where idle lanes would be out of bounds. `offset` is that of the first lane that is not idle. */
WS_INLINE void tell_of_short_run(const struct ws_warp *warp, const struct ws_op *op, struct ws_sort sort,
                                 const struct ws_region *region, uint64_t offset)
{
    ws_lanes lanes = warp->exec.lanes;
    ws_words offsets[WS_VECTORS];
    WS_EACH_VECTOR(vector)
    offsets[vector] =
        ws_fill_idle_lanes((ws_lane_numbers(vector) - ws_first_lane(lanes)) * sort.size, vector, lanes, 0);
    struct ws_access event = ws_access_event(warp, op, region, lanes, (const uint32_t *)offsets);
    event.base = offset;
    event.consecutive = true;
    ws_tell_listener(warp, &event);
}

/* A scout's store of a whole warp's consecutive words. */
WS_INLINE bool try_to_put_off(const struct ws_warp *warp, const struct ws_op *op,
                              const struct ws_region *region, uint64_t start)
{
    const size_t length = WS_WARP_SIZE * sizeof(uint32_t);
    struct ws_scout *scout = warp->block->grid->scout;
    if (!scout || !region->allocation || !ws_scout_only_writes(scout, region->allocation) ||
        ws_scout_is_full(scout))
        return false;
    struct ws_access event =
        ws_access_event(warp, op, region, WS_ALL_LANES, ws_offsets_for(sizeof(uint32_t)));
    event.base = start;
    event.consecutive = true;
    ws_copy_vectors(ws_diary_add_access(scout->diary, WS_ENTRY_STORE, &event, length),
                    ws_register(&warp->exec, op->args[WS_DATA_ARG]), length);
    return true;
}

/* A whole warp's consecutive lanes, in shared memory or in the allocation that the instruction used last. */
WS_INLINE bool try_whole_run(struct ws_exec *exec, const struct ws_op *op, struct ws_sort sort,
                             bool is_observed)
{
    struct ws_warp *warp = ws_warp_of(exec);
    const uint64_t length = (uint64_t)WS_WARP_SIZE * sort.size;
    struct ws_region region;
    uint64_t start;
    if (!ws_find_first(warp, op, addresses_of(exec, op, sort, WS_ALL_LANES), WS_ONLY_RECENT, &region,
                       &start) ||
        start % sort.size || start + length > region.size || ws_is_tracked(warp, sort))
        return false;
    if (is_observed && ws_is_followed(warp->block, sort))
        return sort.action == WS_STORES && try_to_put_off(warp, op, &region, start);
    if (is_observed && !is_in_place(warp, sort, &region))
        return false;
    if (ws_shadow_has_gaps(region.shadow) && !(is_observed && ws_run_passes_gaps(region.shadow, sort, start)))
        return false;
    if (region.allocation)
        ws_prefetch_run(warp, op, region.bytes + start, length);
    if (is_observed && warp->block->has_observers)
        tell_of_run(warp, op, sort, &region, WS_ALL_LANES, start);
    ws_move_dense(exec, op, sort, region.bytes + start, WS_ALL_LANES);
    return true;
}

/* `bytes` is where the first of the lanes is. */
WS_INLINE void move_each_lane(struct ws_exec *exec, const struct ws_op *op, struct ws_sort sort,
                              uint8_t *bytes)
{
    void *data = WS_ARG(void, WS_DATA_ARG);
    unsigned first = ws_first_lane(exec->lanes);
    WS_EACH_LANE_IN (lane, exec->lanes) {
        uint8_t *element = bytes + (size_t)(lane - first) * sort.size;
        if (sort.action == WS_STORES)
            *(uint32_t *)element = ((const uint32_t *)data)[lane];
        else if (sort.size == sizeof(uint8_t))
            ((uint32_t *)data)[lane] = op->mode ? (uint32_t)(int8_t)*element : *element;
        else
            memcpy((uint8_t *)data + (size_t)lane * sort.size, element, sort.size);
    }
}

/* Any consecutive lanes that read no undefined byte, and leave none between those that they write. */
WS_INLINE bool try_run(struct ws_exec *exec, const struct ws_op *op, struct ws_sort sort)
{
    struct ws_warp *warp = ws_warp_of(exec);
    ws_lanes lanes = exec->lanes;
    unsigned first = ws_first_lane(lanes), count = ws_last_lane(lanes) + 1 - first;
    uint64_t offset, length = (uint64_t)count * sort.size;
    struct ws_region region;
    if (needs_full_handler(warp, sort) ||
        !ws_find_first(warp, op, addresses_of(exec, op, sort, lanes), WS_ANYWHERE, &region, &offset) ||
        offset % sort.size || offset + length > region.size || !is_in_place(warp, sort, &region))
        return false;
    bool has_gaps = ws_shadow_has_gaps(region.shadow);
    if (has_gaps &&
        (sort.action == WS_STORES ? ws_lane_count(lanes) != count
                                  : ws_shadow_find_gap(region.shadow, offset, length) != offset + length))
        return false;
    int64_t start = ws_dense_start(&region, offset, lanes, sort.size);
    if (region.allocation)
        ws_prefetch_run(warp, op, region.bytes + offset, (uint64_t)WS_WARP_SIZE * sort.size);
    if (ws_is_heard(warp, op, sort) && start >= 0)
        tell_of_run(warp, op, sort, &region, lanes, start);
    else if (ws_is_heard(warp, op, sort))
        tell_of_short_run(warp, op, sort, &region, offset);
    if (start >= 0 && count > 1)
        ws_move_dense(exec, op, sort, region.bytes + start, sort.action == WS_LOADS ? exec->writable : lanes);
    else
        move_each_lane(exec, op, sort, region.bytes + offset);
    if (has_gaps && sort.action == WS_STORES)
        ws_shadow_define(region.shadow, offset, length);
    return true;
}

WS_INLINE void move_scattered(struct ws_exec *exec, const struct ws_op *op, struct ws_sort sort,
                              uint8_t *bytes, const uint32_t *offsets)
{
    uint32_t *words = WS_ARG(uint32_t, WS_DATA_ARG);
    if (sort.action == WS_LOADS) {
        ws_gather(words, bytes, offsets, true);
    } else if (sort.action == WS_STORES) {
        ws_scatter(bytes, offsets, words);
    } else if (op->args[WS_DATA_ARG] % WS_BANK_COUNT == WS_BANK_CONSTANT) {
        uint32_t addend = words[0];
        ws_warp_of(exec)->block->grid->device->signals += addend != 0;
        ws_add_scattered(bytes, offsets, &addend, 0);
    } else {
        ws_warp_of(exec)->block->grid->device->signals += WS_LANES_WHERE(32, words[lane] != 0) != 0;
        ws_add_scattered(bytes, offsets, words, 1);
    }
}

/* A word for each of the 32 lanes, anywhere in one region. */
WS_INLINE bool try_scattered(struct ws_exec *exec, const struct ws_op *op, struct ws_sort sort)
{
    struct ws_warp *warp = ws_warp_of(exec);
    struct ws_addresses addresses = addresses_of(exec, op, sort, WS_ALL_LANES);
    struct ws_region region;
    uint64_t first_offset;
    if (sort.size != sizeof(uint32_t) || exec->lanes != WS_ALL_LANES || needs_full_handler(warp, sort) ||
        !ws_find_first(warp, op, addresses, WS_ONLY_RECENT, &region, &first_offset) ||
        !is_in_place(warp, sort, &region) ||
        (sort.action == WS_ADDS && region.allocation && ws_has_other_writers(region.allocation)))
        return false;
    _Alignas(WS_VECTOR_BYTES) uint32_t offsets[WS_WARP_SIZE];
    if (!ws_find_offsets(offsets, addresses, first_offset, region.size) ||
        (ws_shadow_has_gaps(region.shadow) && !ws_words_pass_gaps(region.shadow, sort, 0, offsets)))
        return false;
    if (region.allocation)
        ws_prefetch_ahead(warp, op, &region, first_offset, addresses);
    if (ws_is_heard(warp, op, sort)) {
        struct ws_access event = ws_access_event(warp, op, &region, WS_ALL_LANES, offsets);
        ws_tell_listener(warp, &event);
    }
    move_scattered(exec, op, sort, region.bytes, offsets);
    return true;
}

/* Separate handlers keep the stack frames of the dearer cases out of the cheapest. */
#define DEFINE_ATTEMPT(name, attempt, otherwise)                          \
    __attribute__((noinline)) WS_HANDLER(name)                            \
    {                                                                     \
        return WS_LIKELY(attempt) ? ws_go_on(exec, op + 1) : (otherwise); \
    }

#define DEFINE_SHORTCUT(name, action, addressing, size)                                                     \
    static const struct ws_sort name##_sort = {action, addressing, size};                                   \
    DEFINE_ATTEMPT(name##_scattered, try_scattered(exec, op, name##_sort),                                  \
                   run_in_full(exec, op, name##_sort))                                                      \
    DEFINE_ATTEMPT(name##_run, try_run(exec, op, name##_sort), run_in_full(exec, op, name##_sort))          \
    DEFINE_ATTEMPT(name##_observed, try_whole_run(exec, op, name##_sort, true), name##_run(exec, op))       \
    __attribute__((noinline)) WS_HANDLER(name##_partial)                                                    \
    {                                                                                                       \
        bool is_run = ws_is_consecutive(addresses_of(exec, op, name##_sort, exec->lanes));                  \
        return is_run ? name##_run(exec, op) : run_in_full(exec, op, name##_sort);                          \
    }                                                                                                       \
    WS_HANDLER(name)                                                                                        \
    {                                                                                                       \
        if (exec->lanes != WS_ALL_LANES)                                                                    \
            return name##_partial(exec, op);                                                                \
        if (!ws_is_consecutive(addresses_of(exec, op, name##_sort, WS_ALL_LANES)))                          \
            return name##_scattered(exec, op);                                                              \
        if (ws_is_observed(ws_warp_of(exec), op, name##_sort))                                              \
            return name##_observed(exec, op);                                                               \
        return try_whole_run(exec, op, name##_sort, false) ? ws_go_on(exec, op + 1) : name##_run(exec, op); \
    }

/* The lanes of an atomic are seldom consecutive, and observers must be told if they are. */
#define DEFINE_ADDITION(name, addressing)                                                   \
    static const struct ws_sort name##_sort = {WS_ADDS, addressing, sizeof(uint32_t)};      \
    DEFINE_ATTEMPT(name,                                                                    \
                   !ws_is_consecutive(addresses_of(exec, op, name##_sort, WS_ALL_LANES)) && \
                       try_scattered(exec, op, name##_sort),                                \
                   run_in_full(exec, op, name##_sort))

DEFINE_SHORTCUT(load_shared_words, WS_LOADS, WS_ADDRESS_SHARED, 4)
DEFINE_SHORTCUT(load_shared_wide, WS_LOADS, WS_ADDRESS_SHARED, 8)
DEFINE_SHORTCUT(load_bytes, WS_LOADS, WS_ADDRESS_GENERIC, 1)
DEFINE_SHORTCUT(load_words, WS_LOADS, WS_ADDRESS_GENERIC, 4)
DEFINE_SHORTCUT(load_wide, WS_LOADS, WS_ADDRESS_GENERIC, 8)
DEFINE_SHORTCUT(load_indexed_bytes, WS_LOADS, WS_ADDRESS_INDEXED, 1)
DEFINE_SHORTCUT(load_indexed_words, WS_LOADS, WS_ADDRESS_INDEXED, 4)
DEFINE_SHORTCUT(store_shared_words, WS_STORES, WS_ADDRESS_SHARED, 4)
DEFINE_SHORTCUT(store_words, WS_STORES, WS_ADDRESS_GENERIC, 4)
DEFINE_SHORTCUT(store_indexed_words, WS_STORES, WS_ADDRESS_INDEXED, 4)
DEFINE_ADDITION(add_shared_words, WS_ADDRESS_SHARED)
DEFINE_ADDITION(add_words, WS_ADDRESS_GENERIC)

const struct ws_op *WS_FOR_WIDTH(ws_load_unshaped)(struct ws_exec *exec, const struct ws_op *op)
{
    return load_shared_words(exec, op);
}

const struct ws_op *WS_FOR_WIDTH(ws_store_unshaped)(struct ws_exec *exec, const struct ws_op *op)
{
    return store_shared_words(exec, op);
}

static bool has_no_more_to_do(const struct ptx_insn *insn, const struct ws_memory_op *access)
{
    if (access->elements != 1 || access->polls || access->form.is_chosen)
        return false;
    if (access->form.kind != WS_ATOMIC)
        return access->form.scope == WS_SCOPE_NONE;
    return ptx_has(insn, PTX_MOD_ADD) && (insn->type == PTX_U32 || insn->type == PTX_S32);
}

static ws_handler *find_shortcut(const struct ptx_insn *insn, const struct ws_memory_op *access)
{
    static ws_handler *const by_size[][WS_ADDRESSINGS][sizeof(uint64_t) + 1] = {
        [WS_READ] = {[WS_ADDRESS_SHARED] = {[4] = load_shared_words, [8] = load_shared_wide},
                     [WS_ADDRESS_GENERIC] = {[1] = load_bytes, [4] = load_words, [8] = load_wide},
                     [WS_ADDRESS_INDEXED] = {[1] = load_indexed_bytes, [4] = load_indexed_words}},
        [WS_WRITE] = {[WS_ADDRESS_SHARED] = {[4] = store_shared_words},
                      [WS_ADDRESS_GENERIC] = {[4] = store_words},
                      [WS_ADDRESS_INDEXED] = {[4] = store_indexed_words}},
        [WS_ATOMIC] =
            {[WS_ADDRESS_SHARED] = {[4] = add_shared_words}, [WS_ADDRESS_GENERIC] = {[4] = add_words}},
    };
    if (!has_no_more_to_do(insn, access))
        return NULL;
    if (access->shape)
        return access->form.kind == WS_READ ? WS_FOR_WIDTH(ws_load_shaped) : WS_FOR_WIDTH(ws_store_shaped);
    return by_size[access->form.kind][access->is_indexed ? WS_ADDRESS_INDEXED : ws_addressing_of(access)]
                  [access->form.size];
}

ws_handler *WS_FOR_WIDTH(ws_bind_shortcut)(const struct ptx_insn *insn, struct ws_op *op)
{
    const struct ws_memory_op *access = op->detail;
    ws_handler *shortcut = find_shortcut(insn, access);
    op->args[WS_DATA_ARG] = access->form.kind == WS_READ ? access->dst[0] : access->src[0];
    op->args[WS_ADDRESS_ARG] = access->is_indexed ? access->index : access->address;
    op->args[WS_SHAPE_ARG] = access->shape;
    return shortcut || !access->is_indexed ? shortcut : widen_index;
}
