/* A session's course. The `launch` request becomes a command line of `warpsim debug`, with the adapter in
 * the place of the prompt. The editor is asked for its breakpoints once the target has been built. */
#include "cli/dap/dap.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "cli/dap/adapter.h"
#include "cli/option_table.h"
#include "cli/run.h"

/* ---- While there is a program ---- */

static void attend(void *context)
{
    struct ws_adapter *adapter = context;
    struct pollfd requests = {.fd = adapter->wire.input, .events = POLLIN};
    ws_dap_forward_output(&adapter->streams, &adapter->wire);
    if ((adapter->streams.watches_requests || !adapter->is_running) && poll(&requests, 1, 0) > 0)
        ws_dap_serve_request(adapter);
}

static bool has_ended(const struct ws_adapter *adapter)
{
    return adapter->wants_end || adapter->client->inferior.fatal_signal ||
           ws_console_has_quit(adapter->console) ||
           (adapter->was_started && !ws_client_is_running(adapter->client));
}

static void serve_program(struct ws_client *client, void *context)
{
    struct ws_adapter *adapter = context;
    struct ws_dap_streams *streams = &adapter->streams;
    struct ws_inferior *inferior = &client->inferior;
    inferior->streams[STDOUT_FILENO] = streams->out.writer;
    inferior->streams[STDERR_FILENO] = streams->err.writer;
    inferior->watched = streams->ready;
    inferior->on_readable = attend;
    inferior->context = adapter;
    client->passes_findings = adapter->is_plain_run;
    adapter->console_stream = open_memstream(&adapter->console_text, &adapter->console_size);
    if (!adapter->console_stream)
        ws_out_of_memory();
    adapter->client = client;
    adapter->console = ws_console_open(client, adapter->console_stream);
    adapter->was_launched = true;

    ws_dap_send_response(&adapter->wire, adapter->launch, json_object());
    ws_dap_send_event(&adapter->wire, "initialized", json_object());
    while (!has_ended(adapter)) {
        if (ws_inferior_await_input(inferior,
                                    streams->watches_requests ? streams->ready : adapter->wire.input))
            attend(adapter);
    }
    adapter->wants_exit |= inferior->fatal_signal != 0;
    adapter->client = NULL;
    ws_console_close(adapter->console);
    fclose(adapter->console_stream);
    free(adapter->console_text);
}

/* ---- The launch ---- */

static bool add_words(struct ws_adapter *adapter, const json_t *arguments, const char *key, ws_words *words)
{
    const json_t *list = json_object_get(arguments, key);
    bool is_good = !list || json_is_array(list);
    for (size_t i = 0; i < json_array_size(list); i++) {
        is_good &= json_is_string(json_array_get(list, i));
        WS_VEC_PUSH(words, json_string_value(json_array_get(list, i)));
    }
    return is_good || ws_dap_refuse(adapter, "`%s` must be a list of strings", key);
}

static bool make_command_line(struct ws_adapter *adapter, const json_t *arguments, ws_words *words)
{
    const char *program = ws_dap_text(arguments, "program");
    if (!program || !*program || *program == '-')
        return ws_dap_refuse(adapter, "`program` must name a program, a `.cu` or `.ptx` file, or a capsule");
    WS_VEC_PUSH(words, "debug");
    if (!add_words(adapter, arguments, "options", words))
        return false;
    WS_VEC_PUSH(words, program);
    if (ws_target_of(program) == WS_TARGET_CUDA && json_array_size(json_object_get(arguments, "args")))
        WS_VEC_PUSH(words, "--");
    bool is_good = add_words(adapter, arguments, "args", words);
    WS_VEC_PUSH(words, NULL);
    return is_good;
}

