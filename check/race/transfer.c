#include "check/race/transfer.h"

#include "check/race/causality.h"
#include "check/race/order.h"
#include "check/race/region.h"
#include "check/race/report.h"

#define NO_OVERLAP UINT64_MAX

/* A loop's transfers repeat within this many. */
enum { RECENT_TRANSFERS = 16 };

/* One end of a copy, or a fill or a free, that is being checked. */
struct side {
    struct ws_race_checker *checker;
    const struct ws_running_task *task;
    const struct ws_allocation *allocation;
    struct ws_global_region *global;
    struct ws_race_transfer transfer;
    struct ws_party party;
    struct ws_vantage vantage;
};

static struct ws_range row_of(const struct ws_race_transfer *transfer, uint64_t row)
{
    uint64_t start = transfer->start + row * transfer->pitch;
    return (struct ws_range){start, start + transfer->width};
}

static struct ws_range extent_of(const struct ws_race_transfer *transfer)
{
    return (struct ws_range){transfer->start, row_of(transfer, transfer->height - 1).end};
}

/* The first offset of the range that the transfer touches. */
static uint64_t first_overlap(const struct ws_race_transfer *transfer, struct ws_range range)
{
    uint64_t first_end = transfer->start + transfer->width;
    uint64_t row = range.start < first_end ? 0 : (range.start - first_end) / transfer->pitch + 1;
    if (row >= transfer->height || !ws_ranges_overlap(row_of(transfer, row), range))
        return NO_OVERLAP;
    return WS_MAX(range.start, row_of(transfer, row).start);
}

static struct ws_party transfer_party(const struct ws_race_transfer *transfer)
{
    return (struct ws_party){.task = transfer->task, .writes = transfer->writes};
}

static void report(const struct side *side, struct ws_party earlier, uint64_t offset)
{
    struct ws_race race = {
        .sort = WS_RACE_PLAIN,
        .earlier = earlier,
        .later = side->party,
        .block = side->vantage.block,
        .allocation = side->allocation,
        .address = side->global->region.address + offset,
    };
    ws_report_race(side->checker, &race);
}

static void compare_with_transfer(const struct side *side, const struct ws_race_transfer *old)
{
    if (!(old->writes || side->transfer.writes) || old->task == side->task->id ||
        !ws_ranges_overlap(extent_of(old), extent_of(&side->transfer)) ||
        ws_task_is_known(side->checker, side->task->inherited, old->task))
        return;
    for (uint64_t row = 0; row < side->transfer.height; row++) {
        uint64_t offset = first_overlap(old, row_of(&side->transfer, row));
        if (offset != NO_OVERLAP) {
            report(side, transfer_party(old), offset);
            return;
        }
    }
}

static void compare_with_stamp(const struct side *side, const struct ws_stamp *old, uint64_t sector,
                               ws_byte_set overlap)
{
    const struct ws_roster *roster = &side->checker->roster;
    const struct ws_accessor *accessor = ws_stamp_accessor(roster, old);
    const struct ws_vantage *vantage = &side->vantage;
    if (ws_is_before_task(roster, side->task, old))
        return;
    struct ws_stamps observers = {0};
    if (accessor->plane == WS_STRONG_WRITES)
        observers = ws_ledger_stamps(&side->global->region.ledger, WS_STRONG_READS, sector);
    for (; overlap; overlap &= ~ws_unit_at(accessor, ws_first_byte(overlap))) {
        unsigned byte = ws_first_byte(overlap);
        ws_lanes lanes = ws_unordered_lanes(vantage, old, byte);
        if (lanes && !ws_was_observed(vantage, old, byte, observers))
            report(side, ws_stamp_party(roster, old, ws_first_lane(lanes)), sector * WS_SECTOR_BYTES + byte);
    }
}

static void compare_with_plane(const struct side *side, enum ws_plane plane, struct ws_range range)
{
    const struct ws_ledger *ledger = &side->global->region.ledger;
    for (uint64_t sector = range.start / WS_SECTOR_BYTES;
         ledger->planes[plane] && sector * WS_SECTOR_BYTES < range.end; sector++) {
        uint64_t at = sector * WS_SECTOR_BYTES, start = WS_MAX(range.start, at),
                 end = WS_MIN(range.end, at + WS_SECTOR_BYTES);
        struct ws_stamps stamps = ws_ledger_stamps(ledger, plane, sector);
        for (uint32_t i = 0; i < stamps.count; i++) {
            const struct ws_stamp *old = &stamps.items[i];
            if (ws_stamp_accessor(&side->checker->roster, old)->plane == plane)
                compare_with_stamp(side, old, sector, old->bytes & ws_byte_range(start - at, end - start));
        }
    }
}

static void compare_with_launches(const struct side *side)
{
    struct ws_race_region *region = &side->global->region;
    ws_log_flush(&region->log, &region->ledger, &side->checker->roster);
    for (uint64_t row = 0; row < side->transfer.height; row++) {
        for (enum ws_plane plane = 0; plane < WS_PLANE_COUNT; plane++) {
            if (side->transfer.writes || plane == WS_WEAK_WRITES || plane == WS_STRONG_WRITES)
                compare_with_plane(side, plane, row_of(&side->transfer, row));
        }
    }
}

static bool repeats(const struct side *side, const struct ws_race_transfer *old)
{
    const struct ws_race_transfer *now = &side->transfer;
    return old->start == now->start && old->width == now->width && old->height == now->height &&
           old->pitch == now->pitch && old->writes == now->writes &&
           ws_task_precedes(&side->checker->roster, old->task, side->task->task);
}

