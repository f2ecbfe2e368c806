#include "check/race/witness.h"

/* A survey pays once the patterns take more room than the region. */
enum { FEWEST_PATTERNS = 64 };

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

struct survey {
    struct ws_shadow *seen;
    const struct ws_roster *roster;
    uint32_t task;
};

static bool add_if_sealed(void *self, const struct ws_footprint *footprint)
{
    const struct survey *survey = self;
    const struct ws_accessor *accessor = footprint->accessor;
    struct ws_stamp stamp = {.time = footprint->time, .by = ws_footprint_maker(footprint, false)};
    if (accessor->plane == WS_WEAK_READS && accessor->is_ordinary && ws_is_sealed(survey->roster, &stamp) &&
        ws_stamp_task(survey->roster, &stamp) == survey->task) {
        WS_EACH_LANE_IN (lane, footprint->lanes)
            ws_shadow_define_piece(survey->seen, ws_lane_offset(footprint, lane), accessor->form->used_bytes);
    }
    return true;
}

void ws_witnesses_survey(struct ws_witnesses *witnesses, const struct ws_log *log,
                         const struct ws_roster *roster, uint32_t task, uint64_t region_size)
{
    if (!witnesses->seen)
        witnesses->seen = ws_shadow_create(region_size);
    ws_log_replay(log, roster, add_if_sealed, &(struct survey){witnesses->seen, roster, task});
    witnesses->next_survey *= 2;
}

bool ws_is_witnessed(const struct ws_witnesses *witnesses, const struct ws_footprint *footprint)
{
    const uint64_t *seen = witnesses->seen->defined;
    const uint32_t *offsets = footprint->offsets;
    uint64_t base = footprint->base, all_seen = UINT64_MAX;
    /* Lanes that take no part repeat the offset of one that does. */
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        all_seen &= seen[(base + offsets[lane]) / 64] >> (base + offsets[lane]) % 64;
    return !(footprint->accessor->form->used_bytes & ~all_seen);
}
