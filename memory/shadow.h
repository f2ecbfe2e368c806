/* Which bits of a piece of memory are defined.
 *
 * A bitmap says which bytes are wholly defined. Any other byte has a state: its undefined bits in the low
 * eight, and above them a tag that is the caller's own. A byte that was never written has no tag. States
 * take room only once a tagged byte is stored. */
#ifndef WS_MEMORY_SHADOW_H
#define WS_MEMORY_SHADOW_H

#include <string.h>

#include "base/util.h"

enum { WS_DEFINED = 0, WS_NEVER_WRITTEN = 0xff, WS_SHADOW_TAG_SHIFT = 8 };

struct ws_shadow {
    uint64_t size;
    uint64_t undefined_bytes;
    uint64_t *defined;
    uint32_t *states; /* NULL until needed. 0 stands for WS_NEVER_WRITTEN. */
    bool has_states;
};

/* Every byte starts as never written. */
struct ws_shadow *ws_shadow_create(uint64_t size);
void ws_shadow_reset(struct ws_shadow *shadow);
/* NULL is ignored. */
void ws_shadow_destroy(struct ws_shadow *shadow);

/* Memory with no shadow is always defined. */
static inline bool ws_shadow_has_gaps(const struct ws_shadow *shadow)
{
    return shadow && shadow->undefined_bytes;
}

/* The offset of the first byte of the range that is not wholly defined, or else of the range's end. */
uint64_t ws_shadow_find_gap(const struct ws_shadow *shadow, uint64_t offset, uint64_t size);
void ws_shadow_define(struct ws_shadow *shadow, uint64_t offset, uint64_t size);

/* The same for an aligned piece of at most 32 bytes. `bytes` has a bit for each of them that counts. */
static inline bool ws_shadow_piece_is_defined(const struct ws_shadow *shadow, uint64_t offset, uint64_t bytes)
{
    return (~shadow->defined[offset / 64] >> offset % 64 & bytes) == 0;
}

static inline void ws_shadow_define_piece(struct ws_shadow *shadow, uint64_t offset, uint64_t bytes)
{
    uint64_t fresh = bytes << offset % 64 & ~shadow->defined[offset / 64];
    shadow->defined[offset / 64] |= fresh;
    shadow->undefined_bytes -= __builtin_popcountll(fresh);
}

/* The same for 32 such pieces, each at `base` plus its offset. */
WS_INLINE bool ws_shadow_pieces_are_defined(const struct ws_shadow *shadow, uint64_t base,
                                            const uint32_t *offsets, uint64_t bytes)
{
    const uint64_t *words = shadow->defined;
    uint64_t defined = UINT64_MAX;
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        defined &= words[(base + offsets[lane]) / 64] >> (base + offsets[lane]) % 64;
    return !(bytes & ~defined);
}

void ws_shadow_define_pieces(struct ws_shadow *shadow, uint64_t base, const uint32_t *offsets,
                             uint64_t bytes);

/* The same for a run at any offset, whose size is a constant multiple of 32 bytes. */
WS_INLINE bool ws_shadow_run_is_defined(const struct ws_shadow *shadow, uint64_t offset, uint64_t size)
{
    uint32_t defined = UINT32_MAX;
    for (uint64_t at = 0; at < size; at += 32) {
        uint64_t bits;
        memcpy(&bits, (const uint8_t *)shadow->defined + offset / 8 + at / 8, sizeof bits);
        defined &= bits >> offset % 8;
    }
    return defined == UINT32_MAX;
}

WS_INLINE void ws_shadow_define_run(struct ws_shadow *shadow, uint64_t offset, uint64_t size)
{
    if ((offset | size) % 64) {
        ws_shadow_define(shadow, offset, size);
        return;
    }
    for (uint64_t at = 0; at < size; at += 64)
        ws_shadow_define_piece(shadow, offset / 64 * 64 + at, UINT64_MAX);
}

uint32_t ws_shadow_get(const struct ws_shadow *shadow, uint64_t offset);
void ws_shadow_set(struct ws_shadow *shadow, uint64_t offset, uint32_t state);

/* `from` may be NULL. Overlapping ranges are copied as memmove would. */
void ws_shadow_copy(struct ws_shadow *to, uint64_t to_offset, const struct ws_shadow *from,
                    uint64_t from_offset, uint64_t size);

/* A copy of a part, or NULL if that is wholly defined. */
struct ws_shadow *ws_shadow_excerpt(const struct ws_shadow *shadow, uint64_t offset, uint64_t size);

#endif
