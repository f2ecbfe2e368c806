#include "check/race/witness.h"

enum {
    FEWEST_PATTERNS = 64, /* A survey pays once they take more room than the region, and are so many. */
    MOST_STEPS = 8,       /* Of one run. A longer one costs the log little, and a survey much. */
};

void ws_witnesses_free(struct ws_witnesses *witnesses)
{
    ws_shadow_destroy(witnesses->seen);
    witnesses->seen = NULL;
}

void ws_witnesses_begin(struct ws_witnesses *witnesses, uint64_t region_size)
{
    ws_witnesses_free(witnesses);
    witnesses->next_survey = WS_MAX(region_size / sizeof(struct ws_lane_pattern), FEWEST_PATTERNS);
}

static void add_if_sealed(struct ws_shadow *seen, const struct ws_roster *roster, uint32_t task,
                          const struct ws_footprint *footprint)
{
    const struct ws_accessor *accessor = footprint->accessor;
    struct ws_stamp stamp = {.time = footprint->time, .by = ws_footprint_maker(footprint, false)};
    if (accessor->plane != WS_WEAK_READS || !accessor->is_ordinary || !ws_is_sealed(roster, &stamp) ||
        ws_stamp_task(roster, &stamp) != task)
        return;
    WS_EACH_LANE_IN (lane, footprint->lanes)
        ws_shadow_define_piece(seen, ws_lane_offset(footprint, lane), accessor->form->used_bytes);
}

void ws_witnesses_survey(struct ws_witnesses *witnesses, const struct ws_log *log,
                         const struct ws_roster *roster, uint32_t task, uint64_t region_size)
{
    if (!witnesses->seen)
        witnesses->seen = ws_shadow_create(region_size);
    for (size_t i = log->generation_start == SIZE_MAX ? 0 : log->generation_start; i < log->runs.count; i++) {
        for (unsigned step = 0; step < WS_MIN(log->runs.items[i].count, MOST_STEPS); step++) {
            struct ws_footprint footprint = ws_log_footprint(log, roster, &log->runs.items[i], step);
            add_if_sealed(witnesses->seen, roster, task, &footprint);
        }
    }
    if (ws_survey_is_due(witnesses, log))
        witnesses->next_survey *= 2;
}

bool ws_is_witnessed(const struct ws_witnesses *witnesses, const struct ws_footprint *footprint)
{
    if (!ws_shadow_has_gaps(witnesses->seen))
        return true;
    if (footprint->offsets)
        return ws_shadow_pieces_are_defined(witnesses->seen, footprint->base, footprint->offsets,
                                            footprint->accessor->form->used_bytes);
    struct ws_range extent = ws_footprint_extent(footprint);
    return ws_shadow_find_gap(witnesses->seen, extent.start, extent.end - extent.start) == extent.end;
}
