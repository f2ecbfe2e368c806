/* Reports a warp that comes with lanes missing to a line where the user expects it whole. */
#include "sim/run/handlers.h"
#include "sim/run/report.h"

static void report_missing_lanes(const struct ws_warp *warp, struct ws_place place, struct ws_place split)
{
    ws_lanes present = warp->exec.lanes;
    struct ws_report report;
    if (!ws_report_pair(&report, warp, WS_KIND_NOT_CONVERGED, place, split))
        return;
    ws_report_lane(&report, warp, ws_first_lane(present), place, "reached with %s",
                   ws_lanes_text(report.arena, present));
    ws_report_lane(&report, warp, ws_first_lane(present), split, "branch taken");
    WS_VEC_EACH (path, &warp->paths) {
        ws_lanes lanes = ws_path_own_lanes(warp, path) & ~present;
        if (lanes)
            ws_report_lane(&report, warp, ws_first_lane(lanes), ws_path_place(path), "%s %s here, reached",
                           ws_lanes_text(report.arena, lanes), ws_lane_count(lanes) == 1 ? "is" : "are");
    }
    ws_lanes exited = warp->launched & ~warp->live;
    if (exited)
        WS_NOTE(&report, "%s %s exited", ws_lanes_text(report.arena, exited),
                ws_lane_count(exited) == 1 ? "has" : "have");
    report.finding.help = "move the line out of the branch, or call `__syncwarp()` in all lanes before it";
    ws_report_end(&report, "a warp reaches (1) without %s, since it parted at (2)",
                  ws_lanes_text(report.arena, warp->launched & ~present));
}

/* Lanes that have exited are missing too: in PTX, skipping a kernel's last `if` is an early return. Lanes
 * that only this instruction's guard left out are not. */
const struct ws_op *ws_run_expect_converged(struct ws_exec *exec, const struct ws_op *op)
{
    const struct ws_warp *warp = ws_warp_of(exec);
    struct ws_place place = ws_place_of(warp, op);
    if (exec->lanes == warp->launched || !ws_checks(warp->block->grid, WS_KIND_NOT_CONVERGED))
        return op + 1;
    struct ws_place split = exec->lanes == warp->live ? warp->exit_split : warp->path->split;
    bool parted_here =
        split.context == place.context && split.pc == place.pc && ws_insn_at(place)->opcode != PTX_OP_BRA;
    if (!parted_here)
        report_missing_lanes(warp, place, split.context ? split : place);
    return op + 1;
}
