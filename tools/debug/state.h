/* What the files of the agent share. */
#ifndef WS_TOOLS_DEBUG_STATE_H
#define WS_TOOLS_DEBUG_STATE_H

#include "tools/debug/agent.h"
#include "tools/debug/points.h"
#include "tools/debug/stepper.h"

struct ws_debug_agent {
    struct ws_uplink *uplink;
    struct ws_device *device;
    struct ws_findings *findings;
    struct ws_debug_listener listener;
    struct ws_debugger *debugger;
    struct ws_values *values;
    struct ws_code_index code;
    struct ws_points points;
    struct ws_stepper stepper;

    bool is_halted, wants_interrupt;
    uint64_t checked_in_at; /* In milliseconds. */
};

/* One request with its reply, or one halt. All that the reply points to lies in the arena. */
struct ws_exchange {
    struct ws_debug_agent *agent;
    const struct ws_request *request; /* NULL for a halt. */
    struct ws_reply reply;
    struct ws_arena arena;
    struct ws_error error;
};

/* One for each request that has a reply. On a failure it has filled in the exchange's error. */
typedef enum ws_status ws_answer(struct ws_exchange *exchange);

ws_answer ws_answer_set_point;
ws_answer ws_answer_standpoint, ws_answer_visit, ws_answer_disassembly;
ws_answer ws_answer_warps, ws_answer_paths, ws_answer_barriers, ws_answer_token;
ws_answer ws_answer_value, ws_answer_children, ws_answer_variables, ws_answer_type, ws_answer_completions,
    ws_answer_memory;
ws_answer ws_answer_flights, ws_answer_mbarriers;
ws_answer ws_answer_who, ws_answer_caches, ws_answer_timeline, ws_answer_seek;

struct ws_focus ws_focus_after(struct ws_exchange *exchange, const struct ws_stop *stop);
/* Fills in the reply. Returns false for a stop that is the agent's own business. */
bool ws_note_halt(struct ws_exchange *exchange, const struct ws_stop *stop);

/* The value of the request's expression in its focus. NULL on an error. */
const struct ws_value *ws_evaluate_request(struct ws_exchange *exchange, enum ws_expression_use use);
struct ws_value_note ws_note_value(struct ws_exchange *exchange, struct ws_named_value named);
/* Gives the reply, and the history, what `callee` has just returned. */
void ws_note_result(struct ws_exchange *exchange, struct ws_focus focus, const struct ptx_function *callee);

struct ws_warp_note ws_note_warp(struct ws_exchange *exchange, const struct ws_warp_view *view);
struct ws_path_note ws_note_path(struct ws_exchange *exchange, struct ws_warp_id warp,
                                 const struct ws_path_view *path);
/* "`tile`+16", as the warp sees the address. NULL for 0. */
const char *ws_name_address(struct ws_exchange *exchange, struct ws_warp_id warp, uint64_t address);
/* The live warps of the block that have not arrived at that barrier. */
uint32_t ws_missing_warps(const struct ws_device *device, struct ws_warp_id warp, uint32_t barrier);
/* It has no kernel if the launch is not running. */
struct ws_debugged_launch ws_launch_shape(const struct ws_device *device, uint64_t launch);

#endif
