/* What one warp's access touches: lines and sectors, and the banks of L1 and shared memory. */
#ifndef WS_SIM_TIMING_FOOTPRINT_H
#define WS_SIM_TIMING_FOOTPRINT_H

#include "sim/timing/tags.h"

/* Each lane's bytes are aligned to their size, which is a power of two up to a sector. */
struct ws_warp_request {
    uint64_t addresses[WS_WARP_SIZE];
    ws_lanes lanes;
    uint32_t size;
};

struct ws_line_use {
    uint64_t line;
    uint8_t sectors; /* A bit for each. */
    uint8_t crowd;   /* The most lanes at one address. */
};

struct ws_line_footprint {
    struct ws_line_use lines[WS_WARP_SIZE];
    uint32_t line_count, sector_count;
    uint32_t address_count; /* Those that differ. */
};

void ws_coalesce(const struct ws_warp_request *request, struct ws_line_footprint *footprint);

struct ws_wavefronts {
    uint32_t taken, ideal;
    bool walks_a_column; /* All lanes are in one bank, a fixed stride apart. */
};

/* Lanes that name the same word share a pass over the banks, unless `takes_turns`, as atomics do. */
struct ws_wavefronts ws_count_wavefronts(const struct ws_warp_request *request, unsigned banks,
                                         bool takes_turns);

#endif
