/* A proof, in constant space, that no two threads have touched the same byte of a region.
 *
 * It holds for the commonest way to write: each thread keeps to its own element or struct, and the warps
 * come in rising order. The accesses of one warp form a stripe, in which lane N stays inside a window that
 * is N strides up from lane 0's. Each stripe lies above all before it. */
#ifndef WS_CHECK_RACE_STRIPE_H
#define WS_CHECK_RACE_STRIPE_H

#include "check/race/footprint.h"

/* A zeroed struct has seen no access. */
struct ws_stripes {
    uint64_t floor, end; /* Of the earlier stripes, and of all. */
    uint32_t block, warp;
    int64_t stride;    /* 0 if no other access can join the last stripe. */
    int64_t low, high; /* Lane 0's window, which may lie before the region if that lane takes no part. */
};

/* Returns whether the proof still holds. If not, it is of no more use. */
bool ws_stripes_add(struct ws_stripes *stripes, const struct ws_footprint *footprint);

#endif
