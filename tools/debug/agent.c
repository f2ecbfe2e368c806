#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "tools/debug/state.h"

enum { CHECK_IN_MILLISECONDS = 50 };

static enum ws_status answer_from_code(struct ws_exchange *exchange)
{
    ws_answer_from_code(&exchange->agent->code, exchange->request, &exchange->reply, &exchange->arena);
    return WS_OK;
}

static ws_answer *const answers[WS_REQUEST_KINDS] = {
    [WS_ASK_SPOTS] = answer_from_code,
    [WS_ASK_DISASSEMBLY] = ws_answer_disassembly,
    [WS_ASK_CODE_NAMES] = answer_from_code,
    [WS_ASK_SET_POINT] = ws_answer_set_point,
    [WS_ASK_STANDPOINT] = ws_answer_standpoint,
    [WS_ASK_VISIT] = ws_answer_visit,
    [WS_ASK_WARPS] = ws_answer_warps,
    [WS_ASK_PATHS] = ws_answer_paths,
    [WS_ASK_BARRIERS] = ws_answer_barriers,
    [WS_ASK_FLIGHTS] = ws_answer_flights,
    [WS_ASK_MBARRIERS] = ws_answer_mbarriers,
    [WS_ASK_TIMELINE] = ws_answer_timeline,
    [WS_ASK_SEEK] = ws_answer_seek,
    [WS_ASK_TOKEN] = ws_answer_token,
    [WS_ASK_VALUE] = ws_answer_value,
    [WS_ASK_CHILDREN] = ws_answer_children,
    [WS_ASK_VARIABLES] = ws_answer_variables,
    [WS_ASK_TYPE] = ws_answer_type,
    [WS_ASK_COMPLETIONS] = ws_answer_completions,
    [WS_ASK_MEMORY] = ws_answer_memory,
    [WS_ASK_WHO] = ws_answer_who,
    [WS_ASK_CACHES] = ws_answer_caches,
};

/* Ends the exchange, and waits for the next request. */
static struct ws_request converse(struct ws_exchange *exchange, struct ws_message_store *store)
{
    struct ws_text bytes = {0};
    struct ws_request request;
    exchange->reply.error = exchange->error.status == WS_OK ? NULL : &exchange->error;
    ws_reply_encode(exchange->reply, &bytes);
    ws_arena_free(&exchange->arena);
    ws_message_store_free(store);
    struct ws_message answer = ws_uplink_exchange(
        exchange->agent->uplink,
        &(struct ws_message){.type = WS_MESSAGE_DEBUG, .debug = {bytes.length, bytes.chars}});
    ws_text_free(&bytes);
    if (answer.type != WS_MESSAGE_DEBUG || !ws_request_decode(answer.debug, store, &request))
        _exit(WS_EXIT_CANNOT_RUN);
    return request;
}

/* Returns whether the device is to move. If not, the exchange has the reply. */
static bool begin_move(struct ws_exchange *exchange)
{
    struct ws_debug_agent *agent = exchange->agent;
    struct ws_focus focus = exchange->request->focus;
    if (ws_stepper_begin(&agent->stepper, agent->device, &agent->code, exchange->request, &exchange->error) ==
        WS_OK) {
        if (!ws_stepper_stays(&agent->stepper, agent->device, &focus))
            return true;
        exchange->reply.halt = WS_HALT_STEPPED;
    }
    ws_note_standpoint(exchange, focus);
    return false;
}

/* Returns whether the halt is over. */
static bool serve(struct ws_exchange *exchange)
{
    enum ws_request_kind kind = exchange->request->kind;
    exchange->agent->wants_interrupt = kind == WS_ASK_INTERRUPT;
    if (!answers[kind])
        return kind != WS_ASK_MOVE || begin_move(exchange);
    if (answers[kind](exchange) == WS_OK)
        exchange->error.status = WS_OK;
    return false;
}

