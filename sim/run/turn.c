/* A warp's turn: which of its paths runs, and what happens when none can.
 *
 * Under `stack` only the top of the stack runs. Under `its` any leaf does, and when all leaves wait or spin,
 * lanes that wait for them at a join are let go, since they may be what the leaves are waiting for. */
#include "sim/run/grid.h"
#include "sim/undefined/undefined.h"

enum {
    FUEL = 4096,
    /* A loop that polls nothing is taken for finite, and keeps its joins, for this many turns. */
    PATIENT_TURNS = 256,
};

/* A set of path states. */
typedef unsigned states;
#define STATE(name) (1u << WS_PATH_##name)

struct ws_path *ws_next_path(struct ws_warp *warp)
{
    struct ws_path *top = WS_VEC_LAST(&warp->paths);
    if (WS_LIKELY(top->state == WS_PATH_READY))
        return top;
    if (warp->block->grid->is_lockstep)
        return NULL;
    ws_lanes above = 0;
    for (size_t i = warp->paths.count; i-- > 0;) {
        struct ws_path *path = &warp->paths.items[i];
        if (path->state == WS_PATH_READY && !(path->lanes & above))
            return path;
        above |= path->lanes;
    }
    return NULL;
}

static bool needs_care(const struct ws_warp *warp)
{
    return warp->stops_after_each | warp->is_steered | (warp->frame->taints.list.count != 0);
}

static bool ends_step(struct ws_warp *warp, const struct ws_op *op, enum ws_op_role role)
{
    warp->is_at_switch_point = role == WS_OP_SWITCH_POINT && op->pc != warp->step_pc;
    warp->step_pc = PTX_NO_INDEX;
    return warp->is_at_switch_point;
}

/* Looks at each operation before it runs. Returns where to go on at full speed, or NULL. */
static const struct ws_op *run_with_care(struct ws_warp *warp, const struct ws_op *op)
{
    const struct ws_code *code = warp->frame->code;
    warp->detour = NULL;
    while (op && needs_care(warp)) {
        enum ws_op_role role = ws_role_of(code, op);
        if (warp->is_steered && role != WS_OP_FOLLOWS && ends_step(warp, op, role)) {
            op = ws_stop_before(warp, op->pc);
            break;
        }
        warp->is_stepping = warp->stops_after_each || warp->frame->taints.list.count;
        if (warp->frame->taints.list.count)
            ws_track_operation(warp, op);
        op = op->run(&warp->exec, op);
        if (WS_UNLIKELY(warp->detour)) {
            op = warp->detour;
            warp->detour = NULL;
        }
        if (op && warp->stops_after_each && op == code->entries[op->pc]) {
            warp->fuel++; /* Going on is charged for, and stopping here must not change the schedule. */
            op = ws_stop_before(warp, op->pc);
        }
    }
    warp->is_stepping = false;
    return op;
}

WS_INLINE void run_path(struct ws_warp *warp, struct ws_path *path)
{
    struct ws_frame *frame = path->frame;
    struct ws_exec *exec = &warp->exec;
    warp->path = path;
    warp->frame = frame;
    warp->rejoin = path->rejoin;
    warp->count_bias = -(int64_t)path->pc;
    exec->banks[WS_BANK_FRAME] = frame->registers;
    exec->lanes = path->lanes;
    exec->writable = path->lanes | ~frame->lanes;

    const struct ws_op *op = frame->code->entries[path->pc];
    if (WS_UNLIKELY(needs_care(warp)))
        op = run_with_care(warp, op);
    while (op) {
        do
            op = op->run(exec, op);
        while (op);
        if (WS_UNLIKELY(warp->detour))
            op = run_with_care(warp, warp->detour);
    }
}

void ws_rest(struct ws_warp *warp, struct ws_path *path)
{
    path->state = warp->fuel < 0 ? WS_PATH_TIRED : WS_PATH_SPINNING;
    if (warp->fuel < 0)
        warp->fuel = FUEL;
    warp->is_spinning = false;
    warp->is_resting = true;
    warp->rest_signals = warp->block->grid->device->signals;
}

static void wake(struct ws_warp *warp, states resting)
{
    WS_VEC_EACH (path, &warp->paths) {
        if (resting >> path->state & 1)
            path->state = WS_PATH_READY;
    }
}

static states states_of(const struct ws_warp *warp)
{
    states all = 0;
    WS_VEC_EACH (path, &warp->paths)
        all |= 1u << path->state;
    return all;
}

static bool may_wait_for_own_lanes(const struct ws_warp *warp, states all)
{
    if (all & STATE(SPINNING))
        return true;
    return all & STATE(TIRED) ? warp->has_polled || warp->tired_turns >= PATIENT_TURNS
                              : all & STATE(GATHERING);
}

