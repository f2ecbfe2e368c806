#include "check/race/log.h"

enum {
    BUDGET_BYTES = 256 << 20,
    /* A log may always have this much, and never more than that for each byte of its region. */
    ASSURED_BYTES = 16 << 10,
    BYTES_PER_REGION_BYTE = 256,
};

#define PATTERN_MIDDLE UINT32_C(0x80000000)

struct ws_lane_pattern {
    uint32_t offsets[WS_WARP_SIZE];
};

/* Accesses that differ only by even steps in their address and their warp. */
struct ws_log_run {
    uint64_t time;
    uint64_t base;
    uint32_t block, accessor;
    ws_lanes lanes;
    uint32_t pattern; /* Counted from 1, or 0 if the lanes are consecutive. */
    int32_t step;
    uint16_t count;
    uint8_t warp, warp_step;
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

__attribute__((noinline)) static bool grow(struct ws_log *log, struct ws_log_budget *budget,
                                           bool needs_pattern, uint64_t region_size)
{
    size_t room = room_of(log);
    bool is_too_large = budget->bytes + room > BUDGET_BYTES || room > region_size * BYTES_PER_REGION_BYTE;
    if (room >= ASSURED_BYTES && is_too_large && log->runs.count)
        return false;
    WS_VEC_RESERVE(&log->runs, log->runs.count + 1);
    if (needs_pattern)
        WS_VEC_RESERVE(&log->patterns, log->patterns.count + 1);
    budget->bytes += room_of(log) - room;
    return true;
}

static bool has_shape(const struct ws_lane_pattern *pattern, const uint32_t *offsets, uint32_t shift)
{
    uint32_t differences = 0;
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        differences |= (offsets[lane] + shift) ^ pattern->offsets[lane];
    return !differences;
}

static void set_shape(struct ws_lane_pattern *restrict pattern, const uint32_t *restrict offsets,
                      uint32_t shift)
{
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
        pattern->offsets[lane] = offsets[lane] + shift;
}

/* Offsets are kept relative to lane 0 where they fit, so that accesses of one shape share a pattern. */
static uint32_t add_pattern(struct ws_log *log, const uint32_t *offsets, uint64_t region_size, uint64_t *base)
{
    int64_t shift = region_size < PATTERN_MIDDLE ? (int64_t)PATTERN_MIDDLE - offsets[0] : 0;
    *base -= shift;
    if (!log->patterns.count || !has_shape(WS_VEC_LAST(&log->patterns), offsets, shift))
        set_shape(&log->patterns.items[log->patterns.count++], offsets, shift);
    return log->patterns.count;
}

static bool extend(struct ws_log_run *run, const struct ws_footprint *footprint, uint64_t base,
                   uint32_t pattern)
{
    if (run->accessor != footprint->accessor->id || run->time != footprint->time ||
        run->block != footprint->block || run->lanes != footprint->lanes || run->pattern != pattern)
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

bool ws_log_add(struct ws_log *log, struct ws_log_budget *budget, const struct ws_footprint *footprint,
                uint64_t region_size)
{
    bool is_full = log->runs.count == log->runs.capacity ||
                   (footprint->offsets && log->patterns.count == log->patterns.capacity);
    if (WS_UNLIKELY(is_full) && !grow(log, budget, footprint->offsets, region_size))
        return false;

    uint64_t base = footprint->base;
    uint32_t pattern = footprint->offsets ? add_pattern(log, footprint->offsets, region_size, &base) : 0;
    if (!log->runs.count || !extend(WS_VEC_LAST(&log->runs), footprint, base, pattern)) {
        log->runs.items[log->runs.count++] = (struct ws_log_run){
            .time = footprint->time,
            .base = base,
            .block = footprint->block,
            .accessor = footprint->accessor->id,
            .warp = footprint->warp,
            .lanes = footprint->lanes,
            .pattern = pattern,
            .count = 1,
        };
    }
    return true;
}

static void flush_run(const struct ws_log *log, const struct ws_log_run *run, struct ws_ledger *ledger,
                      const struct ws_roster *roster)
{
    struct ws_footprint footprint = {
        .accessor = roster->accessors.all.items[run->accessor],
        .time = run->time,
        .block = run->block,
        .warp = run->warp,
        .lanes = run->lanes,
        .base = run->base,
        .offsets = run->pattern ? log->patterns.items[run->pattern - 1].offsets : NULL,
    };
    for (unsigned step = 0; step < run->count; step++) {
        struct ws_piece pieces[WS_WARP_SIZE];
        unsigned count = ws_footprint_split(&footprint, pieces);
        for (unsigned i = 0; i < count; i++)
            ws_ledger_add(ledger, roster, footprint.accessor, &pieces[i]);
        footprint.base += run->step;
        footprint.warp += run->warp_step;
    }
}

void ws_log_flush(struct ws_log *log, struct ws_ledger *ledger, const struct ws_roster *roster)
{
    WS_VEC_EACH (run, &log->runs)
        flush_run(log, run, ledger, roster);
    ws_log_clear(log);
}
