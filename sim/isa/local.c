/* Finds a whole warp's addresses in one local variable of its running frame. */
#include "sim/isa/locate.h"

/* NULL if none holds the byte. */
static const struct ws_frame_range *variable_at(const struct ws_code *code, uint64_t offset)
{
    for (const struct ws_frame_range *local = code->locals; local < code->locals + code->local_count;
         local++) {
        if (offset - local->offset < local->size)
            return local;
    }
    return NULL;
}

/* Turns offsets in a variable into indices of local memory, as ws_local_index does. */
WS_INLINE void spread_over_rows(struct ws_reach *reach, uint32_t variable_offset, uint32_t size)
{
    unsigned first = ws_first_lane(reach->lanes);
    uint32_t first_offset = reach->offsets[first];
    uint32_t first_index = ws_local_index(first_offset + variable_offset, first);
    ws_words differences = {0};
    WS_EACH_VECTOR(vector)
    {
        ws_words *own = (ws_words *)reach->offsets + vector, offsets = *own + variable_offset;
        differences |= *own ^ first_offset;
        ws_words indices = offsets / 4 * (uint32_t)WS_LOCAL_ROW + ws_lane_numbers(vector) * 4 + offsets % 4;
        *own = ws_fill_idle_lanes(indices, vector, reach->lanes, first_index);
    }
    reach->consecutive = size >= sizeof(uint32_t) && !ws_any(differences);
    reach->dense = reach->consecutive ? reach->region.bytes + (first_index - first * sizeof(uint32_t)) : NULL;
}

WS_INLINE bool locate(struct ws_warp *warp, const struct ws_memory_op *access, enum ws_addressing addressing,
                      struct ws_reach *reach)
{
    uint32_t size = access->form.size;
    struct ws_addresses addresses = {ws_register(&warp->exec, access->address), addressing, warp->exec.lanes,
                                     size};
    uint64_t first = ws_lane_address(addresses, ws_first_lane(addresses.lanes));
    first = addressing == WS_ADDRESS_GENERIC ? first + ws_displacement(&warp->exec, access)
                                             : WS_LOCAL_WINDOW + (uint32_t)(first + access->offset);
    reach->region = ws_frame_region(warp->frame);
    uint64_t offset = first - reach->region.address;
    const struct ws_frame_range *variable = variable_at(warp->frame->code, offset);
    if (!variable || variable->offset % size ||
        !ws_find_offsets(reach->offsets, addresses, offset - variable->offset, variable->size))
        return false;
    reach->base = 0;
    reach->lanes = addresses.lanes;
    spread_over_rows(reach, variable->offset, size);
    return true;
}

bool WS_FOR_WIDTH(ws_locate_local)(struct ws_warp *warp, const struct ws_memory_op *access,
                                   struct ws_reach *reach)
{
    if (access->form.kind == WS_ATOMIC)
        return false;
    /* A local address has 32 bits, as a shared one does. */
    if (access->space == PTX_LOCAL)
        return locate(warp, access, WS_ADDRESS_SHARED, reach);
    return access->space == PTX_GENERIC && locate(warp, access, WS_ADDRESS_GENERIC, reach);
}
