/* Conversations with the processes. */
#include "cli/debug/client.h"

#include "base/clock.h"
#include "tools/text_report.h"

/* A process that has not answered Ctrl-C by then is busy with its own code. */
enum { PATIENCE_MILLISECONDS = 500 };

bool ws_client_is_running(const struct ws_client *client)
{
    return client->inferior.group != 0;
}

bool ws_client_has_device(const struct ws_client *client)
{
    return ws_client_is_running(client) && client->halt.halt != WS_HALT_IN_HOST;
}

/* NULL once it has gone. */
static struct ws_connection *connection_of(const struct ws_client *client, size_t process)
{
    WS_VEC_EACH (connection, &client->inferior.collector.connections) {
        if (connection->process == process)
            return connection;
    }
    return NULL;
}

static void send_request(struct ws_client *client, struct ws_request request)
{
    struct ws_connection *connection = connection_of(client, client->process);
    struct ws_text bytes = {0};
    ws_request_encode(request, &bytes);
    if (connection)
        ws_channel_send(&connection->channel,
                        &(struct ws_message){.type = WS_MESSAGE_DEBUG, .debug = {bytes.length, bytes.chars}});
    ws_text_free(&bytes);
}

static bool take_reply(struct ws_client *client, struct ws_connection *connection, struct ws_reply *reply)
{
    struct ws_debug_note bytes = {connection->debug.length, connection->debug.chars};
    connection->debug.length = 0;
    return ws_reply_decode(bytes, &client->store, reply);
}

static const struct ws_reply *converse(struct ws_client *client, struct ws_request request,
                                       struct ws_error *error)
{
    struct ws_reply *reply = WS_ARENA_NEW(&client->store.arena, struct ws_reply, 1);
    struct ws_connection *connection;
    send_request(client, request);
    while ((connection = connection_of(client, client->process)) && !connection->debug.length &&
           !client->inferior.fatal_signal)
        ws_inferior_serve(&client->inferior, false);
    if (!connection || !take_reply(client, connection, reply))
        ws_fail(error, WS_BAD_INPUT, "The process has ended.");
    else if (reply->error)
        *error = *reply->error;
    else
        return reply;
    return NULL;
}

static void send_changed_points(struct ws_client *client)
{
    struct ws_connection *connection = connection_of(client, client->process);
    struct ws_error was_checked_when_set;
    if (!connection || connection->revision == client->revision)
        return;
    uint64_t known = connection->revision;
    connection->revision = client->revision;
    WS_VEC_EACH (record, &client->points) {
        if (record->revision > known)
            converse(client, (struct ws_request){.kind = WS_ASK_SET_POINT, .point = record->point},
                     &was_checked_when_set);
    }
}

struct ws_finding_record *ws_client_finding(const struct ws_client *client, uint64_t key)
{
    const uint64_t *index = ws_map_find(&client->results->findings_by_key, key);
    struct ws_finding_record *record = index ? &client->results->findings.items[*index] : NULL;
    return record && !record->is_suppressed ? record : NULL;
}

static bool is_worth_halting(struct ws_client *client, struct ws_reply *halt)
{
    bool had_points = halt->points.count;
    ws_client_count_hits(client, halt);
    if (halt->halt == WS_HALT_FINDING)
        return !client->passes_findings && ws_client_finding(client, halt->finding);
    return halt->halt != WS_HALT_CHECK_IN && (!had_points || halt->points.count);
}

/* Returns whether the process stays halted, or its move was refused. */
static bool hear(struct ws_client *client, struct ws_connection *connection)
{
    struct ws_reply halt;
    client->process = connection->process;
    if (!take_reply(client, connection, &halt))
        halt = (struct ws_reply){.halt = WS_HALT_CHECK_IN};
    if (is_worth_halting(client, &halt)) {
        client->halt = halt;
        return true;
    }
    send_changed_points(client);
    send_request(client, (struct ws_request){.kind = client->inferior.wants_interrupt ? WS_ASK_INTERRUPT
                                                                                      : WS_ASK_PROCEED});
    ws_message_store_free(&client->store);
    return false;
}

/* The process that was moved goes first, so that its step is not cut short by another's old news. */
static struct ws_connection *next_speaker(const struct ws_client *client, bool only_the_moved)
{
    struct ws_connection *moved = connection_of(client, client->process);
    if (moved && (moved->debug.length || only_the_moved))
        return moved->debug.length ? moved : NULL;
    WS_VEC_EACH (connection, &client->inferior.collector.connections) {
        if (connection->debug.length)
            return connection;
    }
    return NULL;
}

