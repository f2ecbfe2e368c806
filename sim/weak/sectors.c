/* From a warp's addresses to the sectors that they touch. An access is aligned, so a lane touches one. */
#include "sim/weak/model.h"

/* Shared memory is coherent, and so is the host's own, which it may write at any time. */
static bool is_cached(const struct ws_allocation *allocation)
{
    return allocation && (allocation->kind == WS_MEMORY_DEVICE || allocation->kind == WS_MEMORY_HEAP ||
                          allocation->kind == WS_MEMORY_MANAGED);
}

static unsigned index_of(struct ws_sectors *sectors, uint64_t sector)
{
    for (unsigned i = sectors->count; i-- > 0;) {
        if (sectors->patches[i].sector == sector)
            return i;
    }
    sectors->patches[sectors->count] = (struct ws_patch){.sector = sector};
    return sectors->count++;
}

void ws_find_sectors(struct ws_sectors *sectors, const struct ws_op *op, const struct ws_reach *reach)
{
    ws_byte_set used = ws_form_of(op)->used_bytes;
    sectors->count = 0;
    WS_EACH_LANE_IN (lane, is_cached(reach->region.allocation) ? reach->lanes : 0) {
        unsigned offset = ws_offset_in_sector(reach, lane);
        unsigned index =
            index_of(sectors, reach->region.address + reach->base + reach->offsets[lane] - offset);
        sectors->of_lane[lane] = index;
        sectors->patches[index].bytes |= used << offset;
    }
}
