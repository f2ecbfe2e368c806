/* Starting, stepping and stopping. A request is answered at once, and the halt that it leads to is an event.
 */
#include "cli/dap/adapter.h"

/* ---- Halts ---- */

static const struct {
    const char *reason, *description;
} halts[] = {
    [WS_HALT_NONE] = {"step", "It cannot move that way"},
    [WS_HALT_STEPPED] = {"step", NULL},
    [WS_HALT_FINDING] = {"exception", "Paused on a finding"},
    [WS_HALT_FAILURE] = {"exception", "warpsim cannot go on"},
    [WS_HALT_INTERRUPTED] = {"pause", NULL},
    [WS_HALT_BLOCKED] = {"step", "The warp waits for others, and the next step lets them run"},
    [WS_HALT_WARP_ENDED] = {"step", "The warp has ended"},
    [WS_HALT_LAUNCH_ENDED] = {"step", "The launch has ended"},
    [WS_HALT_NO_HISTORY] = {"step", "The history reaches back no further"},
    [WS_HALT_IN_HOST] = {"pause", "Paused in host code"},
};

static const char *reason_of_point(const struct ws_adapter *adapter, uint32_t number)
{
    const struct ws_point *point = &adapter->client->points.items[number - 1].point;
    if (point->expression)
        return "data breakpoint";
    if (number == adapter->entry_point)
        return "entry";
    return point->where.kind == WS_AT_FUNCTION      ? "function breakpoint"
           : point->where.kind == WS_AT_INSTRUCTION ? "instruction breakpoint"
                                                    : "breakpoint";
}

/* "thread 3,0,0 wrote tile[3] at flip.cu:7: 0 -> 5" */
static const char *describe_touch(struct ws_adapter *adapter, const struct ws_reply *halt)
{
    static const char *const verbs[] = {[WS_READ] = "read", [WS_WRITE] = "wrote", [WS_ATOMIC] = "updated"};
    struct ws_arena *arena = &adapter->halt_arena;
    const struct ws_touch_note *touch = halt->touches.items;
    const struct ws_access_note *access = halt->accesses.items;
    const struct ws_code_note *code = &access->code;
    const char *line =
        code->file ? ws_arena_printf(arena, " at %s:%u", basename(code->file), code->line) : "";
    const char *values = access->kind == WS_READ
                             ? touch->before
                             : ws_arena_printf(arena, "%s -> %s", touch->before, touch->after);
    return ws_arena_printf(arena, "Thread (%u,%u,%u) %s %s%s: %s", access->thread.x, access->thread.y,
                           access->thread.z, verbs[access->kind], touch->name, line, values);
}

/* What the user should read of a halt, or NULL. */
static const char *describe_halt(struct ws_adapter *adapter)
{
    const struct ws_reply *halt = &adapter->client->halt;
    if (halt->error) {
        adapter->error = *halt->error;
        return ws_dap_error_text(adapter);
    }
    if (halt->touches.count && halt->accesses.count)
        return describe_touch(adapter, halt);
    if (halt->values.count)
        return ws_arena_printf(&adapter->halt_arena, "Value returned is $%u = %s",
                               halt->values.items->history, halt->values.items->text);
    return halt->halt == WS_HALT_FINDING ? NULL : halts[halt->halt].description;
}

static void say(struct ws_adapter *adapter, const char *line)
{
    ws_say(adapter->terminal, WS_PLAIN, "%s\n", line);
    ws_terminal_flush(adapter->terminal);
}

static void forget_halt(struct ws_adapter *adapter)
{
    adapter->frames.count = adapter->containers.count = 0;
    ws_arena_free(&adapter->halt_arena);
}

void ws_dap_announce_halt(struct ws_adapter *adapter)
{
    const struct ws_reply *halt = &adapter->client->halt;
    forget_halt(adapter);
    if (!ws_client_is_running(adapter->client) || adapter->wants_end)
        return;
    const char *reason =
        halt->points.count ? reason_of_point(adapter, halt->points.items[0]) : halts[halt->halt].reason;
    const char *text = describe_halt(adapter);
    json_t *body = json_pack("{ss sI sb}", "reason", reason ? reason : "step", "threadId",
                             ws_dap_focused_thread(adapter), "allThreadsStopped", true);
    if (text)
        say(adapter, text);
    if (text || halts[halt->halt].description)
        json_object_set_new(body, "description", ws_json_text(text ? text : halts[halt->halt].description));
    json_t *numbers = json_array();
    WS_VEC_EACH (number, &halt->points)
        json_array_append_new(numbers, json_integer(*number));
    json_object_set_new(body, "hitBreakpointIds", numbers);
    ws_dap_forward_output(&adapter->streams, &adapter->wire);
    ws_dap_verify_points(adapter);
    ws_dap_send_event(&adapter->wire, "stopped", body);
}

