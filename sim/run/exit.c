/* The end of a warp's lanes. */
#include "sim/async/cluster.h"
#include "sim/run/handlers.h"

static void leave_frames(struct ws_warp *warp, ws_lanes lanes)
{
    ws_remove_lanes(warp, NULL, lanes);
    for (struct ws_frame *frame = warp->frame, *caller; frame; frame = caller) {
        caller = frame->caller;
        ws_frame_leave(warp->block->grid, frame, lanes);
    }
}

WS_INLINE void retire(struct ws_block *block, const struct ws_warp *warp)
{
    ws_warps others = ~ws_lane_bit(warp->index);
    block->live &= others;
    block->ready &= others;
}

__attribute__((noinline)) static const struct ws_op *exit_in_full(struct ws_warp *warp,
                                                                  const struct ws_op *op)
{
    struct ws_block *block = warp->block;
    struct ws_place place = ws_place_of(warp, op);
    ws_lanes lanes = warp->path->lanes;
    warp->live &= ~lanes;
    warp->exit_split = warp->path->split;
    leave_frames(warp, lanes);
    if (warp->live) {
        ws_complete_gathers(warp);
    } else {
        retire(block, warp);
        ws_recount_barriers(block);
    }
    if (block->grid->is_asynchronous)
        ws_after_exit(warp, place, warp->exec.lanes);
    return NULL;
}

const struct ws_op *ws_run_exit(struct ws_exec *exec, const struct ws_op *op)
{
    struct ws_warp *warp = ws_warp_of(exec);
    struct ws_block *block = warp->block;
    struct ws_frame *frame = warp->frame;
    bool is_simple = warp->path->lanes == warp->live && !frame->caller && !block->busy_barriers &&
                     !block->grid->is_asynchronous;
    ws_stop_before(warp, op->pc + 1);
    if (WS_UNLIKELY(!is_simple))
        return exit_in_full(warp, op);
    warp->exit_split = warp->path->split;
    warp->live = frame->lanes = 0;
    warp->paths.count = 0;
    retire(block, warp);
    return NULL;
}