static bool enter_surroundings(struct ws_adapter *adapter, const json_t *arguments)
{
    const char *folder = ws_dap_text(arguments, "cwd"), *name;
    const json_t *value;
    if (folder && chdir(folder) != 0)
        return ws_dap_refuse(adapter, "cannot enter `%s`: %s", folder, strerror(errno));
    json_object_foreach(json_object_get(arguments, "env"), name, value)
    {
        if (json_is_null(value) ? unsetenv(name)
                                : !json_is_string(value) || setenv(name, json_string_value(value), true))
            return ws_dap_refuse(adapter, "`env` cannot set `%s`: it takes names, with strings or null",
                                 name);
    }
    return true;
}

/* What kept it from starting, such as nvcc's complaints, went to the terminal. */
static void run_target(struct ws_adapter *adapter, struct ws_options *options)
{
    sigset_t mask;
    options->debug.front_end = serve_program;
    options->debug.context = adapter;
    sigprocmask(SIG_SETMASK, NULL, &mask);
    int status = ws_run(options, adapter->terminal);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    ws_terminal_flush(adapter->terminal);
    struct ws_text complaint = {0};
    ws_dap_peek_own_output(&adapter->streams, &complaint);
    ws_dap_forward_output(&adapter->streams, &adapter->wire);
    if (adapter->was_launched) {
        ws_dap_send_event(&adapter->wire, "exited", json_pack("{si}", "exitCode", status));
        ws_dap_send_event(&adapter->wire, "terminated", json_object());
    } else {
        ws_dap_send_refusal(&adapter->wire, adapter->launch, ws_text_chars(&complaint));
    }
    ws_text_free(&complaint);
}

static void launch(struct ws_adapter *adapter)
{
    const json_t *arguments = json_object_get(adapter->launch, "arguments");
    ws_words words = {0};
    struct ws_options options = {0};
    adapter->is_plain_run = json_is_true(json_object_get(arguments, "noDebug"));
    adapter->stops_on_entry = json_is_true(json_object_get(arguments, "stopOnEntry"));
    if (!make_command_line(adapter, arguments, &words) || !enter_surroundings(adapter, arguments) ||
        ws_options_parse(&options, words.items, &adapter->error) != WS_OK)
        ws_dap_send_refusal(&adapter->wire, adapter->launch, ws_dap_error_text(adapter));
    else if (options.command != WS_COMMAND_DEBUG || options.debug.commands.count)
        ws_dap_send_refusal(&adapter->wire, adapter->launch,
                            "`options` cannot hold `--help`, `--version` or commands");
    else
        run_target(adapter, &options);
    ws_options_free(&options);
    WS_VEC_FREE(&words);
    json_decref(adapter->launch);
    adapter->launch = NULL;
}

static void free_adapter(struct ws_adapter *adapter)
{
    WS_VEC_EACH (point, &adapter->points)
        json_decref(point->wanted);
    WS_VEC_FREE(&adapter->points);
    WS_VEC_FREE(&adapter->threads);
    ws_map_free(&adapter->threads_by_warp);
    WS_VEC_FREE(&adapter->frames);
    WS_VEC_FREE(&adapter->containers);
    WS_VEC_FREE(&adapter->watchable);
    WS_VEC_FREE(&adapter->functions);
    ws_arena_free(&adapter->arena);
    ws_arena_free(&adapter->halt_arena);
}

int ws_dap(struct ws_terminal *terminal)
{
    struct ws_adapter adapter = {.first_line = 1, .first_column = 1};
    struct ws_error *error = &adapter.wire.error;
    if (ws_dap_streams_open(&adapter.streams, &adapter.wire, error) == WS_OK) {
        struct ws_terminal caught = ws_terminal_open(stderr);
        adapter.terminal = &caught;
        while (!adapter.wants_exit) {
            ws_dap_serve_request(&adapter);
            if (adapter.launch)
                launch(&adapter);
        }
        ws_terminal_close(&caught);
        ws_dap_streams_close(&adapter.streams);
    }
    free_adapter(&adapter);
    if (error->status != WS_OK)
        ws_say_error(terminal, error);
    return error->status == WS_OK ? EXIT_SUCCESS : WS_EXIT_CANNOT_RUN;
}
