/* Gathers the lanes that a `.sync` instruction's mask names, and reports masks that don't match who comes.
 *
 * PTX ISA, "shfl.sync": a lane waits until every lane of its mask that has not exited runs an instruction
 * with the same qualifiers and the same mask. It need not be the same instruction. */
#include "sim/matrix/aligned.h"
#include "sim/run/collective.h"
#include "sim/run/handlers.h"
#include "sim/run/report.h"

static bool is_collecting(const struct ws_path *path)
{
    return path->state == WS_PATH_GATHERING && !ws_is_barrier(ws_insn_at(ws_path_place(path))) &&
           !ws_insn_at(ws_path_place(path))->matrix;
}

static bool same_kind(const struct ptx_insn *a, const struct ptx_insn *b)
{
    return a->opcode == b->opcode && a->type == b->type &&
           !memcmp(&a->modifiers, &b->modifiers, sizeof a->modifiers);
}

/* The forms from before Volta have no mask, and take whichever lanes are running. */
static ws_lanes mask_of(const struct ws_warp *warp, const struct ws_path *path, unsigned lane)
{
    const struct ptx_insn *insn = ws_insn_at(ws_path_place(path));
    if (!ptx_has(insn, PTX_MOD_SYNC))
        return path->lanes;
    ws_operand mask = path->waiting_op->args[insn->dst_count + insn->src_count - 1];
    return ((const uint32_t *)ws_frame_register(warp, path->frame, mask))[lane];
}

static void join_meeting(struct ws_meeting *meeting, const struct ws_path *path)
{
    meeting->present |= path->lanes;
    WS_EACH_LANE_IN (lane, path->lanes) {
        meeting->paths[lane] = path;
        meeting->members[lane] = mask_of(meeting->warp, path, lane) & meeting->warp->live;
    }
}

/* Everyone who has gathered at the same kind of instruction as this path. */
static void find_meeting(struct ws_meeting *meeting, struct ws_warp *warp, const struct ws_path *first)
{
    meeting->warp = warp;
    meeting->insn = ws_insn_at(ws_path_place(first));
    meeting->present = 0;
    WS_VEC_EACH (path, &warp->paths) {
        if (is_collecting(path) && same_kind(meeting->insn, ws_insn_at(ws_path_place(path))))
            join_meeting(meeting, path);
    }
}

/* The lanes present that have the same members as this one. */
static ws_lanes like_minded(const struct ws_meeting *meeting, unsigned lane)
{
    ws_lanes lanes = 0;
    WS_EACH_LANE_IN (other, meeting->present)
        lanes |= (ws_lanes)(meeting->members[other] == meeting->members[lane]) << other;
    return lanes;
}

/* Lanes that run together with a like-minded one count as having come even with another mask. */
static ws_lanes awaited_by(const struct ws_meeting *meeting, unsigned lane)
{
    ws_lanes awaited = meeting->members[lane];
    WS_EACH_LANE_IN (other, like_minded(meeting, lane))
        awaited &= ~meeting->paths[other]->lanes;
    return awaited;
}

static ws_lanes complete_lanes(const struct ws_meeting *meeting)
{
    ws_lanes complete = 0;
    for (ws_lanes rest = meeting->present; rest;) {
        unsigned lane = ws_first_lane(rest);
        ws_lanes alike = like_minded(meeting, lane);
        complete |= awaited_by(meeting, lane) ? 0 : alike;
        rest &= ~alike;
    }
    return complete;
}

static void finish(const struct ws_meeting *meeting, ws_lanes lanes)
{
    struct ws_warp *warp = meeting->warp;
    ws_perform_collective(meeting, lanes);
    for (size_t i = warp->paths.count; i-- > 0;) {
        struct ws_path *path = &warp->paths.items[i];
        if (path->state == WS_PATH_GATHERING && path->lanes & lanes) {
            path = ws_split_off(warp, path, path->lanes & lanes);
            path->state = WS_PATH_READY;
            path->pc++;
        }
    }
}

static bool complete_one_meeting(struct ws_warp *warp)
{
    WS_VEC_EACH (path, &warp->paths) {
        if (!is_collecting(path))
            continue;
        struct ws_meeting meeting;
        find_meeting(&meeting, warp, path);
        ws_lanes complete = complete_lanes(&meeting);
        if (complete) {
            finish(&meeting, complete);
            ws_merge_paths(warp);
            return true;
        }
    }
    return false;
}

void ws_complete_gathers(struct ws_warp *warp)
{
    if (!warp->is_gathering)
        return;
    while (complete_one_meeting(warp))
        continue;
    ws_try_barrier(warp);
    warp->is_gathering = false;
    WS_VEC_EACH (path, &warp->paths)
        warp->is_gathering |= path->state == WS_PATH_GATHERING;
}

