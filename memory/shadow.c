#include "memory/shadow.h"

#include <string.h>

#include "base/alloc.h"

enum { WORD_BITS = 64 };

/* One word more than the bytes need, since a widened load may look past the end. */
static size_t bitmap_words(uint64_t size)
{
    return size / WORD_BITS + 2;
}

/* The bytes after the end count as defined, so that an access which overhangs leaves the count alone. */
static void define_overhang(struct ws_shadow *shadow)
{
    shadow->defined[shadow->size / WORD_BITS] = ~ws_bit_mask(shadow->size % WORD_BITS);
}

struct ws_shadow *ws_shadow_create(uint64_t size)
{
    struct ws_shadow *shadow = WS_NEW(struct ws_shadow);
    shadow->size = shadow->undefined_bytes = size;
    shadow->defined = ws_calloc(bitmap_words(size), sizeof *shadow->defined);
    define_overhang(shadow);
    return shadow;
}

void ws_shadow_reset(struct ws_shadow *shadow)
{
    shadow->undefined_bytes = shadow->size;
    memset(shadow->defined, 0, bitmap_words(shadow->size) * sizeof *shadow->defined);
    define_overhang(shadow);
    if (shadow->has_states)
        memset(shadow->states, 0, shadow->size * sizeof *shadow->states);
    shadow->has_states = false;
}

void ws_shadow_destroy(struct ws_shadow *shadow)
{
    if (!shadow)
        return;
    free(shadow->defined);
    free(shadow->states);
    free(shadow);
}

/* How many bytes from `offset` on share its word of the bitmap, up to `end`. */
static unsigned run_in_word(uint64_t offset, uint64_t end)
{
    return WS_MIN(end - offset, WORD_BITS - offset % WORD_BITS);
}

uint64_t ws_shadow_find_gap(const struct ws_shadow *shadow, uint64_t offset, uint64_t size)
{
    uint64_t end = offset + size;
    while (ws_shadow_has_gaps(shadow) && offset < end) {
        unsigned run = run_in_word(offset, end);
        uint64_t gaps = ~shadow->defined[offset / WORD_BITS] >> offset % WORD_BITS & ws_bit_mask(run);
        if (gaps)
            return offset + __builtin_ctzll(gaps);
        offset += run;
    }
    return end;
}

void ws_shadow_define(struct ws_shadow *shadow, uint64_t offset, uint64_t size)
{
    uint64_t end = offset + size;
    while (ws_shadow_has_gaps(shadow) && offset < end) {
        unsigned run = run_in_word(offset, end);
        ws_shadow_define_piece(shadow, offset, ws_bit_mask(run));
        offset += run;
    }
}

/* Neighbours in one word are defined together: each update of it would wait for the one before. */
void ws_shadow_define_pieces(struct ws_shadow *shadow, uint64_t base, const uint32_t *offsets, uint64_t bytes)
{
    uint64_t word = (base + offsets[0]) / WORD_BITS, gathered = 0;
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++) {
        uint64_t offset = base + offsets[lane];
        if (offset / WORD_BITS != word) {
            ws_shadow_define_piece(shadow, word * WORD_BITS, gathered);
            word = offset / WORD_BITS;
            gathered = 0;
        }
        gathered |= bytes << offset % WORD_BITS;
    }
    ws_shadow_define_piece(shadow, word * WORD_BITS, gathered);
}

uint32_t ws_shadow_get(const struct ws_shadow *shadow, uint64_t offset)
{
    if (!shadow || offset >= shadow->size || ws_shadow_piece_is_defined(shadow, offset, 1))
        return WS_DEFINED;
    return shadow->has_states && shadow->states[offset] ? shadow->states[offset] : WS_NEVER_WRITTEN;
}

void ws_shadow_set(struct ws_shadow *shadow, uint64_t offset, uint32_t state)
{
    if (offset >= shadow->size)
        return;
    ws_shadow_define_piece(shadow, offset, 1);
    if ((uint8_t)state == 0)
        return;
    shadow->defined[offset / WORD_BITS] &= ~(UINT64_C(1) << offset % WORD_BITS);
    shadow->undefined_bytes++;
    if (state == WS_NEVER_WRITTEN && ws_shadow_get(shadow, offset) == WS_NEVER_WRITTEN)
        return;
    if (!shadow->states)
        shadow->states = ws_calloc(shadow->size, sizeof *shadow->states);
    shadow->has_states = true;
    shadow->states[offset] = state;
}

/* Copies the part of the bitmap that lies in one word of the destination. Returns its length. */
static unsigned copy_run(struct ws_shadow *to, uint64_t to_offset, const struct ws_shadow *from,
                         uint64_t from_offset, uint64_t size)
{
    unsigned run =
        WS_MIN(run_in_word(to_offset, to_offset + size), run_in_word(from_offset, from_offset + size));
    uint64_t defined = from->defined[from_offset / WORD_BITS] >> from_offset % WORD_BITS & ws_bit_mask(run);
    ws_shadow_define_piece(to, to_offset, ws_bit_mask(run));
    to->defined[to_offset / WORD_BITS] ^= (ws_bit_mask(run) ^ defined) << to_offset % WORD_BITS;
    to->undefined_bytes += run - __builtin_popcountll(defined);
    return run;
}

void ws_shadow_copy(struct ws_shadow *to, uint64_t to_offset, const struct ws_shadow *from,
                    uint64_t from_offset, uint64_t size)
{
    bool runs_backwards = to == from && to_offset > from_offset && to_offset < from_offset + size;
    if (ws_shadow_find_gap(from, from_offset, size) == from_offset + size) {
        ws_shadow_define(to, to_offset, size);
    } else if (!from->has_states && !to->has_states && !runs_backwards) {
        for (uint64_t done = 0; done < size;)
            done += copy_run(to, to_offset + done, from, from_offset + done, size - done);
    } else {
        for (uint64_t i = 0; i < size; i++) {
            uint64_t at = runs_backwards ? size - 1 - i : i;
            ws_shadow_set(to, to_offset + at, ws_shadow_get(from, from_offset + at));
        }
    }
}

struct ws_shadow *ws_shadow_excerpt(const struct ws_shadow *shadow, uint64_t offset, uint64_t size)
{
    if (ws_shadow_find_gap(shadow, offset, size) == offset + size)
        return NULL;
    struct ws_shadow *excerpt = ws_shadow_create(size);
    ws_shadow_copy(excerpt, 0, shadow, offset, size);
    return excerpt;
}
