#include "check/race/footprint.h"

struct ws_range ws_scattered_extent(const struct ws_footprint *footprint)
{
    /* Lanes that take no part repeat the offset of one that does. */
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++) {
        lowest = WS_MIN(lowest, footprint->offsets[lane]);
        highest = WS_MAX(highest, footprint->offsets[lane]);
    }
    return (struct ws_range){footprint->base + lowest, footprint->base + highest + footprint->accessor->size};
}

static bool has_no_gap(ws_lanes lanes)
{
    lanes >>= ws_first_lane(lanes);
    return (lanes & (lanes + 1)) == 0;
}

/* For a stamp in which this lane touched the element at this byte. */
static uint32_t lane_of_first_element(const struct ws_accessor *accessor, unsigned lane, unsigned byte)
{
    return (lane - (byte >> accessor->size_log2)) % WS_WARP_SIZE;
}

static unsigned trim(struct ws_piece *pieces, unsigned count, struct ws_range range)
{
    pieces[0].stamp.bytes &= UINT32_MAX << range.start % WS_SECTOR_BYTES;
    pieces[count - 1].stamp.bytes &= UINT32_MAX >> -range.end % WS_SECTOR_BYTES;
    return count;
}

static unsigned split_bulk(const struct ws_footprint *footprint, struct ws_piece *pieces)
{
    struct ws_range range = ws_footprint_extent(footprint);
    struct ws_stamp stamp = {footprint->time, ws_footprint_maker(footprint, false), footprint->lanes,
                             UINT32_MAX};
    unsigned count = 0;
    for (uint64_t sector = range.start / WS_SECTOR_BYTES; sector * WS_SECTOR_BYTES < range.end; sector++)
        pieces[count++] = (struct ws_piece){sector, stamp};
    return trim(pieces, count, range);
}

static unsigned split_range(const struct ws_footprint *footprint, struct ws_piece *pieces)
{
    const struct ws_accessor *accessor = footprint->accessor;
    struct ws_range range = ws_footprint_extent(footprint);
    struct ws_maker by = ws_footprint_maker(footprint, true);
    uint32_t lane =
        lane_of_first_element(accessor, ws_first_lane(footprint->lanes), range.start % WS_SECTOR_BYTES);
    unsigned count = 0;
    for (uint64_t sector = range.start / WS_SECTOR_BYTES; sector * WS_SECTOR_BYTES < range.end; sector++) {
        pieces[count++] = (struct ws_piece){sector, {footprint->time, by, lane, accessor->used_bytes}};
        lane = (lane + (WS_SECTOR_BYTES >> accessor->size_log2)) % WS_WARP_SIZE;
    }
    return trim(pieces, count, range);
}

/* A piece that is being made. Changing one in place, bit-field and all, took three times as long. */
struct draft {
    uint64_t sector;
    uint32_t lanes;
    ws_byte_set bytes;
    bool is_spread;
};

/* Adds a lane to a draft of the same sector, if one stamp can tell of both. */
WS_INLINE bool extend(struct draft *draft, const struct ws_accessor *accessor, unsigned lane,
                      ws_byte_set bytes)
{
    if (!draft->is_spread && draft->bytes == bytes) {
        bool in_turn =
            accessor->plane == WS_WEAK_WRITES || (accessor->plane == WS_STRONG_WRITES && accessor->observes);
        if (!in_turn)
            draft->lanes |= ws_lane_bit(lane);
        return !in_turn;
    }
    uint32_t first = lane_of_first_element(accessor, lane, ws_first_byte(bytes));
    if (!draft->is_spread) {
        if (draft->lanes & (draft->lanes - 1) ||
            first !=
                lane_of_first_element(accessor, ws_first_lane(draft->lanes), ws_first_byte(draft->bytes)))
            return false;
        draft->is_spread = true;
        draft->lanes = first;
    }
    if (draft->lanes != first)
        return false;
    draft->bytes |= bytes;
    return true;
}

/* The lanes from this one on that fill a sector with words, one after another, or else none. */
WS_INLINE ws_lanes lanes_filling_sector(const struct ws_footprint *footprint, unsigned lane)
{
    enum { WORDS = WS_SECTOR_BYTES / sizeof(uint32_t) };
    static const uint32_t steps[WORDS] = {0, 4, 8, 12, 16, 20, 24, 28};
    ws_lanes lanes = (ws_lanes)ws_bit_mask(WORDS) << lane;
    if (ws_lane_offset(footprint, lane) % WS_SECTOR_BYTES || footprint->accessor->size != sizeof(uint32_t) ||
        lane + WORDS > WS_WARP_SIZE || lanes & ~footprint->lanes)
        return 0;
    const uint32_t *offsets = footprint->offsets;
    uint32_t differences = 0;
    for (unsigned i = 0; offsets && i < WORDS; i++)
        differences |= ((offsets + lane)[i] - steps[i]) ^ offsets[lane];
    return differences ? 0 : lanes;
}

static unsigned split_by_lane(const struct ws_footprint *restrict footprint, struct ws_piece *restrict pieces)
{
    const struct ws_accessor *accessor = footprint->accessor;
    const struct ws_maker makers[] = {ws_footprint_maker(footprint, false),
                                      ws_footprint_maker(footprint, true)};
    ws_byte_set element = accessor->used_bytes & ws_byte_range(0, accessor->size);
    unsigned count = 0;
    for (ws_lanes rest = footprint->lanes; rest;) {
        unsigned lane = ws_first_lane(rest);
        uint64_t offset = ws_lane_offset(footprint, lane);
        struct draft draft = {offset / WS_SECTOR_BYTES, ws_lane_bit(lane),
                              element << offset % WS_SECTOR_BYTES, false};
        ws_lanes filling = lanes_filling_sector(footprint, lane);
        if (filling)
            draft = (struct draft){draft.sector, lane, accessor->used_bytes, true};
        for (rest &= ~(filling | ws_lane_bit(lane)); rest; rest &= rest - 1) {
            offset = ws_lane_offset(footprint, ws_first_lane(rest));
            if (offset / WS_SECTOR_BYTES != draft.sector ||
                !extend(&draft, accessor, ws_first_lane(rest), element << offset % WS_SECTOR_BYTES))
                break;
        }
        pieces[count++] = (struct ws_piece){
            draft.sector, {footprint->time, makers[draft.is_spread], draft.lanes, draft.bytes}};
    }
    return count;
}

unsigned ws_footprint_split(const struct ws_footprint *footprint, struct ws_piece pieces[WS_WARP_SIZE])
{
    ws_lanes lanes = footprint->lanes;
    if (footprint->length)
        return split_bulk(footprint, pieces);
    if (!footprint->offsets && lanes & (lanes - 1) && has_no_gap(lanes))
        return split_range(footprint, pieces);
    return split_by_lane(footprint, pieces);
}
