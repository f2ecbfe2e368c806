/* Stores. Of lanes that store to one address the lowest wins, as measured on a GPU for words and bytes. */
#include "sim/isa/locate.h"
#include "sim/parallel/detour.h"
#include "sim/undefined/undefined.h"
#include "sim/weak/weak.h"

#define SCATTER(type, bytes, value)                                                     \
    for (ws_lanes rest = reach->lanes, lane; rest && (lane = ws_last_lane(rest), true); \
         rest ^= ws_lane_bit(lane))                                                     \
    *(type *)((bytes) + reach->offsets[lane]) = (value)

WS_INLINE void store_words(const struct ws_reach *reach, const uint32_t *words, uint32_t at, uint32_t size)
{
    uint8_t *bytes = reach->region.bytes + ws_byte_index(&reach->region, reach->base, at);
    if (reach->dense && (size == sizeof(uint32_t) || reach->region.space == PTX_LOCAL))
        ws_store_dense(reach->dense + ws_local_index(at, 0), words, reach->lanes, !reach->region.allocation);
    else if (reach->lanes == WS_ALL_LANES)
        ws_scatter(bytes, reach->offsets, words);
    else
        SCATTER(uint32_t, bytes, words[lane]);
}

WS_INLINE void store_wide(const struct ws_reach *reach, const uint64_t *values, uint32_t at, uint32_t size)
{
    if (reach->region.space == PTX_LOCAL) {
        uint32_t low[WS_WARP_SIZE], high[WS_WARP_SIZE];
        WS_EACH_LANE (lane) {
            low[lane] = values[lane];
            high[lane] = values[lane] >> 32;
        }
        store_words(reach, low, at, size);
        store_words(reach, high, at + sizeof(uint32_t), size);
    } else if (reach->dense && size == sizeof(uint64_t) && reach->lanes == WS_ALL_LANES) {
        ws_copy_vectors(reach->dense, values, WS_WARP_SIZE * sizeof *values);
    } else {
        uint8_t *bytes = reach->region.bytes + reach->base + at;
        SCATTER(uint64_t, bytes, values[lane]);
    }
}

WS_INLINE void store_narrow(const struct ws_reach *reach, const uint32_t *words, uint32_t at,
                            uint32_t element_size)
{
    uint8_t *bytes = reach->region.bytes + ws_byte_index(&reach->region, reach->base, at);
    if (element_size == sizeof(uint16_t))
        SCATTER(uint16_t, bytes, words[lane]);
    else
        SCATTER(uint8_t, bytes, words[lane]);
}

/* Each stores all 32 lanes side by side, from so many registers. */
#define DEFINE_INTERLEAVING(name, type, count)                                              \
    static void name(uint8_t *restrict dense, const uint32_t *const *registers)             \
    {                                                                                       \
        const uint32_t *words[count];                                                       \
        memcpy((void *)words, (const void *)registers, sizeof words);                       \
        WS_INDEPENDENT for (size_t lane = 0; lane < WS_WARP_SIZE; lane++)                   \
        {                                                                                   \
            _Pragma("GCC unroll 4") for (size_t element = 0; element < (count); element++)( \
                (type *)dense)[lane * (count) + element] = words[element][lane];            \
        }                                                                                   \
    }

DEFINE_INTERLEAVING(store_bytes, uint8_t, 1)
DEFINE_INTERLEAVING(store_halves, uint16_t, 1)
DEFINE_INTERLEAVING(store_pairs, uint32_t, 2)
DEFINE_INTERLEAVING(store_quads, uint32_t, 4)

typedef void interleaver(uint8_t *to, const uint32_t *const *registers);

/* Returns false if the access is none of those. */
static bool store_interleaved(const struct ws_exec *exec, const struct ws_memory_op *access,
                              const struct ws_reach *reach)
{
    enum { MOST_ELEMENTS = 4 };
    static interleaver *const by_form[sizeof(uint32_t) + 1][MOST_ELEMENTS + 1] = {
        [1] = {[1] = store_bytes}, [2] = {[1] = store_halves}, [4] = {[2] = store_pairs, [4] = store_quads}};
    if (!reach->dense || reach->lanes != WS_ALL_LANES || reach->region.space == PTX_LOCAL ||
        access->form.element_size > sizeof(uint32_t) || access->elements > MOST_ELEMENTS)
        return false;
    interleaver *interleave = by_form[access->form.element_size][access->elements];
    if (!interleave)
        return false;
    const uint32_t *registers[MOST_ELEMENTS] = {0};
    for (uint32_t element = 0; element < access->elements; element++)
        registers[element] = ws_register(exec, access->src[element]);
    interleave(reach->dense, registers);
    return true;
}

WS_INLINE bool store(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                     uint32_t element_size, uint32_t elements)
{
    const struct ws_memory_op *access = op->detail;
    uint32_t size = element_size * elements;
    if (warp->block->is_observed) {
        if (ws_is_scouted(warp, reach))
            return ws_scout_store(warp, op, reach);
        ws_announce_access(warp, op, reach);
        if (WS_UNLIKELY(warp->block->grid->is_weak) && ws_weak_store(warp, op, reach))
            return false;
    }
    bool is_watched = reach->region.allocation && warp->block->grid->device->watch.is_on;
    if (WS_UNLIKELY(access->form.scope != WS_SCOPE_NONE || is_watched))
        ws_note_store(warp, op, reach);
    bool is_one_word = element_size == sizeof(uint32_t) && elements == 1;
    bool is_stored = !is_one_word && store_interleaved(&warp->exec, access, reach);
    for (uint32_t element = 0, at = 0; element < elements && !is_stored; element++, at += element_size) {
        const void *from = ws_register(&warp->exec, access->src[element]);
        if (element_size == sizeof(uint32_t))
            store_words(reach, from, at, size);
        else if (element_size == sizeof(uint64_t))
            store_wide(reach, from, at, size);
        else
            store_narrow(reach, from, at, element_size);
    }
    if (warp->is_stepping || ws_shadow_has_gaps(reach->region.shadow))
        ws_track_store(warp, op, reach);
    return false;
}

static bool store_any(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                      ws_lanes writable __attribute__((unused)))
{
    const struct ws_memory_op *access = op->detail;
    return store(warp, op, reach, access->form.element_size, access->elements);
}

WS_INLINE bool store_word(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                          ws_lanes writable __attribute__((unused)))
{
    return store(warp, op, reach, sizeof(uint32_t), 1);
}

WS_ACCESS_HANDLERS(word_stores, sizeof(uint32_t), store_word, store_any)
WS_ACCESS_HANDLERS(any_stores, access->form.size, store_any, store_any)

WS_BIND(store)
{
    const struct ws_memory_op *access = op->detail;
    bool is_word = access->elements == 1 && access->form.size == sizeof(uint32_t);
    return (is_word ? word_stores : any_stores)[ws_addressing_of(access)];
}
