/* Who waits for what: warps, their paths and barriers. */
#include "tools/debug/state.h"

static struct ws_debugged_launch shape_of(const struct ws_task *task)
{
    return (struct ws_debugged_launch){task->launch_number, task->kernel_name, task->launch.grid,
                                       task->launch.block};
}

struct ws_debugged_launch ws_launch_shape(const struct ws_device *device, uint64_t launch)
{
    struct ws_arena arena = {0};
    struct ws_debugged_launch shape = {.number = launch, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    const struct ws_task **tasks = NULL;
    for (size_t i = ws_inspect_launches(device, &arena, &tasks); i--;) {
        if (tasks[i]->launch_number == launch)
            shape = shape_of(tasks[i]);
    }
    ws_arena_free(&arena);
    return shape;
}

uint32_t ws_missing_warps(const struct ws_device *device, struct ws_warp_id warp, uint32_t barrier)
{
    struct ws_arena arena = {0};
    struct ws_barrier_view *barriers = NULL;
    struct ws_warp_view view;
    uint32_t missing = 0;
    for (warp.warp = 0; ws_inspect_warp(device, warp, &view); warp.warp++)
        missing |= (uint32_t)(view.live != 0) << warp.warp;
    warp.warp = 0;
    for (size_t i = ws_inspect_barriers(device, warp, &arena, &barriers); i--;) {
        if (barriers[i].number == barrier)
            missing &= ~barriers[i].arrived;
    }
    ws_arena_free(&arena);
    return missing;
}

static const char *awaited_by(struct ws_exchange *exchange, struct ws_warp_id warp,
                              const struct ws_path_view *path)
{
    if (path->activity != WS_ACTIVITY_POLLING)
        return NULL;
    const char *name = ws_name_address(exchange, warp, path->polled_address);
    enum ptx_opcode opcode = ws_insn_at(path->polled_place)->opcode;
    if (!name)
        return opcode == PTX_OP_CLUSTER_WAIT ? "the rest of its cluster" : "the rest of its warpgroup";
    if (opcode == PTX_OP_MBARRIER_WAIT || opcode == PTX_OP_MBARRIER_WAIT_PARITY)
        return ws_arena_printf(&exchange->arena, "mbarrier %s", name);
    return ws_arena_printf(&exchange->arena, "%s to change", name);
}

struct ws_warp_note ws_note_warp(struct ws_exchange *exchange, const struct ws_warp_view *view)
{
    const struct ws_device *device = exchange->agent->device;
    struct ws_warp_note note = {.id = view->id,
                                .sm = view->sm,
                                .launched = view->launched,
                                .live = view->live,
                                .active = view->active,
                                .instructions = view->instructions,
                                .activity = view->activity,
                                .barrier = PTX_NO_INDEX};
    if (!view->live)
        return note;
    note.code = ws_note_place(view->place, &exchange->arena);
    struct ws_path_view *paths = NULL;
    for (size_t i = ws_inspect_paths(device, view->id, &exchange->arena, &paths); i--;) {
        if (!(paths[i].own_lanes & view->active))
            continue;
        note.barrier = paths[i].barrier;
        note.awaited = awaited_by(exchange, view->id, &paths[i]);
    }
    if (view->activity == WS_ACTIVITY_AT_BARRIER)
        note.awaited_warps = ws_missing_warps(device, view->id, note.barrier);
    return note;
}

struct ws_path_note ws_note_path(struct ws_exchange *exchange, struct ws_warp_id warp,
                                 const struct ws_path_view *path)
{
    struct ws_place rejoin = {path->rejoin == PTX_NO_INDEX ? NULL : path->place.context, path->rejoin};
    return (struct ws_path_note){
        .lanes = path->lanes,
        .own_lanes = path->own_lanes,
        .depth = path->depth,
        .activity = path->activity,
        .barrier = path->barrier,
        .awaited = awaited_by(exchange, warp, path),
        .code = ws_note_place(path->place, &exchange->arena),
        .rejoin = ws_note_place(rejoin, &exchange->arena),
        .split = ws_note_place(path->split, &exchange->arena),
    };
}

enum ws_status ws_answer_warps(struct ws_exchange *exchange)
{
    const struct ws_device *device = exchange->agent->device;
    struct ws_reply *reply = &exchange->reply;
    const struct ws_task **tasks = NULL;
    struct ws_warp_view *views = NULL;
    WS_LIST_NEW(&exchange->arena, &reply->launches, ws_inspect_launches(device, &exchange->arena, &tasks));
    for (size_t i = 0; i < reply->launches.count; i++)
        reply->launches.items[i] = shape_of(tasks[i]);
    WS_LIST_NEW(&exchange->arena, &reply->warps, ws_inspect_warps(device, &exchange->arena, &views));
    for (size_t i = 0; i < reply->warps.count; i++)
        reply->warps.items[i] = ws_note_warp(exchange, &views[i]);
    return WS_OK;
}

enum ws_status ws_answer_paths(struct ws_exchange *exchange)
{
    struct ws_warp_id warp = exchange->request->focus.warp;
    struct ws_reply *reply = &exchange->reply;
    struct ws_path_view *paths = NULL;
    WS_LIST_NEW(&exchange->arena, &reply->paths,
                ws_inspect_paths(exchange->agent->device, warp, &exchange->arena, &paths));
    for (size_t i = 0; i < reply->paths.count; i++)
        reply->paths.items[i] = ws_note_path(exchange, warp, &paths[i]);
    return WS_OK;
}

enum ws_status ws_answer_barriers(struct ws_exchange *exchange)
{
    const struct ws_device *device = exchange->agent->device;
    struct ws_warp_id warp = exchange->request->focus.warp;
    struct ws_reply *reply = &exchange->reply;
    struct ws_barrier_view *views = NULL;
    WS_LIST_NEW(&exchange->arena, &reply->barriers,
                ws_inspect_barriers(device, warp, &exchange->arena, &views));
    for (size_t i = 0; i < reply->barriers.count; i++)
        reply->barriers.items[i] = (struct ws_barrier_note){
            .number = views[i].number,
            .threads = views[i].threads,
            .arrived = views[i].arrived,
            .waiting = views[i].waiting,
            .missing = ws_missing_warps(device, warp, views[i].number),
            .code = ws_note_place(views[i].first_place, &exchange->arena),
        };
    reply->members.count = ws_inspect_cluster(device, warp, &exchange->arena, &reply->members.items);
    return WS_OK;
}

enum ws_status ws_answer_token(struct ws_exchange *exchange)
{
    struct ws_text token = {0};
    exchange->reply.has_edits = !ws_debugger_token(exchange->agent->debugger, &token);
    exchange->reply.text = ws_arena_strdup(&exchange->arena, ws_text_chars(&token));
    ws_text_free(&token);
    return WS_OK;
}