static void report_mask_site(struct ws_report *report, const struct ws_meeting *meeting, unsigned lane)
{
    const struct ws_path *path = meeting->paths[lane];
    ws_report_lane(report, meeting->warp, lane, ws_path_place(path), "mask 0x%08x given",
                   mask_of(meeting->warp, path, lane));
}

static void report_absent_lanes(const struct ws_meeting *meeting, unsigned lane, ws_lanes absent)
{
    const struct ws_warp *warp = meeting->warp;
    const struct ws_path *other = ws_path_of_lane(warp, ws_first_lane(absent));
    struct ws_place place = ws_path_place(meeting->paths[lane]);
    struct ws_report report;
    if (!ws_report_pair(&report, warp, WS_KIND_WARP_MASK, place, ws_path_place(other)))
        return;
    report_mask_site(&report, meeting, lane);
    if (meeting->present & ws_lane_bit(ws_first_lane(absent)))
        report_mask_site(&report, meeting, ws_first_lane(absent));
    else
        ws_report_lane(&report, warp, ws_first_lane(absent), ws_path_place(other), "reached instead");
    if (meeting->paths[lane]->split.context)
        WS_NOTE(&report, "the warp parted at %s", ws_place_name(meeting->paths[lane]->split, report.arena));
    WS_NOTE(&report, "a GPU may hang here; warpsim goes on without those lanes");
    report.finding.help =
        "take the mask from `__ballot_sync` before the branch, or bring all those lanes here";
    ws_report_end(&report, "the mask at (1) names %s, which never come%s to it",
                  ws_lanes_text(report.arena, absent), ws_lane_count(absent) == 1 ? "s" : "");
}

/* The masks of lanes that run an instruction together must each hold their own lane, and must agree. */
static void check_masks(const struct ws_meeting *meeting)
{
    struct ws_report report;
    for (ws_lanes rest = meeting->present; rest;) {
        unsigned lane = ws_first_lane(rest);
        ws_lanes alike = like_minded(meeting, lane), members = meeting->members[lane];
        ws_lanes outsiders = alike & ~members, dissenters = members & meeting->present & ~alike;
        struct ws_place place = ws_path_place(meeting->paths[lane]);
        rest &= ~alike;
        if (!(outsiders | dissenters) ||
            !ws_report_pair(&report, meeting->warp, WS_KIND_WARP_MASK, place, place))
            continue;
        report_mask_site(&report, meeting, outsiders ? ws_first_lane(outsiders) : lane);
        if (outsiders) {
            report.finding.help = "only the lanes in the mask may make the call";
            ws_report_end(&report, "the mask at (1) leaves out %s, which take%s part",
                          ws_lanes_text(report.arena, outsiders), ws_lane_count(outsiders) == 1 ? "s" : "");
        } else {
            report_mask_site(&report, meeting, ws_first_lane(dissenters));
            report.finding.help = "every lane that a mask names must give that same mask";
            ws_report_end(&report, "the mask at (1) names a lane that gives another mask, at (2)");
        }
    }
}

bool ws_give_up_gathering(struct ws_warp *warp)
{
    WS_VEC_EACH (path, &warp->paths) {
        if (!is_collecting(path))
            continue;
        if (!ws_checks(warp->block->grid, WS_KIND_WARP_MASK))
            return false; /* Nobody would hear why the result is wrong, so it ends as a deadlock. */
        struct ws_meeting meeting;
        find_meeting(&meeting, warp, path);
        unsigned lane = ws_first_lane(path->lanes);
        report_absent_lanes(&meeting, lane, awaited_by(&meeting, lane));
        finish(&meeting, like_minded(&meeting, lane));
        return true;
    }
    if (!ws_give_up_aligning(warp))
        ws_report_split_barriers(warp);
    return false;
}

const struct ws_op *ws_run_collective(struct ws_exec *exec, const struct ws_op *op)
{
    struct ws_warp *warp = ws_warp_of(exec);
    const struct ws_grid *grid = warp->block->grid;
    ws_wait_at(warp, op, WS_PATH_GATHERING);
    struct ws_meeting meeting = {.warp = warp, .insn = ws_insn_at(ws_path_place(warp->path))};
    join_meeting(&meeting, warp->path);
    if (ws_checks(grid, WS_KIND_WARP_MASK))
        check_masks(&meeting);

    ws_lanes named = 0;
    WS_EACH_LANE_IN (lane, meeting.present) {
        ws_lanes absent = meeting.members[lane] & ~meeting.present;
        if (grid->is_lockstep && absent & ~named && ws_checks(grid, WS_KIND_WARP_MASK))
            report_absent_lanes(&meeting, lane, absent);
        named |= meeting.members[lane];
    }
    if (grid->is_lockstep || !(named & ~meeting.present)) {
        finish(&meeting, meeting.present);
        /* Going on is charged for. The vector form goes on for free, and schedules must agree. */
        warp->fuel++;
    } else {
        ws_complete_gathers(warp);
    }
    return NULL;
}
