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
    log->earlier_patterns = 0;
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

struct ws_footprint ws_log_footprint(const struct ws_log *log, const struct ws_roster *roster,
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
            struct ws_footprint footprint = ws_log_footprint(log, roster, run, step);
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

static size_t first_run_from(const struct ws_log *log, uint64_t time)
{
    size_t low = 0, high = log->runs.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (log->runs.items[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct ws_log_span ws_log_during(const struct ws_log *log, uint64_t began, uint64_t ended)
{
    return (struct ws_log_span){first_run_from(log, began), first_run_from(log, ended)};
}

static bool has_pattern(const struct ws_roster *roster, const struct ws_log_run *run)
{
    return run->pattern && !roster->accessors.all.items[run->accessor]->form->is_bulk;
}

static bool touch_alike(const struct ws_log *log, const struct ws_roster *roster, const struct ws_log_run *a,
                        const struct ws_log_run *b)
{
    if (a->accessor != b->accessor || a->base != b->base || a->lanes != b->lanes || a->count != b->count ||
        a->step != b->step)
        return false;
    if (!has_pattern(roster, a) || !has_pattern(roster, b))
        return a->pattern == b->pattern;
    return ws_pattern_equals(&log->patterns.items[a->pattern - 1],
                             log->patterns.items[b->pattern - 1].offsets, 0);
}

bool ws_log_repeats(const struct ws_log *log, const struct ws_roster *roster, struct ws_log_span earlier,
                    struct ws_log_span later)
{
    if (earlier.end - earlier.first != later.end - later.first)
        return false;
    for (size_t i = 0; i < earlier.end - earlier.first; i++) {
        if (!touch_alike(log, roster, &log->runs.items[earlier.first + i], &log->runs.items[later.first + i]))
            return false;
    }
    return true;
}

static void remove_patterns(struct ws_log *log, const struct ws_roster *roster, struct ws_log_span span)
{
    uint32_t first = UINT32_MAX, end = 0;
    for (size_t i = span.first; i < span.end; i++) {
        if (has_pattern(roster, &log->runs.items[i])) {
            first = WS_MIN(first, log->runs.items[i].pattern - 1);
            end = WS_MAX(end, log->runs.items[i].pattern);
        }
    }
    if (!end)
        return;
    for (size_t i = span.end; i < log->runs.count; i++)
        log->runs.items[i].pattern -= has_pattern(roster, &log->runs.items[i]) ? end - first : 0;
    memmove(log->patterns.items + first, log->patterns.items + end,
            (log->patterns.count - end) * sizeof *log->patterns.items);
    log->patterns.count -= end - first;
    ws_log_begin_launch(log);
}

void ws_log_remove(struct ws_log *log, const struct ws_roster *roster, struct ws_log_span span)
{
    if (span.first == span.end)
        return;
    remove_patterns(log, roster, span);
    memmove(log->runs.items + span.first, log->runs.items + span.end,
            (log->runs.count - span.end) * sizeof *log->runs.items);
    log->runs.count -= span.end - span.first;
    log->generation_start -= span.end - span.first;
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

bool ws_log_replay(const struct ws_log *log, const struct ws_roster *roster,
                   bool (*accepts)(void *proof, const struct ws_footprint *footprint), void *proof)
{
    for (size_t i = log->generation_start; i < log->runs.count; i++) {
        for (unsigned step = 0; step < log->runs.items[i].count; step++) {
            struct ws_footprint footprint = ws_log_footprint(log, roster, &log->runs.items[i], step);
            if (footprint.length || !accepts(proof, &footprint))
                return false;
        }
    }
    return log->generation_start != SIZE_MAX;
}
