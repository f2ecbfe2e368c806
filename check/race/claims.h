/* A proof, in three bits for each element of a region, that no thread has touched what another has written.
 *
 * It holds in any order of warps and addresses, so it serves tiles, strided loops and permutations. The bits
 * do not say who touched an element. A thread can come back to one only while its warp's latest accesses show
 * that it was there before, as when it reads, updates and writes. All elements must have one size. */
#ifndef WS_CHECK_RACE_CLAIMS_H
#define WS_CHECK_RACE_CLAIMS_H

#include "base/vec.h"
#include "check/race/footprint.h"

/* Of 64 elements. */
struct ws_claim_group {
    uint64_t touched, written;
    uint64_t common; /* Several threads may have read it. */
};

struct ws_recent_claim {
    ws_lanes lanes;
    bool is_consecutive;
    uint64_t first_lane;            /* If so, the offset that lane 0 has or would have. */
    uint32_t offsets[WS_WARP_SIZE]; /* If not. */
};

enum { WS_RECENT_CLAIMS_KEPT = 4 };

struct ws_element_claims {
    struct ws_claim_group *groups;
    WS_VEC(uint32_t) used_groups;
    uint32_t element_size; /* 0 until the first access. */

    uint32_t block, warp; /* That made the recent claims. */
    uint32_t recent_count;
    struct ws_recent_claim recent[WS_RECENT_CLAIMS_KEPT];
};

/* Offsets in a region of at most this size fit 32 bits, and their differences do not wrap. */
#define WS_LARGEST_CLAIMED_REGION (UINT64_C(1) << 31)

struct ws_element_claims *ws_element_claims_create(uint64_t region_size);
/* NULL is ignored. */
void ws_element_claims_destroy(struct ws_element_claims *claims);
void ws_element_claims_clear(struct ws_element_claims *claims);

/* Returns whether the proof still holds. If not, it is of no more use until it is cleared. */
bool ws_claim_elements(struct ws_element_claims *claims, const struct ws_footprint *footprint);

#endif
