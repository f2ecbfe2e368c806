/* Warps as threads, and their frames. */
#include <limits.h>

#include "cli/dap/adapter.h"

static json_int_t thread_of(struct ws_adapter *adapter, struct ws_warp_id warp)
{
    uint64_t key = ws_hash_mix(ws_hash_mix(ws_hash_mix(0, warp.launch), warp.block), warp.warp);
    uint64_t *count = ws_map_at(&adapter->threads_by_warp, key);
    if (!*count) {
        WS_VEC_PUSH(&adapter->threads, warp);
        *count = adapter->threads.count;
    }
    return WS_DAP_HOST_THREAD + (json_int_t)*count;
}

json_int_t ws_dap_focused_thread(struct ws_adapter *adapter)
{
    const struct ws_client *client = adapter->client;
    return ws_client_has_device(client) ? thread_of(adapter, client->here.focus.warp) : WS_DAP_HOST_THREAD;
}

static json_t *describe_warp(struct ws_adapter *adapter, const struct ws_warp_note *warp,
                             const struct ws_debugged_launch *launch, bool names_launch)
{
    static const char *const activities[] = {
        [WS_ACTIVITY_READY] = "",
        [WS_ACTIVITY_POLLING] = ", polling",
        [WS_ACTIVITY_GATHERING] = ", waiting for lanes",
        [WS_ACTIVITY_AT_BARRIER] = ", at a barrier",
        [WS_ACTIVITY_REJOINING] = ", waiting to rejoin",
        [WS_ACTIVITY_EXITED] = ", ended",
    };
    struct ws_text name = {0};
    struct ws_dim3 block = ws_dim3_at(launch->grid, warp->id.block);
    if (names_launch)
        ws_text_printf(&name, "launch %llu ", (unsigned long long)launch->number);
    ws_text_printf(&name, "block (%u,%u,%u) warp %u%s", block.x, block.y, block.z, warp->id.warp,
                   activities[warp->activity]);
    if (warp->active && warp->active != warp->launched)
        ws_text_printf(&name, ", lanes 0x%08x", warp->active);
    json_t *thread = json_pack("{sI ss}", "id", thread_of(adapter, warp->id), "name", name.chars);
    ws_text_free(&name);
    return thread;
}

/* An editor needs a thread to pause, and the one that a halt names. */
json_t *ws_dap_threads(struct ws_adapter *adapter, const json_t *arguments)
{
    (void)arguments;
    struct ws_client *client = adapter->client;
    bool can_ask = client && !adapter->is_running && ws_client_has_device(client);
    const struct ws_reply *reply =
        can_ask ? ws_client_ask(client, (struct ws_request){.kind = WS_ASK_WARPS}, &adapter->error) : NULL;
    if (!reply)
        return json_pack("{s[{si ss}]}", "threads", "id", WS_DAP_HOST_THREAD, "name", "host");
    json_t *threads = json_array();
    if (!client->here.warp.live)
        json_array_append_new(threads,
                              describe_warp(adapter, &client->here.warp, &client->here.launch, false));
    WS_VEC_EACH (launch, &reply->launches) {
        WS_VEC_EACH (warp, &reply->warps) {
            if (warp->live && warp->id.launch == launch->number)
                json_array_append_new(threads,
                                      describe_warp(adapter, warp, launch, reply->launches.count > 1));
        }
    }
    return json_pack("{so}", "threads", threads);
}

const struct ws_standpoint *ws_dap_standpoint(struct ws_adapter *adapter, const json_t *arguments)
{
    struct ws_client *client = adapter->client;
    uint64_t index = ws_dap_number(arguments, "threadId") - WS_DAP_HOST_THREAD - UINT64_C(1);
    if (index >= adapter->threads.count) {
        ws_dap_refuse(adapter, "that thread is no warp");
        return NULL;
    }
    struct ws_focus focus = {.warp = adapter->threads.items[index]};
    if (ws_same_warp(focus.warp, client->here.focus.warp))
        return &client->here;
    struct ws_request request = {.kind = WS_ASK_STANDPOINT, .finds_lane = true, .finds_frame = true};
    const struct ws_reply *reply = ws_client_ask_at(client, focus, request, &adapter->error);
    return reply ? &reply->standpoint : NULL;
}

bool ws_dap_focus(struct ws_adapter *adapter, const json_t *arguments, struct ws_focus *focus)
{
    uint64_t id = ws_dap_number(arguments, "frameId");
    if (id > adapter->frames.count)
        return ws_dap_refuse(adapter, "there is no such frame");
    *focus = id ? adapter->frames.items[id - 1] : adapter->client->here.focus;
    return true;
}

/* Without line information, a `.ptx` target is its own source. */
void ws_dap_add_source(struct ws_adapter *adapter, json_t *object, const char *key,
                       const struct ws_code_note *code)
{
    char full[PATH_MAX];
    const char *path = code->file ? ws_client_path(adapter->client, code) : code->ptx_file;
    bool exists = path && realpath(path, full);
    if (!path || (!code->file && !(exists && ws_ends_with(path, ".ptx"))))
        return;
    json_t *source = json_pack("{so so}", "name", ws_json_text(basename(path)), "path",
                               ws_json_text(exists && *path != '/' ? full : path));
    if (code->is_library)
        json_object_set_new(source, "presentationHint", json_string("deemphasize"));
    json_object_set_new(object, key, source);
    json_object_set_new(
        object, "line",
        json_integer((json_int_t)(code->file ? code->line : code->ptx_line) - 1 + adapter->first_line));
}

static json_t *describe_frame(struct ws_adapter *adapter, const struct ws_standpoint *standpoint,
                              size_t index)
{
    const struct ws_code_note *code = &standpoint->frames.items[index], *holder = code;
    while (holder->is_inlined && holder < WS_VEC_LAST(&standpoint->frames))
        holder++;
    struct ws_focus focus = standpoint->focus;
    focus.frame = index;
    WS_VEC_PUSH(&adapter->frames, focus);
    const char *name =
        ws_arena_printf(&adapter->halt_arena, "%s%s", code->function, code->is_inlined ? " [inlined]" : "");
    json_t *frame = json_pack("{sI so si si so}", "id", (json_int_t)adapter->frames.count, "name",
                              ws_json_text(name), "line", 0, "column", 0, "instructionPointerReference",
                              ws_dap_address(adapter, holder->function, code->pc));
    ws_dap_add_source(adapter, frame, "source", code);
    if (json_object_get(frame, "source"))
        json_object_set_new(frame, "column",
                            json_integer((json_int_t)WS_MAX(code->column, 1) - 1 + adapter->first_column));
    return frame;
}

json_t *ws_dap_stack_trace(struct ws_adapter *adapter, const json_t *arguments)
{
    bool is_host = ws_dap_number(arguments, "threadId") == WS_DAP_HOST_THREAD;
    const struct ws_standpoint *standpoint =
        is_host ? &(struct ws_standpoint){0} : ws_dap_standpoint(adapter, arguments);
    if (!standpoint)
        return NULL;
    uint64_t first = ws_dap_number(arguments, "startFrame"), most = ws_dap_number(arguments, "levels");
    json_t *frames = json_array();
    for (size_t i = first; i < standpoint->frames.count && (!most || i - first < most); i++)
        json_array_append_new(frames, describe_frame(adapter, standpoint, i));
    return json_pack("{so sI}", "stackFrames", frames, "totalFrames", (json_int_t)standpoint->frames.count);
}
