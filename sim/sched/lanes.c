/* The choices within a warp: which side of a branch runs, whether lanes wait to rejoin, and whether they
 * stay together. A choice that does not fit the warp as it stands is ignored. */
#include "sim/sched/scheduler.h"

static void tell(struct ws_scheduler *scheduler, const struct ws_warp *warp, enum ws_choice_kind kind)
{
    const struct ws_path *path = WS_VEC_LAST(&warp->paths);
    if (scheduler->records & WS_RECORD_STORY)
        ws_story_aside(&scheduler->story, kind, warp, ws_path_place(path), path->lanes);
}

/* NULL if the lane has exited, or waits. */
static struct ws_path *ready_path_of(struct ws_warp *warp, uint64_t lane)
{
    if (lane >= WS_WARP_SIZE || !(warp->live & ws_lane_bit(lane)))
        return NULL;
    struct ws_path *path = ws_path_of_lane(warp, lane);
    return path->state == WS_PATH_READY ? path : NULL;
}

/* In lockstep a side runs to its end, so the only time to choose is straight after the branch. */
static bool may_change_sides(const struct ws_warp *warp, const struct ws_path *other)
{
    const struct ws_path *top = WS_VEC_LAST(&warp->paths);
    enum ptx_opcode next = ws_insn_at(ws_path_place(top))->opcode;
    bool is_sibling =
        other->split.context == top->split.context && other->split.pc == top->split.pc && other + 1 == top;
    return !warp->block->grid->is_lockstep ||
           (warp->has_parted && is_sibling && next != PTX_OP_RET && next != PTX_OP_EXIT);
}

static void choose_side(struct ws_scheduler *scheduler, struct ws_warp *warp, uint64_t lane)
{
    struct ws_path *path = ready_path_of(warp, lane);
    if (!path || path == WS_VEC_LAST(&warp->paths) || !ws_path_is_leaf(warp, path) ||
        !may_change_sides(warp, path))
        return;
    ws_raise_path(warp, path);
    tell(scheduler, warp, WS_CHOICE_SIDE);
}

static void run_alone(struct ws_warp *warp, uint64_t lane)
{
    struct ws_path *path = ready_path_of(warp, lane);
    if (path)
        ws_raise_path(warp, ws_split_off(warp, path, ws_lane_bit(lane)));
}

static void drift(struct ws_scheduler *scheduler, struct ws_warp *warp, ws_lanes lanes)
{
    struct ws_path *path = ws_next_path(warp);
    if (!(path->lanes & lanes) || !(path->lanes & ~lanes))
        return;
    path->split = ws_path_place(path);
    ws_split_off(warp, path, path->lanes & lanes);
    tell(scheduler, warp, WS_CHOICE_DRIFT);
}

struct ws_path *ws_choose_path(struct ws_scheduler *scheduler, struct ws_warp *warp)
{
    const struct ws_policy *policy = scheduler->policy;
    /* A state could never come back while the dice keep shuffling the warp's paths. */
    bool may_shape = policy->shape && (!scheduler->device->watch.is_on || scheduler->search);
    struct ws_lane_wishes wishes = may_shape ? policy->shape(scheduler, warp) : (struct ws_lane_wishes){0};
    bool is_free = ws_lanes_are_independent(warp->block->grid);
    if (is_free && ws_decide(warp, WS_CHOICE_RELEASE, wishes.release) && ws_release_waiting_lanes(warp))
        tell(scheduler, warp, WS_CHOICE_RELEASE);
    uint64_t side = ws_decide(warp, WS_CHOICE_SIDE, wishes.side);
    if (side)
        choose_side(scheduler, warp, side - 1);
    uint64_t lane = is_free ? ws_decide(warp, WS_CHOICE_LANE, wishes.lane) : 0;
    if (lane)
        run_alone(warp, lane - 1);
    ws_lanes ahead = is_free ? ws_decide(warp, WS_CHOICE_DRIFT, wishes.drift) : 0;
    if (ahead)
        drift(scheduler, warp, ahead);
    warp->has_parted = false;
    return ws_next_path(warp);
}
