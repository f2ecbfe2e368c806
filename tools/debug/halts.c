/* From a stop of the engine to a halt: why, and whom to look at. */
#include "tools/debug/state.h"

static const enum ws_halt_reason reasons[] = {
    [WS_STOP_HOST] = WS_HALT_INTERRUPTED,        [WS_STOP_ARRIVED] = WS_HALT_STEPPED,
    [WS_STOP_BREAKPOINT] = WS_HALT_POINT,        [WS_STOP_WATCH] = WS_HALT_POINT,
    [WS_STOP_FINDING] = WS_HALT_FINDING,         [WS_STOP_FAILURE] = WS_HALT_FAILURE,
    [WS_STOP_INTERRUPTED] = WS_HALT_INTERRUPTED, [WS_STOP_BLOCKED] = WS_HALT_BLOCKED,
    [WS_STOP_EXITED] = WS_HALT_WARP_ENDED,       [WS_STOP_LAUNCH_END] = WS_HALT_LAUNCH_ENDED,
    [WS_STOP_NO_HISTORY] = WS_HALT_NO_HISTORY,
};

/* The warp that had the focus if it still lives, or else any that does. */
static struct ws_warp_id warp_of_interest(struct ws_exchange *exchange, struct ws_warp_id last)
{
    const struct ws_device *device = exchange->agent->device;
    const struct ws_task **launches = NULL;
    struct ws_warp_view view, *all = NULL;
    if (ws_inspect_warp(device, last, &view) && view.live)
        return last;
    size_t count = ws_inspect_warps(device, &exchange->arena, &all);
    for (size_t i = 0; i < count; i++) {
        if (all[i].live)
            return all[i].id;
    }
    if (ws_launch_shape(device, last.launch).kernel ||
        !ws_inspect_launches(device, &exchange->arena, &launches))
        return last;
    return (struct ws_warp_id){.launch = launches[0]->launch_number};
}

struct ws_focus ws_focus_after(struct ws_exchange *exchange, const struct ws_stop *stop)
{
    const struct ws_debug_agent *agent = exchange->agent;
    struct ws_focus last = agent->stepper.focus;
    struct ws_focus focus = {.warp = stop->has_warp ? stop->warp : warp_of_interest(exchange, last.warp)};
    if (ws_same_warp(focus.warp, last.warp)) {
        focus.lane = last.lane;
        focus.is_pinned = last.is_pinned;
    }
    if (stop->reason != WS_STOP_BLOCKED || !focus.is_pinned)
        ws_focus_on_lanes(agent->device, &focus, stop->has_warp ? stop->lanes : 0);
    focus.frame = ws_user_frame(agent->device, focus);
    return focus;
}

static enum ws_halt_reason reason_of_mark(struct ws_exchange *exchange, struct ws_focus focus)
{
    struct ws_debug_agent *agent = exchange->agent;
    if (ws_points_are_loose(&agent->points, focus.warp.launch))
        ws_points_tie(agent, focus);
    return exchange->reply.points.count ? WS_HALT_POINT
           : agent->wants_interrupt     ? WS_HALT_INTERRUPTED
                                        : WS_HALT_NONE;
}

static bool is_alive(struct ws_exchange *exchange, struct ws_focus focus)
{
    return ws_frames_of(exchange->agent->device, focus, &exchange->arena).count;
}

/* A thread that has exited has nothing to show. */
static void focus_on_survivor(struct ws_exchange *exchange, const struct ws_finding *finding,
                              struct ws_focus *focus)
{
    const struct ws_device *device = exchange->agent->device;
    for (uint32_t i = 0; i < finding->site_count && !is_alive(exchange, *focus); i++) {
        const struct ws_site *site = &finding->sites[i];
        struct ws_debugged_launch launch = ws_launch_shape(device, site->launch);
        uint64_t thread = ws_dim3_index(launch.block, site->thread);
        struct ws_focus other = {
            .warp = {site->launch, ws_dim3_index(launch.grid, site->block), thread / WS_WARP_SIZE},
            .lane = thread % WS_WARP_SIZE};
        other.frame = ws_user_frame(device, other);
        if (site->ptx_file && is_alive(exchange, other))
            *focus = other;
    }
}

static void note_arrival(struct ws_exchange *exchange, struct ws_focus *focus)
{
    const struct ws_debug_agent *agent = exchange->agent;
    ws_stepper_arrive(&agent->stepper, agent->device, focus);
    const struct ptx_function *callee = ws_stepper_callee(&agent->stepper, agent->device, *focus);
    if (callee)
        ws_note_result(exchange, *focus, callee);
}

bool ws_note_halt(struct ws_exchange *exchange, const struct ws_stop *stop)
{
    struct ws_debug_agent *agent = exchange->agent;
    struct ws_reply *reply = &exchange->reply;
    if ((stop->reason == WS_STOP_INTERRUPTED && !agent->wants_interrupt) ||
        (stop->reason == WS_STOP_BLOCKED && ws_stepper_lets_others_run(&agent->stepper)))
        return false;
    struct ws_focus focus = ws_focus_after(exchange, stop);
    reply->halt = reasons[stop->reason];
    if (stop->reason == WS_STOP_BREAKPOINT || stop->reason == WS_STOP_WATCH ||
        stop->reason == WS_STOP_LAUNCH_END)
        ws_note_points(exchange, stop, &focus);
    if (stop->reason == WS_STOP_BREAKPOINT)
        reply->halt = reason_of_mark(exchange, focus);
    else if (stop->reason == WS_STOP_ARRIVED)
        note_arrival(exchange, &focus);
    else if (stop->reason == WS_STOP_BLOCKED)
        ws_stepper_wait(&agent->stepper, agent->device, &focus);
    else if (stop->reason == WS_STOP_FINDING)
        focus_on_survivor(exchange, stop->finding, &focus);
    reply->finding = stop->finding ? stop->finding->key : 0;
    ws_note_standpoint(exchange, focus);
    return reply->halt != WS_HALT_NONE;
}
