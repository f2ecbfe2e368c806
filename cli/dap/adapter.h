/* The state of a session with an editor, shared by the files of this folder.
 *
 * The editor names things by numbers, which index the lists here. Those of frames and of variables last until
 * the program moves. */
#ifndef WS_CLI_DAP_ADAPTER_H
#define WS_CLI_DAP_ADAPTER_H

#include "cli/dap/streams.h"
#include "cli/debug/console.h"

/* It stands for the program while no warp does. Warps follow it. */
enum { WS_DAP_HOST_THREAD = 1 };

/* What has variables in it: a value with children, or else one sort of names. */
struct ws_dap_container {
    struct ws_focus focus;
    const char *expression;
    enum ws_name_sort sort;
};

/* A point that the editor set. Each of its requests replaces one group of them. */
struct ws_dap_point {
    const char *group;
    json_t *wanted; /* As the editor gave it. */
    uint32_t number;
    bool is_verified;
};

struct ws_adapter {
    struct ws_dap_wire wire;
    struct ws_dap_streams streams;
    struct ws_terminal *terminal;
    int first_line, first_column; /* As the editor counts. */
    bool takes_invalidations;

    json_t *launch;           /* The request, until it is answered. */
    struct ws_client *client; /* NULL before the launch, and after the program's end. */
    struct ws_console *console;
    FILE *console_stream;
    char *console_text;
    size_t console_size;
    bool stops_on_entry, is_plain_run;
    uint32_t entry_point;
    bool was_launched, was_started, is_running, wants_end, wants_exit;

    struct ws_move move;                   /* For ws_dap_move. */
    void (*then)(struct ws_adapter *self); /* What to do once the request has been answered. */
    struct ws_error error;
    const char *refusal; /* Takes the place of the error, if that is too small for it. */

    WS_VEC(struct ws_warp_id) threads;
    struct ws_map threads_by_warp;
    WS_VEC(struct ws_focus) frames;
    WS_VEC(struct ws_dap_container) containers;
    WS_VEC(struct ws_dap_container) watchable; /* By `dataId`. */
    WS_VEC(const char *) functions;            /* By the high half of an instruction's address. */
    WS_VEC(struct ws_dap_point) points;
    struct ws_arena arena, halt_arena;
};

/* Returns the response's body, or NULL with the adapter's error set. */
typedef json_t *ws_dap_handler(struct ws_adapter *adapter, const json_t *arguments);

/* command, handler, when it can be served */
#define WS_DAP_REQUESTS(REQUEST)                                     \
    REQUEST("initialize", initialize, ALWAYS)                        \
    REQUEST("disconnect", disconnect, ALWAYS)                        \
    REQUEST("terminate", terminate, ALWAYS)                          \
    REQUEST("threads", threads, ALWAYS)                              \
    REQUEST("configurationDone", configuration_done, HALTED)         \
    REQUEST("setBreakpoints", set_line_points, LAUNCHED)             \
    REQUEST("setFunctionBreakpoints", set_function_points, LAUNCHED) \
    REQUEST("setInstructionBreakpoints", set_code_points, LAUNCHED)  \
    REQUEST("setExceptionBreakpoints", set_finding_stops, LAUNCHED)  \
    REQUEST("setDataBreakpoints", set_data_points, HALTED)           \
    REQUEST("dataBreakpointInfo", describe_data_point, HALTED)       \
    REQUEST("pause", pause, LAUNCHED)                                \
    REQUEST("continue", go_on, HALTED)                               \
    REQUEST("next", step_over, HALTED)                               \
    REQUEST("stepIn", step_in, HALTED)                               \
    REQUEST("stepOut", step_out, HALTED)                             \
    REQUEST("stepBack", step_back, HALTED)                           \
    REQUEST("reverseContinue", go_back, HALTED)                      \
    REQUEST("exceptionInfo", describe_finding, HALTED)               \
    REQUEST("stackTrace", stack_trace, HALTED)                       \
    REQUEST("disassemble", disassemble, HALTED)                      \
    REQUEST("scopes", scopes, HALTED)                                \
    REQUEST("variables", variables, HALTED)                          \
    REQUEST("setVariable", set_variable, HALTED)                     \
    REQUEST("setExpression", set_expression, HALTED)                 \
    REQUEST("evaluate", evaluate, HALTED)                            \
    REQUEST("completions", completions, HALTED)

#define REQUEST(command, handler, when) ws_dap_handler ws_dap_##handler;
WS_DAP_REQUESTS(REQUEST)
#undef REQUEST

/* ---- requests.c ---- */

/* Reads one request and answers it. `launch` is only kept, for the caller. */
void ws_dap_serve_request(struct ws_adapter *adapter);

/* Sets the error, and returns NULL. */
json_t *ws_dap_refuse(struct ws_adapter *adapter, const char *format, ...) WS_PRINTF(2, 3);
/* The error with its help, on one line. */
const char *ws_dap_error_text(struct ws_adapter *adapter);

/* A member that is missing, or of another type, is NULL, 0 or false. */
static inline const char *ws_dap_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline int64_t ws_dap_number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline bool ws_dap_is(const json_t *object, const char *key, const char *text)
{
    return ws_dap_text(object, key) && strcmp(ws_dap_text(object, key), text) == 0;
}

/* ---- motion.c ---- */

/* Tells the editor of the client's last halt. */
void ws_dap_announce_halt(struct ws_adapter *adapter);

/* ---- threads.c ---- */

/* The thread of the focus. */
json_int_t ws_dap_focused_thread(struct ws_adapter *adapter);
/* Of the arguments' `threadId`. NULL on an error. */
const struct ws_standpoint *ws_dap_standpoint(struct ws_adapter *adapter, const json_t *arguments);
/* Of the arguments' `frameId`, or without one, the client's. Returns false on an error. */
bool ws_dap_focus(struct ws_adapter *adapter, const json_t *arguments, struct ws_focus *focus);
/* Adds `source` and `line`, under the first name given, if the code has a file. */
void ws_dap_add_source(struct ws_adapter *adapter, json_t *object, const char *key,
                       const struct ws_code_note *code);

/* ---- disassembly.c ---- */

json_t *ws_dap_address(struct ws_adapter *adapter, const char *function, int64_t pc);
/* The reverse. Returns the function, or NULL on an error. */
const char *ws_dap_function_at(struct ws_adapter *adapter, const char *address, int64_t *pc);

/* ---- variables.c ---- */

/* The expression of what a container calls `name`, or without a `variablesReference`, that name itself. For
 * a lane it is the parent's, with `in_one_lane` set. Returns false on an error. */
bool ws_dap_find_variable(struct ws_adapter *adapter, const json_t *arguments, struct ws_request *request);
/* Evaluates the request's text, and describes the value, with its text under `key`. NULL on an error. */
json_t *ws_dap_value(struct ws_adapter *adapter, struct ws_request request, const json_t *arguments,
                     const char *key);

/* ---- breakpoints.c ---- */

/* Tells of breakpoints whose code has been loaded since they were set. */
void ws_dap_verify_points(struct ws_adapter *adapter);

#endif
