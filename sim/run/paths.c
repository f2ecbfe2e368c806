/* The reconvergence stack. */
#include "sim/run/warp.h"

static const struct ws_path *end_of_paths(const struct ws_warp *warp)
{
    return warp->paths.items + warp->paths.count;
}

ws_lanes ws_path_own_lanes(const struct ws_warp *warp, const struct ws_path *path)
{
    ws_lanes own = path->lanes;
    for (const struct ws_path *above = path + 1; above < end_of_paths(warp); above++)
        own &= ~above->lanes;
    return own;
}

struct ws_path *ws_path_of_lane(const struct ws_warp *warp, unsigned lane)
{
    struct ws_path *path = WS_VEC_LAST(&warp->paths);
    while (!(path->lanes & ws_lane_bit(lane)))
        path--;
    return path;
}

/* Lanes that have nothing left to do but end wait for nobody, so that nobody need wait for them. */
static bool only_ends(const struct ws_frame *frame, uint32_t pc)
{
    const struct ptx_insn *insn = &frame->code->function->insns[pc];
    return insn->guard.kind == PTX_OPERAND_NONE &&
           (insn->opcode == PTX_OP_EXIT || (insn->opcode == PTX_OP_RET && !frame->caller));
}

void ws_diverge(struct ws_warp *warp, struct ws_place split, uint32_t rejoin, const struct ws_side *sides,
                unsigned count)
{
    struct ws_path child = {.frame = warp->frame, .rejoin = rejoin, .split = split};
    if (rejoin == PTX_NO_INDEX || rejoin == warp->path->rejoin) {
        child.rejoin = warp->path->rejoin;
        WS_VEC_REMOVE(&warp->paths, warp->path - warp->paths.items);
    } else {
        warp->path->pc = rejoin;
    }
    struct ws_path ending = {.frame = warp->frame, .rejoin = PTX_NO_INDEX, .split = split};
    while (count--) {
        child.lanes = sides[count].lanes;
        child.pc = sides[count].pc;
        if (only_ends(child.frame, child.pc)) {
            ending.lanes |= child.lanes;
            ending.pc = child.pc;
        } else if (child.pc != child.rejoin) {
            WS_VEC_PUSH(&warp->paths, child);
        }
    }
    warp->has_parted = true;
    if (ending.lanes)
        WS_VEC_PUSH(&warp->paths, ending);
}

struct ws_path *ws_split_off(struct ws_warp *warp, struct ws_path *path, ws_lanes lanes)
{
    if (lanes == path->lanes)
        return path;
    struct ws_path part = *path;
    part.lanes = lanes;
    path->lanes &= ~lanes;
    WS_VEC_PUSH(&warp->paths, part);
    return WS_VEC_LAST(&warp->paths);
}

void ws_raise_path(struct ws_warp *warp, struct ws_path *path)
{
    struct ws_path raised = *path;
    WS_VEC_REMOVE(&warp->paths, path - warp->paths.items);
    WS_VEC_PUSH(&warp->paths, raised);
}

void ws_remove_lanes(struct ws_warp *warp, const struct ws_frame *frame, ws_lanes lanes)
{
    size_t kept = 0;
    WS_VEC_EACH (path, &warp->paths) {
        if (!frame || path->frame == frame)
            path->lanes &= ~lanes;
        if (path->lanes)
            warp->paths.items[kept++] = *path;
    }
    warp->paths.count = kept;
}

static const struct ws_path *first_child(const struct ws_path *parent)
{
    const struct ws_path *child = parent + 1;
    while (!(child->lanes & parent->lanes))
        child++;
    return child;
}

bool ws_release_waiting_lanes(struct ws_warp *warp)
{
    for (size_t i = warp->paths.count; i-- > 0;) {
        struct ws_path *parent = &warp->paths.items[i];
        ws_lanes waiting = ws_path_own_lanes(warp, parent);
        if (waiting && waiting != parent->lanes) {
            parent->split = first_child(parent)->split;
            ws_split_off(warp, parent, waiting);
            return true;
        }
    }
    return false;
}

/* NULL if it has none. */
static const struct ws_path *parent_of(const struct ws_warp *warp, const struct ws_path *path)
{
    for (const struct ws_path *below = path; below-- != warp->paths.items;) {
        if (below->lanes & path->lanes)
            return below;
    }
    return NULL;
}

static bool can_merge(const struct ws_warp *warp, const struct ws_path *a, const struct ws_path *b)
{
    return a->pc == b->pc && a->frame == b->frame && a->rejoin == b->rejoin && a->state == WS_PATH_READY &&
           b->state == WS_PATH_READY && ws_path_is_leaf(warp, a) == ws_path_is_leaf(warp, b) &&
           parent_of(warp, a) == parent_of(warp, b);
}

void ws_merge_paths(struct ws_warp *warp)
{
    for (size_t upper = warp->paths.count; upper-- > 1;) {
        for (size_t lower = 0; lower < upper; lower++) {
            if (can_merge(warp, &warp->paths.items[lower], &warp->paths.items[upper])) {
                warp->paths.items[lower].lanes |= warp->paths.items[upper].lanes;
                WS_VEC_REMOVE(&warp->paths, upper);
                break;
            }
        }
    }
}
