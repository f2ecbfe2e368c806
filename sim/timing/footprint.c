#include "sim/timing/footprint.h"

enum { WORD_BYTES = 4, MOST_BANKS = 32 };

/* Neighbouring lanes mostly share a line, so the search starts at the last. */
static uint32_t find_line(struct ws_line_footprint *footprint, uint64_t line)
{
    for (uint32_t i = footprint->line_count; i-- > 0;) {
        if (footprint->lines[i].line == line)
            return i;
    }
    footprint->lines[footprint->line_count] = (struct ws_line_use){.line = line};
    return footprint->line_count++;
}

void ws_coalesce(const struct ws_warp_request *request, struct ws_line_footprint *footprint)
{
    uint8_t crowds[WS_WARP_SIZE][WS_LINE_BYTES];
    footprint->line_count = footprint->sector_count = footprint->address_count = 0;
    WS_EACH_LANE_IN (lane, request->lanes) {
        uint32_t index = find_line(footprint, request->addresses[lane] / WS_LINE_BYTES);
        uint32_t offset = request->addresses[lane] % WS_LINE_BYTES, sector = 1u << offset / WS_SECTOR_BYTES;
        struct ws_line_use *use = &footprint->lines[index];
        if (!use->sectors)
            memset(crowds[index], 0, sizeof crowds[index]);
        footprint->sector_count += !(use->sectors & sector);
        use->sectors |= sector;
        footprint->address_count += !crowds[index][offset]++;
        use->crowd = WS_MAX(use->crowd, crowds[index][offset]);
    }
}

/* The most different words that these lanes want from one bank. A wide lane covers `words` banks. */
static uint32_t count_passes(const struct ws_warp_request *request, ws_lanes lanes, unsigned banks,
                             unsigned words, bool takes_turns)
{
    uint64_t wanted[MOST_BANKS][WS_WARP_SIZE];
    uint8_t counts[MOST_BANKS] = {0};
    uint32_t passes = 0, shift = ws_first_lane(words * WORD_BYTES), groups = WS_MAX(banks / words, 1);
    WS_EACH_LANE_IN (lane, lanes) {
        uint64_t piece = request->addresses[lane] >> shift;
        unsigned bank = piece & (groups - 1), at = takes_turns ? counts[bank] : 0;
        while (at < counts[bank] && wanted[bank][at] != piece)
            at++;
        wanted[bank][at] = piece;
        counts[bank] += at == counts[bank];
        passes = WS_MAX(passes, counts[bank]);
    }
    return passes;
}

/* Whether each lane has the address of the lane that differs from it in this bit. */
static bool pairs_up(const struct ws_warp_request *request, unsigned bit)
{
    WS_EACH_LANE_IN (lane, request->lanes) {
        if (request->lanes & ws_lane_bit(lane ^ bit) &&
            request->addresses[lane] != request->addresses[lane ^ bit])
            return false;
    }
    return true;
}

static bool walks_a_column(const struct ws_warp_request *request, unsigned banks)
{
    uint64_t stride = request->addresses[1] - request->addresses[0];
    if (request->lanes != WS_ALL_LANES || !stride || stride / WORD_BYTES % banks)
        return false;
    for (unsigned lane = 2; lane < WS_WARP_SIZE; lane++) {
        if (request->addresses[lane] - request->addresses[lane - 1] != stride)
            return false;
    }
    return true;
}

/* A wide access goes in phases, each of as many lanes as fill the banks once. Twice as many fit if the lanes
 * share their addresses in pairs. */
struct ws_wavefronts ws_count_wavefronts(const struct ws_warp_request *request, unsigned banks,
                                         bool takes_turns)
{
    unsigned words = WS_MAX(request->size / WORD_BYTES, 1), phase = WS_MAX(banks / words, 1);
    if (words > 1 && !takes_turns && (pairs_up(request, 1) || pairs_up(request, 2)))
        phase *= 2;
    struct ws_wavefronts wavefronts = {0};
    for (unsigned first = 0; first < WS_WARP_SIZE; first += phase) {
        ws_lanes lanes = request->lanes & ws_bit_mask(phase) << first;
        wavefronts.taken += count_passes(request, lanes, banks, words, takes_turns);
        wavefronts.ideal += lanes != 0;
    }
    wavefronts.walks_a_column = wavefronts.taken > wavefronts.ideal && walks_a_column(request, banks);
    return wavefronts;
}
