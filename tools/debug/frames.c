#include "tools/debug/frames.h"

#include <inttypes.h>

#include "base/library.h"
#include "tools/debug/state.h"

enum { LONGEST_ARGUMENT = 40 };

struct ws_thread_frames ws_frames_of(const struct ws_device *device, struct ws_focus focus,
                                     struct ws_arena *arena)
{
    WS_VEC(struct ws_thread_frame) all = {0};
    struct ws_place *calls = NULL;
    struct ws_levels levels;
    for (uint32_t depth = ws_inspect_calls(device, focus.warp, focus.lane, arena, &calls); depth--;) {
        ws_levels_of(calls[depth].context->module, ws_insn_at(calls[depth]), &levels);
        for (uint32_t level = WS_MAX(levels.count, 1); level--;)
            WS_VEC_PUSH(&all, (struct ws_thread_frame){calls[depth], depth, level,
                                                       levels.count ? levels.at[level] : NULL});
    }
    struct ws_thread_frames frames = {0};
    if (all.count) {
        uint32_t hidden = WS_MIN(focus.hidden, all.items[0].level);
        frames.count = all.count - hidden;
        frames.items = ws_arena_copy(arena, all.items + hidden, frames.count * sizeof *all.items);
    }
    WS_VEC_FREE(&all);
    return frames;
}

const struct ws_thread_frame *ws_focused_frame(struct ws_thread_frames frames, struct ws_focus focus)
{
    return frames.count ? &frames.items[WS_MIN(focus.frame, frames.count - 1)] : NULL;
}

static bool is_users(const struct ws_thread_frame *frame)
{
    return frame->position && ws_library_of_file(frame->position->file) == WS_NO_LIBRARY;
}

uint32_t ws_user_frame(const struct ws_device *device, struct ws_focus focus)
{
    struct ws_arena arena = {0};
    struct ws_thread_frames frames = ws_frames_of(device, focus, &arena);
    uint32_t index = 0;
    while (index < frames.count && !is_users(&frames.items[index]))
        index++;
    ws_arena_free(&arena);
    return index < frames.count ? index : 0;
}

void ws_focus_on_lanes(const struct ws_device *device, struct ws_focus *focus, ws_lanes lanes)
{
    struct ws_warp_view view;
    if (!lanes && ws_inspect_warp(device, focus->warp, &view))
        lanes = view.active;
    if (!lanes || (lanes & ws_lane_bit(focus->lane)))
        return;
    focus->lane = ws_first_lane(lanes);
    focus->is_pinned = false;
}

void ws_focus_on_level(const struct ws_device *device, struct ws_focus *focus, uint32_t level)
{
    struct ws_arena arena = {0};
    focus->hidden = focus->frame = 0;
    struct ws_thread_frames frames = ws_frames_of(device, *focus, &arena);
    if (frames.count && frames.items[0].level > level)
        focus->hidden = frames.items[0].level - level;
    ws_arena_free(&arena);
}

static struct ws_value_scope scope_of_frame(const struct ws_debug_agent *agent, struct ws_focus focus,
                                            const struct ws_thread_frame *frame)
{
    return (struct ws_value_scope){.values = agent->values,
                                   .from = {focus.warp, focus.lane, frame ? frame->depth : 0},
                                   .inlining = frame ? frame->level : 0};
}

struct ws_value_scope ws_scope_at(const struct ws_debug_agent *agent, struct ws_focus focus)
{
    struct ws_arena arena = {0};
    struct ws_value_scope scope =
        scope_of_frame(agent, focus, ws_focused_frame(ws_frames_of(agent->device, focus, &arena), focus));
    ws_arena_free(&arena);
    return scope;
}

/* As the focused thread has them. Only -G gives them names that are worth the room. */
static const char *arguments_of(struct ws_exchange *exchange, struct ws_focus focus,
                                const struct ws_thread_frame *frame)
{
    struct ws_value_scope scope = scope_of_frame(exchange->agent, focus, frame);
    struct ws_named_value *arguments = NULL;
    if (!ws_scope_has_locals(&scope))
        return NULL;
    scope.lanes = ws_lane_bit(focus.lane);
    size_t count = ws_list_values(&scope, WS_NAMES_ARGUMENTS, &exchange->arena, &arguments);
    const char *list = "";
    for (size_t i = 0; i < count; i++) {
        struct ws_text value = {0};
        bool is_pointer = ws_ends_with(ws_value_type_name(arguments[i].value, &exchange->arena), "*");
        ws_value_print(arguments[i].value, is_pointer ? 'x' : 0, &value);
        list = ws_arena_printf(&exchange->arena, "%s%s%s=%s", list, i ? ", " : "", arguments[i].name,
                               value.length > LONGEST_ARGUMENT ? "..." : ws_text_chars(&value));
        ws_text_free(&value);
    }
    return list;
}

