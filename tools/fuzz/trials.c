#include "tools/fuzz/trials.h"

#include <unistd.h>

#include "sim/trial.h"

struct server {
    struct ws_witness *witness;
    struct ws_trial *trial;
    struct ws_search *search;
    struct ws_run_state state; /* What the last trial came to. */
};

bool ws_trials_await(const struct ws_witness *witness, const struct ws_task *launch)
{
    return (witness->probe.flags & WS_PROBE_TRIAL) && !witness->is_trying &&
           launch->launch_number == witness->probe.launch;
}

/* Says that the process is paused, and waits for the next probe and its schedule. */
static enum ws_status take_order(struct server *server, struct ws_schedule *schedule, struct ws_error *error)
{
    struct ws_witness *witness = server->witness;
    struct ws_message_store store = {0};
    struct ws_message order;
    server->state.flags |= WS_STATE_PAUSED;
    witness->told_state.flags = 0;
    ws_witness_catch_up(witness, server->state);
    if (!ws_channel_receive(&witness->uplink->channel, &store, &order) || order.type != WS_MESSAGE_SETTINGS)
        _exit(WS_EXIT_CANNOT_RUN); /* The command has gone. */
    witness->probe = order.settings.probe;
    witness->told_choices = witness->told_conflicts = 0;
    enum ws_status status = ws_schedule_parse(order.settings.schedule, schedule, error);
    ws_message_store_free(&store);
    return status;
}

static void end_search(struct server *server)
{
    if (server->search)
        ws_search_close(server->search);
    server->search = NULL;
}

static enum ws_run_result run_next_order(struct server *server, struct ws_error *error)
{
    if (!server->search)
        server->search = ws_search_open(server->trial);
    enum ws_run_result result = ws_search_state(server->search) == WS_SEARCH_GOING
                                    ? ws_search_run(server->search, error)
                                    : WS_RUN_IDLE;
    server->state.search = ws_search_state(server->search);
    return result;
}

static enum ws_run_result run_trial(struct server *server, const struct ws_schedule *schedule,
                                    struct ws_error *error)
{
    struct ws_witness *witness = server->witness;
    bool searches = witness->probe.flags & WS_PROBE_SEARCH;
    server->state = (struct ws_run_state){0};
    if (!searches)
        end_search(server);
    enum ws_run_result result = searches
                                    ? run_next_order(server, error)
                                    : ws_trial_run(server->trial, schedule, witness->probe.records, error);
    ws_findings_flush(witness->findings);
    ws_witness_take_output(witness);
    server->state.flags = result == WS_RUN_STALLED ? WS_STATE_NEEDS_HOST : 0;
    return result == WS_RUN_STALLED ? WS_RUN_IDLE : result;
}

enum ws_run_result ws_trials_serve(struct ws_witness *witness, struct ws_error *error)
{
    ws_witness_take_output(witness);
    struct server server = {.witness = witness, .trial = ws_trial_open(witness->device)};
    uint64_t launch = witness->probe.launch;
    enum ws_run_result result = WS_RUN_IDLE;
    while (result == WS_RUN_IDLE) {
        struct ws_schedule schedule;
        if (take_order(&server, &schedule, error) != WS_OK)
            return WS_RUN_FAILED;
        witness->is_trying = witness->probe.launch == launch;
        result = witness->is_trying ? run_trial(&server, &schedule, error) : WS_RUN_PAUSED;
        ws_schedule_free(&schedule);
    }
    if (result == WS_RUN_PAUSED) {
        end_search(&server);
        ws_trial_close(server.trial);
    }
    return result;
}
