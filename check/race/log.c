#include "check/race/log.h"

enum {
    BUDGET_BYTES = 256 << 20,
    /* A log may always have this much, and never more than that for each byte of its region. */
    ASSURED_BYTES = 16 << 10,
    BYTES_PER_REGION_BYTE = 256,
};

static size_t room_of(const struct ws_log *log)
{
    return log->runs.capacity * sizeof *log->runs.items +
           log->patterns.capacity * sizeof *log->patterns.items;
}

void ws_log_free(struct ws_log *log, struct ws_log_budget *budget)
{
    budget->bytes -= room_of(log);
    WS_VEC_FREE(&log->runs);
    WS_VEC_FREE(&log->patterns);
}

bool ws_log_budget_is_tight(const struct ws_log_budget *budget)
{
    return budget->bytes > BUDGET_BYTES / 2;
}

bool ws_log_grow(struct ws_log *log, struct ws_log_budget *budget, const struct ws_footprint *footprint,
                 uint64_t region_size)
{
    size_t room = room_of(log);
    bool is_too_large = budget->bytes + room > BUDGET_BYTES || room > region_size * BYTES_PER_REGION_BYTE;
    if (room >= ASSURED_BYTES && is_too_large && log->runs.count)
        return false;
    WS_VEC_RESERVE(&log->runs, log->runs.count + 1);
    if (footprint->offsets)
        WS_VEC_RESERVE(&log->patterns, log->patterns.count + 1);
    budget->bytes += room_of(log) - room;
    return true;
}

static struct ws_footprint footprint_at(const struct ws_log *log, const struct ws_roster *roster,
                                        const struct ws_log_run *run, int64_t step)
{
    const struct ws_accessor *accessor = roster->accessors.all.items[run->accessor];
    uint32_t length = accessor->form->is_bulk ? run->pattern : 0;
    return (struct ws_footprint){
        .accessor = accessor,
        .length = length,
        .time = run->time,
        .block = run->block,
        .warp = run->warp + step * run->warp_step,
        .lanes = run->lanes,
        .base = run->base + step * run->step,
        .offsets = run->pattern && !length ? log->patterns.items[run->pattern - 1].offsets : NULL,
    };
}

void ws_log_flush(struct ws_log *log, struct ws_ledger *ledger, const struct ws_roster *roster)
{
    WS_VEC_EACH (run, &log->runs) {
        for (unsigned step = 0; step < run->count; step++) {
            struct ws_footprint footprint = footprint_at(log, roster, run, step);
            struct ws_piece pieces[WS_WARP_SIZE];
            unsigned count = ws_footprint_split(&footprint, pieces);
            for (unsigned i = 0; i < count; i++)
                ws_ledger_add(ledger, roster, footprint.accessor, &pieces[i]);
        }
    }
    size_t generation_start = log->generation_start == log->runs.count ? 0 : SIZE_MAX;
    ws_log_clear(log);
    log->generation_start = generation_start;
}

/* For a run and a footprint whose lanes are consecutive. */
static bool meets(const struct ws_log_run *run, const struct ws_accessor *accessor,
                  const struct ws_footprint *footprint, struct ws_range extent)
{
    int64_t travel = (int64_t)run->step * (run->count - 1);
    struct ws_range touched = {
        run->base + (ws_first_lane(run->lanes) << accessor->size_log2) + WS_MIN(travel, 0),
        run->base + ((ws_last_lane(run->lanes) + 1) << accessor->size_log2) + WS_MAX(travel, 0),
    };
    bool is_own = run->count == 1 && run->block == footprint->block && run->warp == footprint->warp &&
                  run->base == footprint->base && accessor->size == footprint->accessor->size;
    return !is_own && ws_ranges_overlap(touched, extent);
}

bool ws_log_is_clear_of(const struct ws_log *log, const struct ws_roster *roster, ws_traits generation,
                        const struct ws_footprint *footprint)
{
    if (footprint->offsets || !ws_generation_is_short(log))
        return false;
    if (!(generation & footprint->accessor->distant_rivals & WS_WEAK_READ) &&
        ws_log_misses_changes(log, footprint))
        return true;
    struct ws_range extent = ws_footprint_extent(footprint);
    for (size_t i = log->generation_start; i < log->runs.count; i++) {
        const struct ws_log_run *run = &log->runs.items[i];
        const struct ws_accessor *accessor = roster->accessors.all.items[run->accessor];
        if (accessor->traits & footprint->accessor->distant_rivals &&
            (run->pattern || meets(run, accessor, footprint, extent)))
            return false;
    }
    return true;
}

bool ws_log_proves(const struct ws_log *log, const struct ws_roster *roster,
                   bool (*accepts)(void *proof, const struct ws_footprint *footprint), void *proof)
{
    for (size_t i = log->generation_start; i < log->runs.count; i++) {
        for (unsigned step = 0; step < log->runs.items[i].count; step++) {
            struct ws_footprint footprint = footprint_at(log, roster, &log->runs.items[i], step);
            if (footprint.length || !accepts(proof, &footprint))
                return false;
        }
    }
    return log->generation_start != SIZE_MAX;
}