static void halt(struct ws_exchange *exchange)
{
    struct ws_debug_agent *agent = exchange->agent;
    struct ws_message_store store = {0};
    int programs_errno = errno;
    for (agent->is_halted = true; agent->is_halted;) {
        struct ws_request request = converse(exchange, &store);
        *exchange = (struct ws_exchange){.agent = agent, .request = &request};
        agent->is_halted = !serve(exchange);
    }
    ws_message_store_free(&store);
    agent->checked_in_at = ws_milliseconds_now();
    errno = programs_errno;
}

static void check_in(struct ws_debug_agent *agent)
{
    halt(&(struct ws_exchange){.agent = agent, .reply.halt = WS_HALT_CHECK_IN});
}

void ws_agent_meet_launch(struct ws_debug_agent *agent, const struct ws_task *launch)
{
    if (ws_index_module(&agent->code, ws_program_module(launch->launch.program)))
        ws_points_find_spots(agent);
    check_in(agent);
}

bool ws_agent_goes_on(struct ws_debug_agent *agent)
{
    if (agent->is_halted)
        return true;
    if (ws_milliseconds_now() - agent->checked_in_at >= CHECK_IN_MILLISECONDS)
        check_in(agent);
    return !agent->wants_interrupt && !agent->points.have_changed;
}

/* The entry of a kernel is the first place at which there is something to see. */
static bool needs_entry(const struct ws_debug_agent *agent, uint64_t launch)
{
    return agent->wants_interrupt || ws_points_are_loose(&agent->points, launch);
}

static bool marks(void *self, const struct ptx_module *module, const struct ptx_function *function,
                  uint32_t pc)
{
    struct ws_debug_agent *agent = self;
    return ws_points_mark(&agent->points, &function->insns[pc]) ||
           (function->is_kernel && needs_entry(agent, INT64_MAX) &&
            ws_statements_of(&agent->code.statements, module, function)->entry == pc);
}

static bool confirms(void *self, struct ws_stop *stop)
{
    struct ws_debug_agent *agent = self;
    const struct ws_motion *motion = &agent->stepper.motion;
    if (stop->reason == WS_STOP_FINDING)
        return true;
    if (stop->reason == WS_STOP_LAUNCH_END && motion->follows_warp)
        return true;
    return ws_points_confirm(agent, stop) || (stop->reason == WS_STOP_BREAKPOINT && !motion->is_backward &&
                                              needs_entry(agent, stop->warp.launch));
}

struct ws_debug_agent *ws_agent_attach(struct ws_uplink *uplink, struct ws_device *device,
                                       struct ws_findings *findings)
{
    struct ws_debug_agent *agent = WS_NEW(struct ws_debug_agent);
    *agent = (struct ws_debug_agent){.uplink = uplink, .device = device, .findings = findings};
    agent->listener = (struct ws_debug_listener){marks, confirms, agent};
    agent->debugger = ws_debugger_attach(device, &agent->listener);
    agent->values = ws_values_create(device, agent->debugger);
    return agent;
}

/* The host may wait for ever on a kernel that waits for it, and Ctrl-C should show that kernel. */
static bool is_interrupted_in_stall(struct ws_debug_agent *agent, enum ws_run_result result)
{
    if (result != WS_RUN_STALLED && result != WS_RUN_WAITING)
        return false;
    ws_agent_goes_on(agent);
    return agent->wants_interrupt;
}

enum ws_run_result ws_agent_run(struct ws_debug_agent *agent, struct ws_error *error)
{
    for (;;) {
        ws_points_apply(agent);
        struct ws_stop stop = ws_debugger_move(agent->debugger, &agent->stepper.motion, error);
        if (stop.reason == WS_STOP_HOST && !is_interrupted_in_stall(agent, stop.result))
            return stop.result;
        struct ws_exchange exchange = {.agent = agent};
        if (stop.reason == WS_STOP_FAILURE)
            exchange.error = *error;
        if (!ws_note_halt(&exchange, &stop)) {
            ws_arena_free(&exchange.arena);
            continue;
        }
        ws_findings_flush(agent->findings);
        halt(&exchange);
    }
}