static void note_path_of_lane(struct ws_exchange *exchange, struct ws_standpoint *standpoint)
{
    struct ws_focus focus = standpoint->focus;
    struct ws_path_view *paths = NULL;
    size_t count = ws_inspect_paths(exchange->agent->device, focus.warp, &exchange->arena, &paths);
    for (size_t i = 0; i < count; i++) {
        if (paths[i].own_lanes & ws_lane_bit(focus.lane))
            standpoint->path = ws_note_path(exchange, focus.warp, &paths[i]);
    }
}

void ws_note_standpoint(struct ws_exchange *exchange, struct ws_focus focus)
{
    const struct ws_device *device = exchange->agent->device;
    struct ws_thread_frames frames = ws_frames_of(device, focus, &exchange->arena);
    struct ws_standpoint *standpoint = &exchange->reply.standpoint;
    struct ws_warp_view view;
    focus.frame = frames.count ? WS_MIN(focus.frame, frames.count - 1) : 0;
    *standpoint = (struct ws_standpoint){
        .focus = focus,
        .launch = ws_launch_shape(device, focus.warp.launch),
        .warp = {.id = focus.warp, .activity = WS_ACTIVITY_EXITED, .barrier = PTX_NO_INDEX},
        .path = {.activity = WS_ACTIVITY_EXITED, .barrier = PTX_NO_INDEX},
    };
    if (!ws_inspect_warp(device, focus.warp, &view))
        return;
    standpoint->warp = ws_note_warp(exchange, &view);
    note_path_of_lane(exchange, standpoint);
    WS_LIST_NEW(&exchange->arena, &standpoint->frames, frames.count);
    for (uint32_t i = 0; i < frames.count; i++) {
        const struct ws_thread_frame *frame = &frames.items[i];
        standpoint->frames.items[i] = ws_note_spot(ws_spot_at(frame->place, frame->level), &exchange->arena);
        standpoint->frames.items[i].arguments = arguments_of(exchange, focus, frame);
    }
}

static enum ws_status reach_block(struct ws_exchange *exchange, struct ws_warp_id id)
{
    struct ws_debug_agent *agent = exchange->agent;
    if (!ws_launch_shape(agent->device, id.launch).kernel)
        return ws_fail(&exchange->error, WS_BAD_INPUT, "Launch %" PRIu64 " is not running.", id.launch);
    if (ws_inspect_block(agent->device, id.launch, id.block) != WS_BLOCK_NOT_STARTED)
        return WS_OK;
    return ws_debugger_summon(agent->debugger, id.launch, id.block, &exchange->error);
}

enum ws_status ws_answer_standpoint(struct ws_exchange *exchange)
{
    const struct ws_request *request = exchange->request;
    struct ws_focus focus = request->focus;
    if (reach_block(exchange, focus.warp) != WS_OK)
        return exchange->error.status;
    if (request->finds_lane)
        ws_focus_on_lanes(exchange->agent->device, &focus, 0);
    if (request->finds_frame) {
        focus.hidden = 0;
        focus.frame = ws_user_frame(exchange->agent->device, focus);
    }
    ws_note_standpoint(exchange, focus);
    return WS_OK;
}

enum ws_status ws_answer_visit(struct ws_exchange *exchange)
{
    struct ws_debug_agent *agent = exchange->agent;
    const struct ws_finding *finding = ws_findings_find(agent->findings, exchange->request->finding);
    struct ws_stop stop = {0};
    if (!finding || exchange->request->site >= finding->site_count)
        return ws_fail(&exchange->error, WS_BAD_INPUT, "That finding is of another process.");
    if (ws_debugger_visit(agent->debugger, finding, exchange->request->site, &stop, &exchange->error) !=
        WS_OK)
        return exchange->error.status;
    struct ws_focus focus = {.warp = stop.warp};
    ws_focus_on_lanes(agent->device, &focus, stop.lanes);
    focus.frame = ws_user_frame(agent->device, focus);
    ws_note_standpoint(exchange, focus);
    return WS_OK;
}

enum ws_status ws_answer_disassembly(struct ws_exchange *exchange)
{
    const struct ws_request *request = exchange->request;
    if (!request->has_focus) {
        ws_answer_from_code(&exchange->agent->code, request, &exchange->reply, &exchange->arena);
        return WS_OK;
    }
    const struct ws_thread_frame *frame = ws_focused_frame(
        ws_frames_of(exchange->agent->device, request->focus, &exchange->arena), request->focus);
    if (!frame)
        return ws_fail(&exchange->error, WS_BAD_INPUT, "No frame selected.");
    ws_disassemble(ws_spot_at(frame->place, 0), &exchange->arena, &exchange->reply.code);
    return WS_OK;
}
