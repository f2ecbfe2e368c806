/* The findings about barriers that threads meet wrongly. */
#include "sim/run/barrier.h"
#include "sim/run/handlers.h"
#include "sim/run/report.h"

/* PTX ISA, "bar, barrier", leaves an aligned barrier undefined unless all threads take the same branches to
 * it. But "exit" releases it, and today's GPUs do, so this is only a warning. */
void ws_report_desertion(const struct ws_block *block, const struct ws_barrier *barrier,
                         const struct ws_desertion *desertion)
{
    const struct ws_warp *warp = &block->warps[barrier->first_thread / WS_WARP_SIZE];
    const struct ws_warp *deserter = &block->warps[desertion->thread / WS_WARP_SIZE];
    struct ws_place place = barrier->first_place;
    struct ws_stretch skipped = desertion->branch->deserted;
    bool is_skipped =
        place.context == desertion->place.context && place.pc >= skipped.first && place.pc < skipped.end;
    bool has_exited = !(deserter->live & ws_lane_bit(desertion->thread % WS_WARP_SIZE));
    struct ws_report report;
    if (!is_skipped || !has_exited ||
        (barrier->first_op->mode & (WS_BARRIER_ALIGNED | WS_BARRIER_COUNTED)) != WS_BARRIER_ALIGNED ||
        !ws_checks(block->grid, WS_KIND_BARRIER_DIVERGENCE) ||
        !ws_report_pair(&report, warp, WS_KIND_BARRIER_DIVERGENCE, barrier->first_place, desertion->place))
        return;
    report.finding.severity = WS_SEVERITY_WARNING;
    ws_report_lane(&report, warp, barrier->first_thread % WS_WARP_SIZE, barrier->first_place,
                   "barrier reached");
    ws_report_lane(&report, deserter, desertion->thread % WS_WARP_SIZE, desertion->place, "branch taken");
    WS_NOTE(
        &report,
        "the barrier opens only once those threads have exited, so they run on without waiting for the others");
    report.finding.help = "move the barrier out of the condition or loop on which the threads disagree";
    ws_report_end(&report, "some threads wait at barrier (1), while others skip it at (2) and go on working");
}

static const char *count_text(struct ws_arena *arena, uint32_t threads)
{
    return threads ? ws_arena_printf(arena, "%u threads", threads) : "the whole block";
}

static bool begin_mismatch(struct ws_report *report, const struct ws_warp *warp, const struct ws_path *path,
                           const struct ws_barrier *barrier)
{
    if (!ws_report_pair(report, warp, WS_KIND_BARRIER_DIVERGENCE, barrier->first_place, ws_path_place(path)))
        return false;
    ws_report_lane(report, &warp->block->warps[barrier->first_thread / WS_WARP_SIZE],
                   barrier->first_thread % WS_WARP_SIZE, barrier->first_place, "barrier reached");
    ws_report_lane(report, warp, ws_first_lane(path->lanes), ws_path_place(path), "barrier reached");
    return true;
}

/* Compares an arrival with the first one. Producers and consumers rightly meet from different places, but
 * they give a count or use the form that is not aligned. */
void ws_check_arrival(const struct ws_warp *warp, const struct ws_path *path, uint32_t number,
                      uint32_t threads)
{
    const struct ws_barrier *barrier = &warp->block->barriers[number];
    uint32_t first = barrier->first_op->mode, mine = path->waiting_op->mode;
    bool counts_differ = threads != barrier->threads;
    bool reductions_differ = (first ^ mine) & WS_BARRIER_REDUCES;
    bool places_differ = barrier->first_op != path->waiting_op &&
                         ((first | mine) & (WS_BARRIER_ALIGNED | WS_BARRIER_COUNTED)) == WS_BARRIER_ALIGNED;
    struct ws_report report;
    if (!(counts_differ || reductions_differ || places_differ) ||
        !begin_mismatch(&report, warp, path, barrier))
        return;
    if (counts_differ) {
        report.finding.help = "give every arrival at a barrier the same thread count";
        ws_report_end(&report, "barrier %u is for %s at (1), but for %s at (2)", number,
                      count_text(report.arena, barrier->threads), count_text(report.arena, threads));
    } else if (places_differ) {
        WS_NOTE(&report, "all threads that have not exited must reach the same `__syncthreads()`");
        report.finding.help = "move the barrier out of the condition or loop on which the threads disagree";
        ws_report_end(&report, "threads of a block meet barrier %u from different places, (1) and (2)",
                      number);
    } else {
        report.finding.help = "use the same kind of barrier in all threads";
        ws_report_end(&report, "(1) and (2) meet at barrier %u, but do not ask it for the same reduction",
                      number);
    }
}

/* PTX ISA, "bar, barrier", warns of any second instruction. But one that waits is left alone: a warpgroup
 * that takes turns with another gives itself the first turn that way. */
void ws_report_second_arrival(const struct ws_warp *warp, const struct ws_path *path, uint32_t number)
{
    struct ws_place place = ws_path_place(path);
    struct ws_report report;
    if (!ws_checks(warp->block->grid, WS_KIND_BARRIER_DIVERGENCE) ||
        !ws_report_pair(&report, warp, WS_KIND_BARRIER_DIVERGENCE, place, place))
        return;
    report.finding.severity = WS_SEVERITY_WARNING;
    ws_report_lane(&report, warp, ws_first_lane(path->lanes), place, "second arrival");
    WS_NOTE(&report, "both arrivals count, so the barrier can open without a warp that it should wait for");
    report.finding.help = "before it arrives again, let the warp wait at a second barrier for the other side";
    ws_report_end(&report, "a warp arrives at barrier %u twice before it opens", number);
}

void ws_report_split_barriers(struct ws_warp *warp)
{
    const struct ws_path *first = NULL;
    WS_VEC_EACH (path, &warp->paths) {
        if (!ws_gathers_at_barrier(path))
            continue;
        first = first ? first : path;
        uint32_t one = ws_barrier_number(warp, first), other = ws_barrier_number(warp, path);
        struct ws_report report;
        if (one == other || !ws_report_pair(&report, warp, WS_KIND_BARRIER_DIVERGENCE, ws_path_place(first),
                                            ws_path_place(path)))
            continue;
        ws_report_lane(&report, warp, ws_first_lane(first->lanes), ws_path_place(first), "barrier %u reached",
                       one);
        ws_report_lane(&report, warp, ws_first_lane(path->lanes), ws_path_place(path), "barrier %u reached",
                       other);
        WS_NOTE(&report, "a warp arrives at a barrier as a whole, so each part waits for the other");
        report.finding.help = "choose the barrier by warp, and not by thread";
        ws_report_end(&report, "lanes of one warp wait at different barriers, (1) and (2)");
    }
}
