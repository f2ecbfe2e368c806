/* Loads. A narrow value is extended to 32 bits, by its sign if `mode` says so. */
#include "sim/isa/locate.h"
#include "sim/parallel/detour.h"
#include "sim/undefined/undefined.h"
#include "sim/weak/weak.h"

/* Where the element that starts at byte `at` of each lane's access lies, less the lane's offset. */
WS_INLINE const uint8_t *element_bytes(const struct ws_reach *reach, uint32_t at)
{
    return reach->region.bytes + ws_byte_index(&reach->region, reach->base, at);
}

WS_INLINE ws_words halves(bool are_high, ws_words first, ws_words second)
{
    return are_high ? ws_high_halves(first, second) : ws_low_halves(first, second);
}

WS_INLINE void fetch_words(uint32_t *restrict words, const struct ws_reach *reach, uint32_t at, uint32_t size)
{
    const struct ws_region *region = &reach->region;
    if (reach->dense && (size == sizeof(uint32_t) || region->space == PTX_LOCAL)) {
        ws_copy_vectors(words, reach->dense + ws_local_index(at, 0), WS_LOCAL_ROW);
    } else if (reach->dense && size == 2 * sizeof(uint32_t)) {
        const ws_words *pairs = (const ws_words *)reach->dense;
        WS_EACH_VECTOR(vector)
        ((ws_words *)words)[vector] = halves(at & 4, pairs[2 * vector], pairs[2 * vector + 1]);
    } else if (reach->dense && size == 4 * sizeof(uint32_t)) {
        const ws_words *quads = (const ws_words *)reach->dense;
        WS_EACH_VECTOR(vector)
        ((ws_words *)words)[vector] = halves(at & 8, halves(at & 4, quads[4 * vector], quads[4 * vector + 1]),
                                             halves(at & 4, quads[4 * vector + 2], quads[4 * vector + 3]));
    } else {
        bool is_padded = !region->allocation || region->allocation->kind != WS_MEMORY_REGISTERED;
        ws_gather(words, element_bytes(reach, at), reach->offsets, is_padded);
    }
}

WS_INLINE void load_word(void *to, const struct ws_reach *reach, uint32_t at, uint32_t size,
                         ws_lanes writable)
{
    if (reach->dense && size == sizeof(uint32_t)) {
        ws_write32(to, (const uint32_t *)reach->dense, writable);
        return;
    }
    uint32_t words[WS_WARP_SIZE];
    fetch_words(words, reach, at, size);
    ws_write32(to, words, writable);
}

WS_INLINE void load_wide(void *to, const struct ws_reach *reach, uint32_t at, uint32_t size,
                         ws_lanes writable)
{
    uint64_t values[WS_WARP_SIZE];
    if (reach->region.space == PTX_LOCAL) {
        uint32_t low[WS_WARP_SIZE], high[WS_WARP_SIZE];
        fetch_words(low, reach, at, size);
        fetch_words(high, reach, at + sizeof(uint32_t), size);
        WS_EACH_LANE (lane)
            values[lane] = (uint64_t)high[lane] << 32 | low[lane];
    } else if (reach->dense && size == sizeof(uint64_t)) {
        ws_copy_vectors(values, reach->dense, sizeof values);
    } else {
        const uint8_t *bytes = element_bytes(reach, at);
        WS_EACH_LANE (lane)
            values[lane] = *(const uint64_t *)(bytes + reach->offsets[lane]);
    }
    ws_write64(to, values, writable);
}

#define DEFINE_NARROW_LOAD(name, type)                                                                      \
    WS_INLINE void name(void *to, const struct ws_reach *reach, uint32_t at, uint32_t size, bool is_signed, \
                        ws_lanes writable)                                                                  \
    {                                                                                                       \
        uint32_t words[WS_WARP_SIZE], sign = (uint32_t)is_signed << (8 * sizeof(type) - 1);                 \
        const uint8_t *bytes = element_bytes(reach, at);                                                    \
        if (reach->dense && size == sizeof(type)) {                                                         \
            for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)                                            \
                words[lane] = (((const type *)reach->dense)[lane] ^ sign) - sign;                           \
        } else {                                                                                            \
            WS_EACH_LANE (lane)                                                                             \
                words[lane] = (*(const type *)(bytes + reach->offsets[lane]) ^ sign) - sign;                \
        }                                                                                                   \
        ws_write32(to, words, writable);                                                                    \
    }

DEFINE_NARROW_LOAD(load_byte, uint8_t)
DEFINE_NARROW_LOAD(load_half, uint16_t)

WS_INLINE bool load(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                    ws_lanes writable, uint32_t element_size, uint32_t elements)
{
    const struct ws_memory_op *access = op->detail;
    uint32_t size = element_size * elements;
    if (warp->block->is_observed) {
        ws_announce_access(warp, op, reach);
        if (WS_UNLIKELY(warp->block->grid->is_weak) && ws_weak_load(warp, op, reach))
            return warp->frame->taints.list.count;
        if (ws_is_scouted(warp, reach))
            reach = ws_scout_load(warp, op, reach);
    }
    if (WS_UNLIKELY(access->polls))
        ws_note_poll(warp, op, reach);
    for (uint32_t element = 0, at = 0; element < elements; element++, at += element_size) {
        void *to = ws_register(&warp->exec, access->dst[element]);
        if (element_size == sizeof(uint32_t))
            load_word(to, reach, at, size, writable);
        else if (element_size == sizeof(uint64_t))
            load_wide(to, reach, at, size, writable);
        else if (element_size == sizeof(uint16_t))
            load_half(to, reach, at, size, op->mode, writable);
        else
            load_byte(to, reach, at, size, op->mode, writable);
    }
    return ws_shadow_has_gaps(reach->region.shadow) && ws_track_load(warp, op, reach);
}

static bool load_any(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                     ws_lanes writable)
{
    const struct ws_memory_op *access = op->detail;
    return load(warp, op, reach, writable, access->form.element_size, access->elements);
}

#define DEFINE_SCALAR_LOADS(bytes)                                                                          \
    WS_INLINE bool load_##bytes(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach, \
                                ws_lanes writable)                                                          \
    {                                                                                                       \
        return load(warp, op, reach, writable, bytes, 1);                                                   \
    }                                                                                                       \
    WS_ACCESS_HANDLERS(loads_of_##bytes, bytes, load_##bytes, load_any)

DEFINE_SCALAR_LOADS(1)
DEFINE_SCALAR_LOADS(4)
DEFINE_SCALAR_LOADS(8)
WS_ACCESS_HANDLERS(any_loads, access->form.size, load_any, load_any)

WS_BIND(load)
{
    static ws_handler *const *const scalars[] = {
        [1] = loads_of_1, [2] = any_loads, [4] = loads_of_4, [8] = loads_of_8};
    const struct ws_memory_op *access = op->detail;
    op->mode = ptx_type_is_signed(insn->type);
    return (access->elements == 1 ? scalars[access->form.size] : any_loads)[ws_addressing_of(access)];
}
