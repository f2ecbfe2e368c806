/* Which points a stop of the engine meets, and what the command is told of that. */
#include "tools/debug/frames.h"
#include "tools/debug/state.h"

/* It has no context if the thread has ended. */
static struct ws_place place_of(const struct ws_debug_agent *agent, struct ws_focus focus)
{
    struct ws_arena arena = {0};
    struct ws_place *calls = NULL;
    size_t depth = ws_inspect_calls(agent->device, focus.warp, focus.lane, &arena, &calls);
    struct ws_place place = depth ? calls[depth - 1] : (struct ws_place){0};
    ws_arena_free(&arena);
    return place;
}

static const uint64_t *level_at(const struct ws_debug_agent *agent, const struct ws_tied_point *tied,
                                struct ws_focus focus)
{
    struct ws_place place = place_of(agent, focus);
    return place.context ? ws_map_find(&tied->levels, (uintptr_t)ws_insn_at(place)) : NULL;
}

static uint32_t user_frame(struct ws_debug_agent *agent, struct ws_focus focus)
{
    struct ws_place place = place_of(agent, focus);
    uint64_t *known = ws_map_at(&agent->points.user_frames, ws_hash_mix((uintptr_t)place.context, place.pc));
    if (!*known)
        *known = 1 + ws_user_frame(agent->device, focus);
    return *known - 1;
}

/* A condition that cannot be tested stops the run, so that a slip in it is seen. */
static ws_lanes satisfying(const struct ws_debug_agent *agent, const struct ws_tied_point *tied,
                           struct ws_focus focus, ws_lanes lanes, struct ws_error *error)
{
    if (!tied->condition || !lanes)
        return lanes;
    struct ws_value_scope scope = ws_scope_at(agent, focus);
    ws_lanes holds = 0;
    scope.lanes = lanes;
    return ws_evaluate_condition(&scope, tied->condition, &holds, error) == WS_OK ? holds : lanes;
}

static ws_lanes meeting_breakpoint(const struct ws_debug_agent *agent, const struct ws_tied_point *tied,
                                   const struct ws_stop *stop, struct ws_error *error)
{
    struct ws_focus focus = {.warp = stop->warp, .lane = ws_first_lane(stop->lanes)};
    const uint64_t *level = level_at(agent, tied, focus);
    if (level && tied->condition)
        ws_focus_on_level(agent->device, &focus, *level - 1);
    return level ? satisfying(agent, tied, focus, stop->lanes, error) : 0;
}

static ws_lanes meeting_watchpoint(struct ws_debug_agent *agent, const struct ws_tied_point *tied,
                                   const struct ws_stop *stop, struct ws_error *error)
{
    ws_lanes lanes =
        stop->lanes & (tied->point.kind == WS_WATCHPOINT ? stop->hit->changed : stop->hit->lanes);
    if (!lanes || !tied->condition)
        return lanes;
    struct ws_focus focus = {.warp = stop->warp, .lane = ws_first_lane(lanes)};
    focus.frame = user_frame(agent, focus);
    return satisfying(agent, tied, focus, lanes, error);
}

/* The lanes for which the point stops the run. */
static ws_lanes meeting(struct ws_debug_agent *agent, const struct ws_tied_point *tied,
                        const struct ws_stop *stop, struct ws_error *error)
{
    if (!tied->point.is_enabled)
        return 0;
    if (stop->reason == WS_STOP_LAUNCH_END)
        return tied->point.kind == WS_CATCHPOINT ? WS_ALL_LANES : 0;
    if (stop->reason == WS_STOP_WATCH)
        return tied->point.number == stop->hit->number ? meeting_watchpoint(agent, tied, stop, error) : 0;
    return tied->point.kind == WS_BREAKPOINT ? meeting_breakpoint(agent, tied, stop, error) : 0;
}

bool ws_points_confirm(struct ws_debug_agent *agent, struct ws_stop *stop)
{
    struct ws_error told_when_it_halts;
    ws_lanes lanes = 0;
    WS_VEC_EACH (tied, &agent->points.all)
        lanes |= meeting(agent, tied, stop, &told_when_it_halts);
    if (lanes)
        stop->lanes &= lanes;
    return lanes;
}

static struct ws_touch_note note_touch(const struct ws_tied_point *tied, const struct ws_watch_hit *hit,
                                       unsigned lane, struct ws_arena *arena)
{
    const struct ws_lane_touch *touch = &hit->touches[lane];
    uint64_t offset = touch->address - tied->watch.location.address;
    struct ws_value_part before = ws_shape_part(tied->shape, offset, touch->before, touch->size, arena);
    struct ws_value_part after = ws_shape_part(tied->shape, offset, touch->after, touch->size, arena);
    return (struct ws_touch_note){lane, ws_arena_printf(arena, "%s%s", tied->point.expression, after.path),
                                  touch->was_undefined ? "<undefined>" : before.text,
                                  touch->is_undefined ? "<undefined>" : after.text};
}

static void note_watch_hit(struct ws_exchange *exchange, const struct ws_tied_point *tied,
                           const struct ws_watch_hit *hit, ws_lanes lanes)
{
    struct ws_reply *reply = &exchange->reply;
    struct ws_debugged_launch launch = ws_launch_shape(exchange->agent->device, hit->warp.launch);
    WS_LIST_NEW(&exchange->arena, &reply->accesses, 1);
    reply->accesses.items[0] = (struct ws_access_note){
        .kind = hit->kind,
        .kernel = launch.kernel,
        .launch = launch.number,
        .threads = ws_lane_count(lanes),
        .block = ws_dim3_at(launch.grid, hit->warp.block),
        .thread = ws_dim3_at(launch.block, hit->warp.warp * WS_WARP_SIZE + ws_first_lane(lanes)),
        .code = ws_note_place(hit->place, &exchange->arena),
    };
    WS_LIST_NEW(&exchange->arena, &reply->touches, ws_lane_count(lanes));
    struct ws_touch_note *next = reply->touches.items;
    WS_EACH_LANE_IN (lane, lanes)
        *next++ = note_touch(tied, hit, lane, &exchange->arena);
}

static void focus_on_breakpoint(const struct ws_debug_agent *agent, const struct ws_tied_point *tied,
                                ws_lanes lanes, struct ws_focus *focus)
{
    ws_focus_on_lanes(agent->device, focus, lanes);
    ws_focus_on_level(agent->device, focus, *level_at(agent, tied, *focus) - 1);
    /* A condition that picks one thread says whom the user wants to follow. */
    focus->is_pinned |= tied->condition && ws_lane_count(lanes) == 1;
}

/* The engine has tested a watchpoint's condition just after the access, and may now stand before it. */
void ws_note_points(struct ws_exchange *exchange, const struct ws_stop *stop, struct ws_focus *focus)
{
    struct ws_debug_agent *agent = exchange->agent;
    struct ws_reply *reply = &exchange->reply;
    reply->points.items = WS_ARENA_NEW(&exchange->arena, uint32_t, agent->points.all.count);
    WS_VEC_EACH (tied, &agent->points.all) {
        ws_lanes lanes = meeting(agent, tied, stop, &exchange->error);
        if (stop->reason == WS_STOP_WATCH && tied->point.number == stop->hit->number)
            note_watch_hit(exchange, tied, stop->hit, lanes = stop->lanes);
        else if (lanes && stop->reason == WS_STOP_BREAKPOINT && !reply->points.count)
            focus_on_breakpoint(agent, tied, lanes, focus);
        if (lanes)
            reply->points.items[reply->points.count++] = tied->point.number;
    }
}
