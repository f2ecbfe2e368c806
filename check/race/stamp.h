/* A stamp says who touched which bytes of one 32-byte sector, and when. */
#ifndef WS_CHECK_RACE_STAMP_H
#define WS_CHECK_RACE_STAMP_H

#include "check/race/accessor.h"
#include "memory/image.h"

/* One instruction, run by one warp. */
struct ws_maker {
    uint32_t block; /* In the roster. */
    uint32_t accessor : WS_ACCESSOR_BITS;
    uint32_t warp : 5;
    uint32_t is_spread : 1; /* In a stamp, how `lanes` reads. */
};

struct ws_stamp {
    uint64_t time;
    struct ws_maker by;
    /* The lanes that each touched all the bytes. But if `by.is_spread`, each element was touched by the lane
     * after that of the element before, and this is the lane of the sector's first element, modulo 32. */
    uint32_t lanes;
    ws_byte_set bytes;
};

static inline ws_byte_set ws_byte_range(unsigned first, unsigned count)
{
    return ((UINT64_C(1) << count) - 1) << first;
}

static inline unsigned ws_first_byte(ws_byte_set bytes)
{
    return (unsigned)__builtin_ctz(bytes);
}

/* The bytes that are ordered together with this one: a lane's, or one element of a strong vector. */
static inline ws_byte_set ws_unit_at(const struct ws_accessor *accessor, unsigned byte)
{
    unsigned size = ws_is_strong(accessor) ? accessor->form->element_size : accessor->size;
    return ws_byte_range(byte & -size, size);
}

/* The lanes that touched a byte of the stamp. */
static inline ws_lanes ws_lanes_at(const struct ws_stamp *stamp, const struct ws_accessor *accessor,
                                   unsigned byte)
{
    if (!stamp->by.is_spread)
        return stamp->lanes;
    return ws_lane_bit((stamp->lanes + (byte >> accessor->size_log2)) % WS_WARP_SIZE);
}

/* The lanes that touched any of its bytes. */
static inline ws_lanes ws_stamp_lanes(const struct ws_stamp *stamp, const struct ws_accessor *accessor)
{
    ws_lanes lanes = 0;
    for (ws_byte_set rest = stamp->bytes; rest; rest &= ~ws_unit_at(accessor, ws_first_byte(rest)))
        lanes |= ws_lanes_at(stamp, accessor, ws_first_byte(rest));
    return lanes;
}

static inline bool ws_same_warp(struct ws_maker a, struct ws_maker b)
{
    return a.block == b.block && a.warp == b.warp;
}

static inline bool ws_same_maker(struct ws_maker a, struct ws_maker b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* Whether a byte that both stamps have was touched by the same threads. It may say no when it was. */
static inline bool ws_same_threads(const struct ws_stamp *a, const struct ws_accessor *a_accessor,
                                   const struct ws_stamp *b, const struct ws_accessor *b_accessor)
{
    return ws_same_warp(a->by, b->by) && a->lanes == b->lanes && a->by.is_spread == b->by.is_spread &&
           (!a->by.is_spread || a_accessor->size == b_accessor->size);
}

#endif
