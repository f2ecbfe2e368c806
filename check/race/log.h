/* Accesses that cannot race with each other, written down cheaply in case a later one races with them.
 * Most never reach the ledger: a barrier or the host orders them first. */
#ifndef WS_CHECK_RACE_LOG_H
#define WS_CHECK_RACE_LOG_H

#include "check/race/ledger.h"

struct ws_lane_pattern {
    uint32_t offsets[WS_WARP_SIZE];
};

/* Accesses that differ only by even steps in their address and their warp. */
struct ws_log_run {
    uint64_t time;
    uint64_t base;
    uint32_t block, accessor;
    ws_lanes lanes;
    uint32_t pattern; /* Counted from 1, or 0 if the lanes are consecutive. Of a bulk access, its length. */
    int32_t step;
    uint16_t count;
    uint8_t warp, warp_step;
};

enum { WS_LOG_SITES = 32 };

/* A zeroed struct is an empty log. */
struct ws_log {
    WS_VEC(struct ws_log_run) runs;
    WS_VEC(struct ws_lane_pattern) patterns;
    size_t generation_start; /* The first run of its region's generation, or SIZE_MAX if that was flushed. */
    size_t earlier_patterns; /* How many belong to earlier launches, which share none with this one. */
    /* By accessor, the latest run of an instruction. It may be stale, and so any or none. */
    uint32_t last_runs[WS_LOG_SITES];
    struct ws_range changed; /* Holds all of the generation's accesses but weak reads. */
};

/* The room that all of a checker's logs hold. */
struct ws_log_budget {
    size_t bytes;
};

void ws_log_free(struct ws_log *log, struct ws_log_budget *budget);

static inline void ws_log_clear(struct ws_log *log)
{
    log->runs.count = log->patterns.count = log->earlier_patterns = log->generation_start = 0;
    log->changed = (struct ws_range){0};
}

static inline void ws_log_begin_launch(struct ws_log *log)
{
    log->earlier_patterns = log->patterns.count;
}

/* Whether the logs hold so much that idle ones should be freed. */
bool ws_log_budget_is_tight(const struct ws_log_budget *budget);

static inline bool ws_log_has_room(const struct ws_log *log, const struct ws_footprint *footprint)
{
    return log->runs.count < log->runs.capacity &&
           (!footprint->offsets || log->patterns.count < log->patterns.capacity);
}

/* Makes room for the footprint, unless the log is as large as it may be. An empty log always can. */
bool ws_log_grow(struct ws_log *log, struct ws_log_budget *budget, const struct ws_footprint *footprint,
                 uint64_t region_size);

/* One access of a run. */
struct ws_footprint ws_log_footprint(const struct ws_log *log, const struct ws_roster *roster,
                                     const struct ws_log_run *run, int64_t step);

/* Moves all its accesses into the ledger. */
void ws_log_flush(struct ws_log *log, struct ws_ledger *ledger, const struct ws_roster *roster);

/* Runs that follow one another. */
struct ws_log_span {
    size_t first, end;
};

/* Those from the one time up to the other. */
struct ws_log_span ws_log_during(const struct ws_log *log, uint64_t began, uint64_t ended);
/* Whether the same instructions touch the same bytes in both. */
bool ws_log_repeats(const struct ws_log *log, const struct ws_roster *roster, struct ws_log_span earlier,
                    struct ws_log_span later);
/* The span is all of one launch, and lies before the generation. */
void ws_log_remove(struct ws_log *log, const struct ws_roster *roster, struct ws_log_span span);

/* Beyond this, comparing an access with each run costs more than stamping it. */
enum { WS_SHORT_GENERATION = 16 };

static inline bool ws_generation_is_short(const struct ws_log *log)
{
    return log->generation_start != SIZE_MAX &&
           log->runs.count - log->generation_start <= WS_SHORT_GENERATION;
}

/* Whether the generation is short, and at most its weak reads meet the footprint. */
WS_INLINE bool ws_log_misses_changes(const struct ws_log *log, const struct ws_footprint *footprint)
{
    return !footprint->offsets && ws_generation_is_short(log) &&
           !ws_ranges_overlap(log->changed, ws_footprint_extent(footprint));
}

/* Whether the generation is short, and no other thread in it has a conflicting access to the footprint's
 * bytes. It may say no when that is so. `generation` has the traits of all in it. */
bool ws_log_is_clear_of(const struct ws_log *log, const struct ws_roster *roster, ws_traits generation,
                        const struct ws_footprint *footprint);