static void remember(const struct side *side)
{
    struct ws_global_region *global = side->global;
    size_t count = global->transfers.count;
    for (size_t i = count - WS_MIN(count, RECENT_TRANSFERS); i < count; i++) {
        if (repeats(side, &global->transfers.items[i])) {
            WS_VEC_REMOVE(&global->transfers, i);
            break;
        }
    }
    WS_VEC_PUSH(&global->transfers, side->transfer);
    ws_frontier_add(&global->transferrers, side->task->task);
    global->task = 0;
}

static void check_side(struct side side, const struct ws_span *span, bool writes)
{
    if (!span->allocation || !side.transfer.width || !side.transfer.height)
        return;
    side.allocation = span->allocation;
    side.global = ws_global_region(side.checker, span->allocation);
    side.transfer.task = side.task->id;
    side.transfer.writes = writes;
    side.transfer.start = span->address - side.global->region.address;
    side.transfer.pitch = WS_MAX(span->pitch, side.transfer.width);
    side.party = transfer_party(&side.transfer);
    side.vantage = (struct ws_vantage){side.checker, side.task, .known = side.task->inherited};

    if (!ws_frontier_precedes(&side.global->transferrers, side.task->task)) {
        WS_VEC_EACH (old, &side.global->transfers)
            compare_with_transfer(&side, old);
    }
    if (!ws_frontier_precedes(&side.global->launches, side.task->task))
        compare_with_launches(&side);
    remember(&side);
}

void ws_check_transfer(struct ws_race_checker *checker, const struct ws_running_task *task)
{
    struct side side = {.checker = checker, .task = task};
    if (task->task->kind == WS_TASK_COPY) {
        const struct ws_copy *copy = &task->task->copy;
        side.transfer = (struct ws_race_transfer){.width = copy->width, .height = copy->height};
        check_side(side, &copy->from, false);
        check_side(side, &copy->to, true);
    } else if (task->task->kind == WS_TASK_ROUTINE) {
        for (size_t i = 0; i < task->task->routine.touch_count; i++) {
            const struct ws_touched *touch = &task->task->routine.touches[i];
            side.transfer = (struct ws_race_transfer){.width = touch->width, .height = touch->height};
            check_side(side, &touch->span, touch->writes);
        }
    } else {
        const struct ws_fill *fill = &task->task->fill;
        side.transfer = (struct ws_race_transfer){.width = fill->width, .height = fill->height};
        check_side(side, &fill->to, true);
    }
}

void ws_check_free(struct ws_race_checker *checker, const struct ws_race_block *block,
                   const struct ws_heap_free *event)
{
    const struct ws_allocation *allocation = event->allocation;
    const struct ws_accessor *accessor = ws_accessors_intern_free(&checker->roster.accessors, event->place);
    struct ws_global_region *global = ws_global_region(checker, allocation);
    ws_known known = ws_thread_order(&block->warps[event->warp], event->lane)->acquired;
    struct side side = {
        .checker = checker,
        .task = block->task,
        .allocation = allocation,
        .global = global,
        .transfer = {.writes = true,
                     .start = allocation->address - global->region.address,
                     .width = allocation->size,
                     .height = 1},
        .party = {.task = block->task->id,
                  .writes = true,
                  .accessor = accessor,
                  .time = checker->now,
                  .home = block->id,
                  .by = {.block = block->id, .accessor = accessor->id, .warp = event->warp},
                  .lane = event->lane},
        .vantage = {checker, block->task, known, block, event->warp, event->lane},
    };
    compare_with_launches(&side);
}

/* The first byte that both the lane and the transfer touch. */
static uint64_t lane_overlap(const struct ws_footprint *footprint, unsigned lane,
                             const struct ws_race_transfer *transfer)
{
    if (footprint->length)
        return first_overlap(transfer, ws_footprint_extent(footprint));
    uint64_t start = ws_lane_offset(footprint, lane), end = start + footprint->accessor->size;
    uint64_t offset = first_overlap(transfer, (struct ws_range){start, end});
    while (offset != NO_OVERLAP && !(footprint->accessor->used_bytes >> (offset - start) & 1))
        offset = offset + 1 < end ? first_overlap(transfer, (struct ws_range){offset + 1, end}) : NO_OVERLAP;
    return offset;
}

static void compare_lanes(const struct ws_visit *visit, const struct ws_race_transfer *old)
{
    WS_EACH_LANE_IN (lane, visit->footprint.lanes) {
        uint64_t offset = lane_overlap(&visit->footprint, lane, old);
        if (offset == NO_OVERLAP ||
            ws_task_is_known(visit->checker, ws_thread_order(visit->warp, lane)->acquired, old->task))
            continue;
        struct ws_race race = ws_race_at(visit, lane, offset);
        race.earlier = transfer_party(old);
        ws_report_race(visit->checker, &race);
    }
}

void ws_check_against_transfers(const struct ws_visit *visit, struct ws_global_region *global)
{
    bool writes = visit->access->form->kind != WS_READ;
    struct ws_range extent = ws_footprint_extent(&visit->footprint), *clear = &global->clear_for[writes];
    if (clear->start <= extent.start && extent.end <= clear->end)
        return;

    *clear = (struct ws_range){0, UINT64_MAX};
    WS_VEC_EACH (old, &global->transfers) {
        if (!(old->writes || writes) ||
            ws_task_precedes(&visit->checker->roster, old->task, visit->block->task->task))
            continue;
        struct ws_range taken = extent_of(old);
        if (ws_ranges_overlap(taken, extent))
            compare_lanes(visit, old);
        if (taken.end <= extent.start)
            clear->start = WS_MAX(clear->start, taken.end);
        else
            clear->end = WS_MIN(clear->end, taken.start);
    }
}