json_t *ws_dap_describe_finding(struct ws_adapter *adapter, const json_t *arguments)
{
    (void)arguments;
    const struct ws_reply *halt = &adapter->client->halt;
    const struct ws_finding_record *record =
        halt->halt == WS_HALT_FINDING ? ws_client_finding(adapter->client, halt->finding) : NULL;
    if (!record && !halt->error)
        return ws_dap_refuse(adapter, "the program did not stop at a finding");
    struct ws_text text = {0};
    ws_text_printf(&text, "%s", record ? record->finding.message : halt->error->message);
    for (uint32_t i = 0; record && i < record->finding.site_count; i++) {
        const struct ws_site *site = &record->finding.sites[i];
        struct ws_source_frame frame = ws_site_user_frame(site);
        ws_text_printf(&text, "\n(%u) %s", i + 1, site->what ? site->what : "reached");
        if (frame.file)
            ws_text_printf(&text, " at %s:%u", frame.file, frame.line);
    }
    json_t *body =
        json_pack("{ss so ss}", "exceptionId", record ? ws_kind_names[record->finding.kind] : "error",
                  "description", ws_json_text(text.chars), "breakMode", "always");
    ws_text_free(&text);
    return body;
}

/* ---- Moves ---- */

static void start(struct ws_adapter *adapter)
{
    struct ws_client *client = adapter->client;
    if (adapter->stops_on_entry && !adapter->is_plain_run) {
        struct ws_point_record *record =
            ws_client_add_point(client, (struct ws_point){.where.kind = WS_AT_ANY_KERNEL}, &adapter->error);
        record->is_temporary = true;
        adapter->entry_point = record->point.number;
    }
    struct ws_error error;
    adapter->is_running = adapter->was_started = true;
    if (ws_client_start(client, &error) != WS_OK)
        say(adapter, error.message);
    adapter->is_running = false;
    ws_dap_announce_halt(adapter);
}

json_t *ws_dap_configuration_done(struct ws_adapter *adapter, const json_t *arguments)
{
    (void)arguments;
    adapter->then = adapter->was_started ? NULL : start;
    return json_object();
}

/* The editor waits for a halt even after a move that was refused. */
static void move(struct ws_adapter *adapter)
{
    struct ws_error error;
    adapter->is_running = true;
    if (ws_client_move(adapter->client, adapter->move, NULL, &error) != WS_OK && !adapter->client->halt.error)
        say(adapter, error.message);
    adapter->is_running = false;
    ws_dap_announce_halt(adapter);
}

static json_t *plan_move(struct ws_adapter *adapter, const json_t *arguments, enum ws_move_kind kind,
                         bool is_backward)
{
    struct ws_client *client = adapter->client;
    if (!ws_client_is_running(client))
        return ws_dap_refuse(adapter, "the program has not been started");
    if ((kind != WS_MOVE_CONTINUE || is_backward) && !ws_client_has_device(client))
        return ws_dap_refuse(adapter,
                             "the program is in host code; set a breakpoint in a kernel, and continue");
    if (kind != WS_MOVE_CONTINUE) {
        const struct ws_standpoint *standpoint = ws_dap_standpoint(adapter, arguments);
        if (!standpoint)
            return NULL;
        client->here = *standpoint;
    }
    if (ws_dap_is(arguments, "granularity", "instruction") && (kind == WS_MOVE_STEP || kind == WS_MOVE_NEXT))
        kind = kind == WS_MOVE_STEP || is_backward ? WS_MOVE_STEPI : WS_MOVE_NEXTI;
    adapter->move = (struct ws_move){.kind = kind, .is_backward = is_backward};
    adapter->then = move;
    return kind == WS_MOVE_CONTINUE && !is_backward ? json_pack("{sb}", "allThreadsContinued", true)
                                                    : json_object();
}

json_t *ws_dap_go_on(struct ws_adapter *adapter, const json_t *arguments)
{
    return plan_move(adapter, arguments, WS_MOVE_CONTINUE, false);
}

json_t *ws_dap_step_over(struct ws_adapter *adapter, const json_t *arguments)
{
    return plan_move(adapter, arguments, WS_MOVE_NEXT, false);
}

json_t *ws_dap_step_in(struct ws_adapter *adapter, const json_t *arguments)
{
    return plan_move(adapter, arguments, WS_MOVE_STEP, false);
}

json_t *ws_dap_step_out(struct ws_adapter *adapter, const json_t *arguments)
{
    return plan_move(adapter, arguments, WS_MOVE_FINISH, false);
}

json_t *ws_dap_step_back(struct ws_adapter *adapter, const json_t *arguments)
{
    return plan_move(adapter, arguments, WS_MOVE_NEXT, true);
}

json_t *ws_dap_go_back(struct ws_adapter *adapter, const json_t *arguments)
{
    return plan_move(adapter, arguments, WS_MOVE_CONTINUE, true);
}

json_t *ws_dap_pause(struct ws_adapter *adapter, const json_t *arguments)
{
    (void)arguments;
    adapter->client->inferior.wants_interrupt = true;
    return json_object();
}
