/* The bytes that one warp instruction touches, and their division into sectors. */
#ifndef WS_CHECK_RACE_FOOTPRINT_H
#define WS_CHECK_RACE_FOOTPRINT_H

#include "check/race/stamp.h"

struct ws_footprint {
    const struct ws_accessor *accessor;
    uint64_t time;
    uint32_t block, warp;
    ws_lanes lanes;
    uint32_t length; /* Of a bulk access, in which each of the lanes touches all from `base` on; else 0. */
    /* Lane N is at `base + offsets[N]`, or without offsets at `base + N * size`. The sums may wrap. */
    uint64_t base;
    const uint32_t *offsets;
};

/* So that its pieces are no more than a warp's. */
enum { WS_LONGEST_FOOTPRINT = (WS_WARP_SIZE - 1) * WS_SECTOR_BYTES };

struct ws_range {
    uint64_t start, end;
};

struct ws_piece {
    uint64_t sector;
    struct ws_stamp stamp;
};

static inline struct ws_maker ws_footprint_maker(const struct ws_footprint *footprint, bool is_spread)
{
    return (struct ws_maker){footprint->block, footprint->accessor->id, footprint->warp, is_spread};
}

static inline uint64_t ws_lane_offset(const struct ws_footprint *footprint, unsigned lane)
{
    return footprint->base +
           (footprint->offsets ? footprint->offsets[lane] : lane << footprint->accessor->size_log2);
}

static inline bool ws_ranges_overlap(struct ws_range a, struct ws_range b)
{
    return a.start < b.end && b.start < a.end;
}

struct ws_range ws_scattered_extent(const struct ws_footprint *footprint);

/* From the lowest byte to the highest. */
WS_INLINE struct ws_range ws_footprint_extent(const struct ws_footprint *footprint)
{
    if (footprint->offsets)
        return ws_scattered_extent(footprint);
    if (footprint->length)
        return (struct ws_range){footprint->base, footprint->base + footprint->length};
    return (struct ws_range){ws_lane_offset(footprint, ws_first_lane(footprint->lanes)),
                             ws_lane_offset(footprint, ws_last_lane(footprint->lanes) + 1)};
}

/* Returns how many pieces it made, in the order of their lanes. Lanes that write the same bytes get a piece
 * each, unless both writes are strong and neither observes the other. */
unsigned ws_footprint_split(const struct ws_footprint *footprint, struct ws_piece pieces[WS_WARP_SIZE]);

#endif
