/* A warp's turn: which of its paths runs, and what happens when none can.
 *
 * Under `stack` only the top of the stack runs. Under `its` any leaf does, and when all leaves wait or spin,
 * lanes that wait for them at a join are let go, since they may be what the leaves are waiting for. */
#include "sim/run/grid.h"
#include "sim/run/handlers.h"
#include "sim/timing/timing.h"
#include "sim/undefined/undefined.h"

enum {
    FUEL = 4096,
    /* A loop that polls nothing is taken for finite, and keeps its joins, for this many turns. */
    PATIENT_TURNS = 256,
};

/* A set of path states. */
typedef unsigned states;
#define STATE(name) (1u << WS_PATH_##name)

static struct ws_path *ready_leaf(struct ws_warp *warp)
{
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

WS_INLINE struct ws_path *next_path(struct ws_warp *warp)
{
    struct ws_path *top = WS_VEC_LAST(&warp->paths);
    return WS_LIKELY(top->state == WS_PATH_READY) ? top : ready_leaf(warp);
}

struct ws_path *ws_next_path(struct ws_warp *warp)
{
    return next_path(warp);
}

static bool looks_at_each_operation(const struct ws_warp *warp)
{
    return warp->stops_after_each | warp->is_steered | (warp->frame->taints.list.count != 0);
}

static bool needs_care(const struct ws_warp *warp)
{
    return looks_at_each_operation(warp) | warp->is_haltable;
}

static bool ends_step(const struct ws_warp *warp, const struct ws_op *op, enum ws_op_role role)
{
    if (op->pc == warp->step_pc)
        return false;
    return role == WS_OP_SWITCH_POINT || (warp->block->timing && ws_is_far_ahead(warp, op->pc));
}

static struct ws_halt *halt_of(const struct ws_warp *warp)
{
    return &warp->block->grid->device->halt;
}

/* An instruction is issued after the lanes that rejoin there have come. The markers before a switch point run
 * also in the step that ends there, which does not issue it. */
static bool issues(const struct ws_warp *warp, const struct ws_op *op)
{
    const struct ws_code *code = warp->frame->code;
    const struct ws_op *first = code->entries[op->pc], *own = op;
    if (op != first + (first->run == ws_run_join))
        return false;
    while (own->pc == op->pc && ws_role_of(code, own) == WS_OP_FOLLOWS)
        own++;
    return !warp->is_steered || own->pc != op->pc || !ends_step(warp, own, ws_role_of(code, own));
}

static bool halts_before(struct ws_warp *warp, const struct ws_op *op)
{
    const struct ws_code *code = warp->frame->code;
    struct ws_halt *halt = halt_of(warp);
    if ((--halt->countdown >= 0 && !code->marks[op->pc]) || !issues(warp, op))
        return false;
    ws_stop_before(warp, op->pc);
    warp->count_bias = -(int64_t)op->pc;
    warp->halted_lanes = warp->path->lanes;
    halt->warp = warp;
    if (halt->before_instruction && halt->before_instruction(halt->self, warp)) {
        warp->fuel++; /* Going on is charged for, and halting must not change the schedule. */
        warp->block->grid->is_stopped = true;
        return true;
    }
    if (halt->on_issue) {
        halt->on_issue(halt->tracer, warp);
        halt->countdown = 0;
    }
    warp->halted_lanes = 0;
    halt->warp = NULL;
    return false;
}

static const struct ws_op *run_one(struct ws_warp *warp, const struct ws_op *op)
{
    enum ws_op_role role = ws_role_of(warp->frame->code, op);
    bool is_in_step = warp->is_steered && role != WS_OP_FOLLOWS;
    if (warp->is_steered && warp->block->timing)
        ws_time_arrival(warp, op->pc);
    if (is_in_step && ends_step(warp, op, role)) {
        warp->is_at_switch_point = true;
        return ws_stop_before(warp, op->pc);
    }
    if (warp->is_haltable && halts_before(warp, op))
        return NULL;
    if (is_in_step)
        warp->step_pc = PTX_NO_INDEX;
    if (is_in_step && warp->block->timing)
        ws_time_instruction(warp, op->pc);
    warp->is_stepping = warp->stops_after_each || warp->frame->taints.list.count;
    if (warp->frame->taints.list.count)
        ws_track_operation(warp, op);
    op = op->run(&warp->exec, op);
    warp->is_stepping = false;
    return op;
}

/* Nearly at full speed, up to an operation at which the run might halt. That one is run with care. */
static const struct ws_op *run_haltably(struct ws_warp *warp, const struct ws_op *op)
{
    const bool *marks = warp->frame->code->marks;
    int64_t *countdown = &halt_of(warp)->countdown;
    while (op && *countdown > 0 && !marks[op->pc]) {
        --*countdown;
        op = op->run(&warp->exec, op);
    }
    return op ? run_one(warp, op) : NULL;
}

/* Returns where to go on at full speed, or NULL. */
static const struct ws_op *run_with_care(struct ws_warp *warp, const struct ws_op *op)
{
    const struct ws_code *code = warp->frame->code;
    warp->detour = NULL;
    warp->exec.chains = false;
    if (warp->is_haltable && halt_of(warp)->asks_each_path)
        halt_of(warp)->countdown = 0;
    while (op && needs_care(warp)) {
        op = looks_at_each_operation(warp) ? run_one(warp, op) : run_haltably(warp, op);
        if (WS_UNLIKELY(warp->detour)) {
            op = warp->detour;
            warp->detour = NULL;
        }
        if (op && warp->stops_after_each && op == code->entries[op->pc]) {
            warp->fuel++; /* As for a halt. */
            op = ws_stop_before(warp, op->pc);
        }
    }
    return op;
}

WS_INLINE void run_at_full_speed(struct ws_warp *warp, const struct ws_op *op)
{
    do {
        warp->exec.chains = true;
        do
            op = op->run(&warp->exec, op);
        while (op);
    } while (WS_UNLIKELY(warp->detour) && (op = run_with_care(warp, warp->detour)));
}

WS_INLINE void enter_path(struct ws_warp *warp, struct ws_path *path)
{
    struct ws_frame *frame = path->frame;
    ws_lanes lanes = path->lanes;
    warp->path = path;
    warp->frame = frame;
    warp->rejoin = path->rejoin;
    warp->count_bias = -(int64_t)path->pc;
    warp->exec.banks[WS_BANK_FRAME] = frame->registers;
    warp->exec.lanes = lanes;
    warp->exec.writable = lanes | ~frame->lanes;
}

WS_INLINE void run_path(struct ws_warp *warp, struct ws_path *path)
{
    const struct ws_op *op = path->frame->code->entries[path->pc];
    enter_path(warp, path);
    if (WS_LIKELY(!needs_care(warp)) || (op = run_with_care(warp, op)))
        run_at_full_speed(warp, op);
}

void ws_start_warps(struct ws_block *block)
{
    const struct ws_code *code = block->warps->root->code;
    const struct ws_op *first_op = code->entries[0];
    bool is_frame_empty = ws_frame_starts_empty(block->warps->root);
    for (struct ws_warp *warp = block->warps, *end = warp + block->info.warp_count; warp < end; warp++) {
        struct ws_path *path = warp->paths.items;
        struct ws_frame *root = warp->root;
        ws_lanes lanes = warp->launched;
        warp->live = root->lanes = lanes;
        warp->is_spinning = warp->is_gathering = warp->polls_host = warp->has_parted = warp->is_resting =
            false;
        warp->tired_turns = warp->halted_lanes = 0;
        warp->instructions = warp->slept_cycles = 0;
        if (warp->polls.count)
            warp->polls = (struct ws_polls){0};
        if (!is_frame_empty || root->taints.list.count)
            ws_frame_start(warp, root, lanes);
        *path = (struct ws_path){.frame = root, .rejoin = PTX_NO_INDEX, .lanes = lanes};
        warp->paths.count = 1;
        enter_path(warp, path);
        warp->resumes_at = needs_care(warp) ? NULL : first_op;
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

/* NULL if the warp has since been moved so that it is gone. */
static struct ws_path *take_halted_path(struct ws_warp *warp)
{
    struct ws_path *path = continuation(warp, warp->halted_lanes);
    warp->halted_lanes = 0;
    halt_of(warp)->warp = NULL;
    return path;
}

/* Returns whether the turn goes on. */
static bool resume_turn(struct ws_warp *warp)
{
    struct ws_path *path = take_halted_path(warp);
    if (path) {
        warp->fuel--;
        run_path(warp, path);
    }
    return !warp->block->grid->is_stopped;
}

static bool is_ready(const struct ws_warp *warp)
{
    return warp->block->ready & ws_lane_bit(warp->index);
}

__attribute__((noinline)) static enum ws_turn finish_turn(struct ws_warp *warp)
{
    const struct ws_grid *grid = warp->block->grid;
    while (is_ready(warp)) {
        struct ws_path *path = next_path(warp);
        if (WS_UNLIKELY(!path)) {
            if (!find_work(warp))
                return end_idle_turn(warp);
        } else if (WS_LIKELY(--warp->fuel >= 0)) { /* This bounds a turn of calls or of divergent loops. */
            run_path(warp, path);
        } else {
            ws_rest(warp, path);
        }
        if (WS_UNLIKELY(grid->is_stopped))
            return WS_TURN_STOPPED;
    }
    return warp->live ? WS_TURN_WAITING : WS_TURN_FINISHED;
}

__attribute__((noinline)) static enum ws_turn take_turn(struct ws_warp *warp)
{
    if (WS_LIKELY(!warp->halted_lanes))
        refresh(warp);
    else if (!resume_turn(warp))
        return WS_TURN_STOPPED;
    return finish_turn(warp);
}

/* Warps often do next to nothing from their start or a barrier to their end or the next, so such a turn skips
 * all that it can. */
WS_INLINE enum ws_turn take_quick_turn(struct ws_warp *warp, const struct ws_grid *grid)
{
    const struct ws_op *op = warp->resumes_at;
    warp->resumes_at = NULL;
    warp->is_resting = warp->has_polled = false;
    warp->fuel = FUEL - 1;
    run_at_full_speed(warp, op);
    if (WS_UNLIKELY(grid->is_stopped))
        return WS_TURN_STOPPED;
    if (warp->resumes_at)
        return WS_TURN_WAITING;
    return warp->live ? finish_turn(warp) : WS_TURN_FINISHED;
}

ws_warps ws_take_turns(struct ws_block *block, ws_warps warps, enum ws_turn *outcome)
{
    const struct ws_grid *grid = block->grid;
    enum ws_turn greatest = *outcome;
    for (; warps; warps &= warps - 1) {
        struct ws_warp *warp = &block->warps[ws_first_lane(warps)];
        enum ws_turn turn = WS_LIKELY(warp->resumes_at) ? take_quick_turn(warp, grid) : take_turn(warp);
        if (turn == WS_TURN_STOPPED)
            break;
        greatest = WS_MAX(greatest, turn);
    }
    *outcome = greatest;
    return warps;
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
    while (is_ready(warp)) {
        if (ws_next_path(warp))
            return true;
        if (!find_work(warp)) {
            *why_not = end_idle_turn(warp);
            break;
        }
    }
    return false;
}

static void run_step(struct ws_warp *warp, struct ws_path *path)
{
    ws_lanes lanes = path->lanes;
    while (path && --warp->fuel >= 0) {
        run_path(warp, path);
        path = continuation(warp, lanes);
    }
    if (path)
        ws_rest(warp, path);
}

void ws_warp_step(struct ws_warp *warp, struct ws_path *path)
{
    warp->step_pc = path->pc;
    warp->is_at_switch_point = false;
    run_step(warp, path);
}

void ws_warp_resume_step(struct ws_warp *warp)
{
    struct ws_path *path = take_halted_path(warp);
    if (path)
        run_step(warp, path);
}

void ws_run_out_of_turn(struct ws_warp *warp, struct ws_path *path)
{
    bool is_steered = warp->is_steered;
    int32_t fuel = warp->fuel;
    warp->is_steered = false;
    warp->fuel = FUEL;
    run_path(warp, path);
    warp->resumes_at = NULL;
    warp->fuel = fuel;
    warp->is_steered = is_steered;
}