/* No path is ready. Returns whether it could change that. */
static bool find_work(struct ws_warp *warp)
{
    const struct ws_grid *grid = warp->block->grid;
    states all = states_of(warp);
    if (all & STATE(SPINNING) && grid->device->signals != warp->rest_signals) {
        wake(warp, STATE(SPINNING));
        return true;
    }
    if (!grid->is_lockstep && may_wait_for_own_lanes(warp, all) && ws_release_waiting_lanes(warp))
        return true;
    return !(all & (STATE(SPINNING) | STATE(TIRED))) && ws_give_up_gathering(warp);
}

static enum ws_turn end_idle_turn(struct ws_warp *warp)
{
    states all = states_of(warp);
    warp->tired_turns = all & STATE(TIRED) ? warp->tired_turns + 1 : 0;
    if (all & STATE(TIRED))
        return WS_TURN_BUSY;
    if (all & STATE(SPINNING))
        return WS_TURN_POLLING;
    warp->block->ready &= ~ws_lane_bit(warp->index);
    return WS_TURN_WAITING;
}

WS_INLINE void refresh(struct ws_warp *warp)
{
    if (WS_UNLIKELY(warp->is_resting))
        wake(warp, STATE(SPINNING) | STATE(TIRED));
    warp->is_resting = warp->has_polled = false;
    warp->fuel = FUEL;
}

enum ws_turn ws_warp_turn(struct ws_warp *warp)
{
    const struct ws_block *block = warp->block;
    refresh(warp);
    while (block->ready & ws_lane_bit(warp->index)) {
        struct ws_path *path = ws_next_path(warp);
        if (WS_UNLIKELY(!path)) {
            if (!find_work(warp))
                return end_idle_turn(warp);
        } else if (WS_LIKELY(--warp->fuel >= 0)) { /* This bounds a turn of calls or of divergent loops. */
            run_path(warp, path);
        } else {
            ws_rest(warp, path);
        }
        if (WS_UNLIKELY(block->grid->is_stopped))
            return WS_TURN_STOPPED;
    }
    return warp->live ? WS_TURN_WAITING : WS_TURN_FINISHED;
}

void ws_warp_wake(struct ws_warp *warp, bool is_new_round)
{
    if (is_new_round)
        refresh(warp);
    else
        wake(warp, STATE(SPINNING));
}

bool ws_warp_can_step(struct ws_warp *warp, enum ws_turn *why_not)
{
    *why_not = WS_TURN_WAITING;
    while (warp->block->ready & ws_lane_bit(warp->index)) {
        if (ws_next_path(warp))
            return true;
        if (!find_work(warp)) {
            *why_not = end_idle_turn(warp);
            break;
        }
    }
    return false;
}

/* The path in which exactly these lanes can go on, or NULL. */
static struct ws_path *continuation(struct ws_warp *warp, ws_lanes lanes)
{
    if (warp->is_at_switch_point || warp->block->grid->is_stopped || lanes & ~warp->live)
        return NULL;
    struct ws_path *path = ws_path_of_lane(warp, ws_first_lane(lanes));
    bool goes_on = path->lanes == lanes && path->state == WS_PATH_READY && ws_path_is_leaf(warp, path) &&
                   warp->block->ready & ws_lane_bit(warp->index);
    return goes_on && (!warp->block->grid->is_lockstep || path == WS_VEC_LAST(&warp->paths)) ? path : NULL;
}

void ws_warp_step(struct ws_warp *warp, struct ws_path *path)
{
    ws_lanes lanes = path->lanes;
    warp->step_pc = path->pc;
    warp->is_at_switch_point = false;
    while (path && --warp->fuel >= 0) {
        run_path(warp, path);
        path = continuation(warp, lanes);
    }
    if (path)
        ws_rest(warp, path);
}

void ws_exit_lanes(struct ws_warp *warp)
{
    struct ws_block *block = warp->block;
    ws_lanes lanes = warp->path->lanes;
    warp->live &= ~lanes;
    warp->exit_split = warp->path->split;
    ws_remove_lanes(warp, NULL, lanes);
    for (struct ws_frame *frame = warp->frame, *caller; frame; frame = caller) {
        caller = frame->caller;
        ws_frame_leave(block->grid, frame, lanes);
    }
    if (warp->live) {
        ws_complete_gathers(warp);
        return;
    }
    block->live &= ~ws_lane_bit(warp->index);
    block->ready &= ~ws_lane_bit(warp->index);
    if (block->busy_barriers)
        ws_recount_barriers(block);
}
