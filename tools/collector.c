#include "tools/collector.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tools/omissions.h"
#include "tools/text_report.h"

enum { PROGRESS_AFTER_MILLISECONDS = 1000, EARLY_FINDINGS_AFTER_MILLISECONDS = 2000 };

/* Waking us costs a process more than a tiny launch does. So in a burst of them we nap, and read many at
 * once. */
enum { NOTES_OF_A_BURST = 200, NAP_MICROSECONDS = 300 };
#define NO_PROCESS SIZE_MAX

static bool listen_in(struct ws_collector *collector, const char *parent)
{
    size_t size = sizeof collector->folder;
    if ((size_t)snprintf(collector->folder, size, "%s/warpsim-XXXXXX", parent) >= size ||
        !mkdtemp(collector->folder))
        return false;
    snprintf(collector->path, sizeof collector->path, "%s/channel", collector->folder);
    collector->listener = ws_channel_listen(collector->path);
    if (collector->listener < 0)
        rmdir(collector->folder);
    return collector->listener >= 0;
}

enum ws_status ws_collector_open(struct ws_collector *collector, struct ws_results *results,
                                 struct ws_terminal *terminal, struct ws_error *error)
{
    *collector = (struct ws_collector){
        .results = results, .terminal = terminal, .forecast.precedes_fuzzing = results->will_be_fuzzed};
    const char *preferred = getenv("TMPDIR");
    if ((preferred && preferred[0] == '/' && listen_in(collector, preferred)) || listen_in(collector, "/tmp"))
        return WS_OK;
    ws_fail(error, WS_LIMIT, "cannot make a socket in a temporary folder: %s", strerror(errno));
    return ws_error_help(error, "set TMPDIR to a writable folder with a short path");
}

/* A finding waits for the end of its launch, when its count means something, unless `early`. */
static void show_findings(struct ws_collector *collector, size_t process, bool early)
{
    struct ws_results *results = collector->results;
    WS_VEC_EACH (record, &results->findings) {
        if (collector->is_silent || record->is_shown || record->is_suppressed || record->process != process)
            continue;
        if (early || !ws_running_launch(&results->processes.items[process], record->finding.launch))
            ws_report_finding(collector->terminal, results, record);
    }
}

static void answer(struct ws_connection *connection, int stop_signal)
{
    ws_channel_send(&connection->channel,
                    &(struct ws_message){.type = WS_MESSAGE_ANSWER, .stop_signal = stop_signal});
}

static void send_settings(const struct ws_collector *collector, struct ws_connection *connection)
{
    struct ws_message message = {.type = WS_MESSAGE_SETTINGS, .settings = collector->results->settings};
    message.settings.process = connection->process;
    ws_channel_send(&connection->channel, &message);
}

static void on_hello(struct ws_collector *collector, struct ws_connection *connection,
                     const struct ws_message *message)
{
    connection->process = ws_results_add_process(collector->results, message->text,
                                                 connection->peer != collector->first_process);
    send_settings(collector, connection);
}

static void on_launch(struct ws_collector *collector, size_t process, const struct ws_launch_note *launch)
{
    const struct ws_settings *settings = &collector->results->settings;
    ws_results_begin_launch(collector->results, process, launch);
    if (!collector->is_silent && !settings->is_debugged && !settings->limits.launches_per_shape)
        ws_forecast_repeats(&collector->forecast, launch, collector->terminal);
}

static void on_progress(struct ws_collector *collector, struct ws_connection *connection,
                        const struct ws_progress_note *progress)
{
    struct ws_terminal *terminal = collector->terminal;
    struct ws_launch_result *launch =
        ws_running_launch(&collector->results->processes.items[connection->process], progress->launch_number);
    if (terminal->is_interactive && progress->milliseconds >= EARLY_FINDINGS_AFTER_MILLISECONDS)
        show_findings(collector, connection->process, true);
    if (terminal->pending.length)
        ws_terminal_flush(terminal);
    if (launch && !collector->is_silent)
        ws_forecast_launch(&collector->forecast, &launch->note, progress, terminal);
    if (launch && progress->milliseconds >= PROGRESS_AFTER_MILLISECONDS)
        ws_terminal_status(terminal,
                           "launch %" PRIu64 ": %" PRIu64 "/%" PRIu64 " blocks, %" PRIu64
                           "M warp instructions, %" PRIu64 " s: %s",
                           progress->launch_number, progress->blocks_done, progress->blocks,
                           progress->warp_instructions / 1000000, progress->milliseconds / 1000,
                           launch->note.kernel);
    answer(connection, collector->stop_signal);
}

