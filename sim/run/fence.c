/* Fences. Under coherent memory one only tells the observers. */
#include "sim/run/grid.h"
#include "sim/run/handlers.h"
#include "sim/weak/weak.h"

const struct ws_op *ws_run_fence(struct ws_exec *exec, const struct ws_op *op)
{
    struct ws_warp *warp = ws_warp_of(exec);
    struct ws_place place = ws_place_of(warp, op);
    const struct ptx_insn *insn = ws_insn_at(place);
    struct ws_fence fence = {
        .place = place,
        .warp = warp->index,
        .lanes = exec->lanes,
        .scope = ws_scope_of(insn),
        .acquires = !ptx_has(insn, PTX_MOD_RELEASE),
        .releases = !ptx_has(insn, PTX_MOD_ACQUIRE),
    };
    WS_NOTIFY_BLOCK(warp->block, on_fence, &fence);
    if (warp->block->grid->is_weak)
        ws_weak_fence(warp, &fence);
    return op + 1;
}
