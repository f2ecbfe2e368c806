/* Seeded random numbers (SplitMix64). A seed's sequence is part of what users store, so it never changes. */
#ifndef WS_BASE_RANDOM_H
#define WS_BASE_RANDOM_H

#include "base/util.h"

struct ws_random {
    uint64_t state; /* Starts as the seed. */
};

static inline uint64_t ws_random_next(struct ws_random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* From 0 to `bound` - 1. */
static inline uint64_t ws_random_below(struct ws_random *random, uint64_t bound)
{
    return (uint64_t)((unsigned __int128)ws_random_next(random) * bound >> 64);
}

#endif