static void on_trace(struct ws_collector *collector, struct ws_debug_note lines)
{
    struct ws_results *results = collector->results;
    struct ws_error error;
    if (ws_trace_log_write(&results->trace, lines.bytes, lines.size, collector->terminal, &error) == WS_OK)
        return;
    ws_results_mark_partial(results, "the trace is cut short");
    ws_results_add_error(results, &error);
    ws_say_error(collector->terminal, &error);
}

static void on_failure(struct ws_collector *collector, size_t process, const struct ws_error *error)
{
    show_findings(collector, process, true);
    if (ws_results_add_error(collector->results, error))
        ws_say_error(collector->terminal, error);
}

static void on_capture(struct ws_collector *collector, struct ws_connection *connection,
                       const struct ws_capture_note *note)
{
    struct ws_shelf *shelf = &collector->results->shelf;
    struct ws_arena *arena = &collector->results->store.arena;
    struct ws_message reply = {.type = WS_MESSAGE_CAPTURE};
    if (note->kernel) {
        reply.capture.path = ws_shelf_name(shelf, connection->process, note, arena);
        ws_channel_send(&connection->channel, &reply);
    } else if (note->path) {
        ws_say(collector->terminal, WS_PLAIN, "warpsim: %s\n", ws_shelf_add(shelf, note->path, arena));
    }
}

static void on_lookup(struct ws_collector *collector, struct ws_connection *connection,
                      const struct ws_message *message)
{
    const struct ws_finding_note *found = &message->found;
    for (uint32_t i = 0; i < found->finding.site_count; i++)
        ws_symbols_resolve(&collector->results->symbols, &found->host_stacks[i], &found->finding.sites[i]);
    ws_channel_send(&connection->channel, message);
}

/* Returns false for a message that a session does not send. */
static bool handle(struct ws_collector *collector, struct ws_connection *connection,
                   const struct ws_message *message)
{
    struct ws_results *results = collector->results;
    size_t process = connection->process;
    if ((process == NO_PROCESS) != (message->type == WS_MESSAGE_HELLO))
        return false;
    bool is_launch_note = message->type == WS_MESSAGE_LAUNCH_BEGIN || message->type == WS_MESSAGE_LAUNCH_END;
    collector->launch_notes = is_launch_note ? collector->launch_notes + 1 : 0;
    switch (message->type) {
    case WS_MESSAGE_HELLO:
        on_hello(collector, connection, message);
        return true;
    case WS_MESSAGE_MODULE:
        ws_results_add_module(results, &message->module);
        return true;
    case WS_MESSAGE_LAUNCH_BEGIN:
        on_launch(collector, process, &message->launch);
        return true;
    case WS_MESSAGE_LAUNCH_END:
        ws_results_end_launch(results, process, &message->launch);
        return true;
    case WS_MESSAGE_PROGRESS:
        on_progress(collector, connection, &message->progress);
        return true;
    case WS_MESSAGE_FINDING:
        ws_results_add_finding(results, process, &message->found);
        return true;
    case WS_MESSAGE_RECURRENCE:
        ws_results_add_recurrence(results, &message->found.finding);
        return true;
    case WS_MESSAGE_WHEREABOUTS:
        ws_results_add_whereabouts(results, process, &message->found);
        show_findings(collector, process, true);
        ws_report_whereabouts(collector->terminal, results, process);
        return true;
    case WS_MESSAGE_LINE_MET:
        ws_map_at(&results->met_lines, message->line_index);
        return true;
    case WS_MESSAGE_LEAK:
        ws_results_add_leak(results, process, &message->leak);
        return true;
    case WS_MESSAGE_DIVERGENCE:
        ws_results_add_divergence(results, &message->divergence);
        return true;
    case WS_MESSAGE_TRACE:
        on_trace(collector, message->debug);
        return true;
    case WS_MESSAGE_REMARK:
        ws_say(collector->terminal, WS_PLAIN, "warpsim: note: %s\n", message->text);
        return true;
    case WS_MESSAGE_OMISSION:
        ws_results_add_omission(results, &message->omission);
        return true;
    case WS_MESSAGE_ROUTINE:
        ws_results_add_routine(results, message->text);
        return true;
    case WS_MESSAGE_EVIDENCE:
        return ws_results_add_evidence(results, process, &message->evidence);
    case WS_MESSAGE_CAPTURE:
        on_capture(collector, connection, &message->capture);
        return true;
    case WS_MESSAGE_LOOKUP:
        on_lookup(collector, connection, message);
        return true;
    case WS_MESSAGE_DEBUG:
        ws_text_append(&connection->debug, message->debug.bytes, message->debug.size);
        return true;
    case WS_MESSAGE_FAILURE:
        on_failure(collector, process, message->error);
        return true;
    case WS_MESSAGE_SYNC:
        show_findings(collector, process, false);
        ws_terminal_flush(collector->terminal);
        answer(connection, 0);
        return true;
    default:
        return false;
    }
}