/* Whether the log holds the whole generation, and a proof accepts each of its accesses in turn. */
bool ws_log_replay(const struct ws_log *log, const struct ws_roster *roster,
                   bool (*accepts)(void *proof, const struct ws_footprint *footprint), void *proof);

/* The rest adds an access. For most accesses that is all the checker does, so it is inline. */

WS_INLINE bool ws_pattern_equals(const struct ws_lane_pattern *pattern, const uint32_t *offsets,
                                 uint32_t shift)
{
    if (offsets[WS_WARP_SIZE - 1] + shift != pattern->offsets[WS_WARP_SIZE - 1])
        return false;
    uint32_t differences = 0;
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        differences |= (offsets[lane] + shift) ^ pattern->offsets[lane];
    return !differences;
}

WS_INLINE void ws_pattern_set(struct ws_lane_pattern *restrict pattern, const uint32_t *restrict offsets,
                              uint32_t shift)
{
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        pattern->offsets[lane] = offsets[lane] + shift;
}

/* NULL if the footprint's instruction has none, or it is forgotten. */
WS_INLINE struct ws_log_run *ws_log_last_run(struct ws_log *log, const struct ws_footprint *footprint)
{
    uint32_t index = log->last_runs[footprint->accessor->id % WS_LOG_SITES];
    bool is_known = index < log->runs.count && log->runs.items[index].accessor == footprint->accessor->id;
    return is_known ? &log->runs.items[index] : NULL;
}

/* Offsets are kept relative to lane 0 where they fit, so that accesses of one shape share a pattern. It is
 * looked for in the instruction's last run, or else at the log's end. */
WS_INLINE uint32_t ws_log_add_pattern(struct ws_log *log, const struct ws_footprint *footprint,
                                      const struct ws_log_run *last, uint64_t region_size, uint64_t *base)
{
    const int64_t middle = INT64_C(1) << 31;
    const uint32_t *offsets = footprint->offsets;
    int64_t shift = (int64_t)region_size < middle ? middle - offsets[0] : 0;
    uint32_t likely = last && last->pattern ? last->pattern : log->patterns.count;
    *base -= shift;
    if (likely > log->earlier_patterns && ws_pattern_equals(&log->patterns.items[likely - 1], offsets, shift))
        return likely;
    ws_pattern_set(&log->patterns.items[log->patterns.count++], offsets, shift);
    return log->patterns.count;
}

WS_INLINE void ws_log_note_change(struct ws_log *log, const struct ws_footprint *footprint)
{
    struct ws_range extent =
        footprint->offsets ? (struct ws_range){0, UINT64_MAX} : ws_footprint_extent(footprint);
    log->changed.start = log->changed.end ? WS_MIN(log->changed.start, extent.start) : extent.start;
    log->changed.end = WS_MAX(log->changed.end, extent.end);
}

WS_INLINE bool ws_run_extend(struct ws_log_run *run, const struct ws_footprint *footprint, uint64_t base,
                             uint32_t pattern)
{
    if (run->time != footprint->time || run->block != footprint->block || run->lanes != footprint->lanes ||
        run->pattern != pattern)
        return false;
    int64_t distance = (int64_t)(base - run->base);
    int warps = (int)footprint->warp - run->warp;
    if (run->count == 1 && warps >= 0) {
        run->step = (int32_t)distance;
        run->warp_step = warps;
    }
    if (distance != (int64_t)run->step * run->count || warps != run->warp_step * run->count ||
        run->count == UINT16_MAX)
        return false;
    run->count++;
    return true;
}

/* The log has room. Its region has `region_size` bytes. */
WS_INLINE void ws_log_add(struct ws_log *log, const struct ws_footprint *footprint, uint64_t region_size)
{
    struct ws_log_run *last = ws_log_last_run(log, footprint);
    uint64_t base = footprint->base;
    uint32_t pattern =
        footprint->offsets ? ws_log_add_pattern(log, footprint, last, region_size, &base) : footprint->length;
    if (footprint->accessor->plane != WS_WEAK_READS)
        ws_log_note_change(log, footprint);
    /* Reads may go back past each other, but a proof needs each warp's reads and writes together. */
    if (last && (last == WS_VEC_LAST(&log->runs) || !log->changed.end) &&
        ws_run_extend(last, footprint, base, pattern))
        return;
    log->last_runs[footprint->accessor->id % WS_LOG_SITES] = log->runs.count;
    log->runs.items[log->runs.count++] = (struct ws_log_run){
        .time = footprint->time,
        .base = base,
        .block = footprint->block,
        .accessor = footprint->accessor->id,
        .lanes = footprint->lanes,
        .pattern = pattern,
        .count = 1,
        .warp = footprint->warp,
    };
}

#endif