static void await_halt(struct ws_client *client, bool is_step)
{
    struct ws_inferior *inferior = &client->inferior;
    for (uint64_t calm_at = ws_milliseconds_now(); inferior->group && !inferior->fatal_signal;) {
        struct ws_connection *speaker = next_speaker(client, is_step);
        if (speaker && hear(client, speaker))
            return;
        if (!inferior->wants_interrupt)
            calm_at = ws_milliseconds_now();
        if (ws_milliseconds_now() - calm_at > PATIENCE_MILLISECONDS) {
            ws_inferior_stop(inferior);
            client->halt = (struct ws_reply){.halt = WS_HALT_IN_HOST};
            return;
        }
        if (!next_speaker(client, is_step))
            ws_inferior_serve(inferior, true);
    }
    ws_inferior_kill(inferior);
    client->halt = (struct ws_reply){.halt = WS_HALT_EXITED};
}

static void report_findings(struct ws_client *client)
{
    struct ws_terminal *terminal = client->inferior.collector.terminal;
    bool has_news = false;
    WS_VEC_EACH (record, &client->results->findings) {
        if (record->is_shown || record->is_suppressed)
            continue;
        ws_report_finding(terminal, client->results, record);
        has_news = true;
    }
    ws_terminal_flush(terminal);
    if (has_news || client->halt.halt == WS_HALT_EXITED)
        client->inferior.job->checkpoint(client->inferior.job->context);
}

static void run_to_halt(struct ws_client *client, bool is_step)
{
    client->inferior.wants_interrupt = false;
    ws_message_store_free(&client->store);
    await_halt(client, is_step);
    client->here = client->halt.standpoint;
    report_findings(client);
}

void ws_client_kill(struct ws_client *client)
{
    ws_inferior_kill(&client->inferior);
    ws_terminal_flush(client->inferior.collector.terminal);
    client->halt = (struct ws_reply){.halt = WS_HALT_EXITED};
    client->here = (struct ws_standpoint){0};
}

enum ws_status ws_client_start(struct ws_client *client, struct ws_error *error)
{
    ws_client_kill(client);
    ws_results_forget_run(client->results);
    WS_VEC_EACH (record, &client->points) {
        record->hits = 0;
        record->is_tied = false;
    }
    if (ws_inferior_start(&client->inferior, error) != WS_OK)
        return error->status;
    run_to_halt(client, false);
    return WS_OK;
}

enum ws_status ws_client_require_device(const struct ws_client *client, struct ws_error *error)
{
    if (ws_client_has_device(client))
        return WS_OK;
    if (!ws_client_is_running(client))
        return ws_fail(error, WS_BAD_INPUT, "The program is not being run.");
    ws_fail(error, WS_BAD_INPUT, "The program is in host code.");
    return ws_error_help(error, "set a breakpoint in a kernel, and `continue`");
}

enum ws_status ws_client_move(struct ws_client *client, struct ws_move move, const struct ws_linespec *where,
                              struct ws_error *error)
{
    struct ws_request request = {.kind = WS_ASK_MOVE,
                                 .focus = client->here.focus,
                                 .move = move,
                                 .by_schedule = client->steps_by_schedule};
    bool is_step = move.kind != WS_MOVE_CONTINUE || move.is_backward;
    if (where)
        request.where = *where;
    if (ws_client_has_device(client)) {
        send_changed_points(client);
        send_request(client, request);
    } else if (ws_client_is_running(client) && !is_step) {
        ws_inferior_signal(&client->inferior, SIGCONT);
    } else {
        return ws_client_require_device(client, error);
    }
    run_to_halt(client, is_step);
    if (client->halt.halt != WS_HALT_NONE)
        return WS_OK;
    *error = *client->halt.error;
    return error->status;
}

static bool needs_only_code(const struct ws_request *request)
{
    return request->kind == WS_ASK_SPOTS || request->kind == WS_ASK_CODE_NAMES ||
           (request->kind == WS_ASK_DISASSEMBLY && !request->has_focus);
}

const struct ws_reply *ws_client_ask_at(struct ws_client *client, struct ws_focus focus,
                                        struct ws_request request, struct ws_error *error)
{
    request.focus = focus;
    const struct ws_reply *reply = ws_client_has_device(client) ? converse(client, request, error) : NULL;
    if (needs_only_code(&request) && (!reply || (!reply->code.count && !reply->values.count))) {
        struct ws_reply *own = WS_ARENA_NEW(&client->store.arena, struct ws_reply, 1);
        ws_answer_from_code(ws_preview_code(&client->preview), &request, own, &client->store.arena);
        return own;
    }
    return ws_client_require_device(client, error) == WS_OK ? reply : NULL;
}

const struct ws_reply *ws_client_ask(struct ws_client *client, struct ws_request request,
                                     struct ws_error *error)
{
    return ws_client_ask_at(client, client->here.focus, request, error);
}

enum ws_status ws_client_refocus(struct ws_client *client, struct ws_request request, struct ws_error *error)
{
    const struct ws_reply *reply = ws_client_ask_at(client, request.focus, request, error);
    if (!reply)
        return error->status;
    client->here = reply->standpoint;
    return WS_OK;
}

const char *ws_client_path(struct ws_client *client, const struct ws_code_note *code)
{
    return ws_source_path(&client->results->sources, code->file, code->ptx_file);
}