static void refuse(struct ws_collector *collector, size_t process)
{
    struct ws_error error;
    ws_fail(&error, WS_BAD_INPUT, "a process sent warpsim something that is no message");
    ws_error_help(&error, "the command and its libraries must come from one build");
    on_failure(collector, process, &error);
}

/* Returns whether the connection goes on. */
static bool read_messages(struct ws_collector *collector, struct ws_connection *connection)
{
    if (!ws_channel_fill(&connection->channel))
        return false;
    struct ws_message message;
    enum ws_decoding decoding;
    do {
        decoding = ws_channel_next(&connection->channel, &collector->results->store, &message);
    } while (decoding == WS_DECODED && handle(collector, connection, &message));
    if (decoding != WS_INCOMPLETE)
        refuse(collector, connection->process);
    return decoding == WS_INCOMPLETE;
}

static void disconnect(struct ws_collector *collector, size_t index)
{
    struct ws_connection *connection = &collector->connections.items[index];
    show_findings(collector, connection->process, true);
    ws_terminal_flush(collector->terminal);
    ws_channel_close(&connection->channel);
    ws_text_free(&connection->debug);
    WS_VEC_REMOVE(&collector->connections, index);
}

static void accept_connection(struct ws_collector *collector)
{
    int socket = accept4(collector->listener, NULL, NULL, SOCK_CLOEXEC);
    if (socket < 0)
        return;
    struct ucred peer = {0};
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    WS_VEC_PUSH(&collector->connections,
                (struct ws_connection){.channel.socket = socket, .peer = peer.pid, .process = NO_PROCESS});
}

bool ws_collector_serve(struct ws_collector *collector, int other_descriptor, int milliseconds)
{
    size_t count = collector->connections.count;
    struct pollfd *waits = ws_calloc(count + 2, sizeof *waits);
    for (size_t i = 0; i < count; i++)
        waits[i] = (struct pollfd){.fd = collector->connections.items[i].channel.socket, .events = POLLIN};
    waits[count] = (struct pollfd){.fd = collector->listener, .events = POLLIN};
    waits[count + 1] = (struct pollfd){.fd = other_descriptor, .events = POLLIN};
    if (collector->launch_notes >= NOTES_OF_A_BURST && poll(waits, count + 2, 0) == 0)
        usleep(NAP_MICROSECONDS);
    poll(waits, count + 2, milliseconds);

    for (size_t i = count; i--;) {
        if (waits[i].revents && !read_messages(collector, &collector->connections.items[i]))
            disconnect(collector, i);
    }
    if (waits[count].revents)
        accept_connection(collector);
    bool other_is_ready = waits[count + 1].revents != 0;
    free(waits);
    return other_is_ready;
}

void ws_collector_resume(struct ws_collector *collector)
{
    WS_VEC_EACH (connection, &collector->connections)
        send_settings(collector, connection);
}

void ws_collector_hang_up(struct ws_collector *collector)
{
    while (collector->connections.count)
        disconnect(collector, 0);
    for (int waiting; (waiting = accept4(collector->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        close(waiting);
}

void ws_collector_close(struct ws_collector *collector)
{
    ws_collector_hang_up(collector);
    WS_VEC_FREE(&collector->connections);
    ws_forecast_free(&collector->forecast);
    close(collector->listener);
    unlink(collector->path);
    rmdir(collector->folder);
}
