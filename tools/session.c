#include "tools/session.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "check/checks.h"
#include "sim/decode/kernel.h"
#include "sim/omit.h"
#include "sim/state.h"
#include "tools/budget.h"
#include "tools/capsule/capturer.h"
#include "tools/compare/submitter.h"
#include "tools/debug/agent.h"
#include "tools/fuzz/trials.h"
#include "tools/interrupt.h"
#include "tools/picture/illustrator.h"
#include "tools/profile/registers.h"
#include "tools/selection.h"
#include "tools/trace/tracer.h"
#include "tools/uplink.h"

enum { PROGRESS_MILLISECONDS = 100 };

/* The kinds that end a launch. `--checks` cannot hide them. */
static const ws_kinds fault_kinds = WS_KIND_BIT(WS_KIND_OUT_OF_BOUNDS) | WS_KIND_BIT(WS_KIND_MISALIGNED) |
                                    WS_KIND_BIT(WS_KIND_USE_AFTER_FREE) | WS_KIND_BIT(WS_KIND_ASSERTION) |
                                    WS_KIND_BIT(WS_KIND_DEADLOCK);

struct ws_session {
    struct ws_uplink uplink;
    struct ws_findings findings;
    struct ws_device *device;
    struct ws_tracer *tracer;           /* NULL without `--trace`. */
    struct ws_illustrator *illustrator; /* NULL without an HTML report. */
    struct ws_selection selection;
    struct ws_budget budget;
    struct ws_register_counts register_counts;
    struct ws_witness witness;
    struct ws_capturer capturer;
    struct ws_submitter submitter;
    struct ws_debug_agent *agent; /* NULL unless it is debugged. */
    bool *told_lines;             /* For each converged line, whether the command knows that it was met. */

    bool in_run;
    uint32_t running_launches;
    bool owes_sync; /* The command has something to print, or a progress line to erase. */

    /* Since the last launch ended. */
    bool told_a_fault;
    const struct ws_finding *withheld;

    uint64_t busy_since, last_progress; /* In milliseconds; 0 before the first heartbeat. */
    int stop_signal;
    struct ws_map doubted;       /* The keys of findings that may be due to work that was left out. */
    struct ws_map told_routines; /* By the address of the name. */
};

/* Waiting for the command keeps its lines and the program's in the same order in every run. */
static void sync_if_owed(struct ws_session *session)
{
    if (session->owes_sync)
        ws_uplink_ask(&session->uplink, &(struct ws_message){.type = WS_MESSAGE_SYNC});
    session->owes_sync &= session->running_launches > 0;
}

static void on_finding(void *self, const struct ws_finding *finding)
{
    struct ws_session *session = self;
    ws_kinds kind = WS_KIND_BIT(finding->kind);
    const struct ws_settings *settings = &session->uplink.settings;
    bool is_wanted = kind & (settings->checks | settings->always_reported | fault_kinds);
    if (ws_device_withholds(session->device, finding)) {
        if (is_wanted && !(*ws_map_at(&session->doubted, finding->key))++)
            ws_budget_count_withheld(&session->budget, finding);
        return;
    }
    if (!is_wanted) {
        session->withheld = finding->severity == WS_SEVERITY_ERROR ? finding : session->withheld;
        return;
    }
    session->told_a_fault |= (kind & fault_kinds) != 0;
    struct ws_finding illustrated = ws_illustrate(session->illustrator, finding);
    if (kind & fault_kinds && ws_host_has_stale_values(session->device))
        ws_finding_note(
            &illustrated, &session->findings.arena,
            "the host had read results of work that was left out, and may have made arguments of them");
    session->owes_sync |= ws_uplink_tell_finding(&session->uplink, &illustrated);
    if (!session->in_run)
        sync_if_owed(session);
}

/* Now and then a finding of another kind ends a launch, and it may not be hidden either. */
static void explain_fault(struct ws_session *session)
{
    if (session->withheld && !session->told_a_fault && ws_device_fault(session->device) != WS_FAULT_NONE)
        session->owes_sync |= ws_uplink_tell_finding(&session->uplink, session->withheld);
    session->withheld = NULL;
    session->told_a_fault = false;
}

static void tell_launch(struct ws_session *session, enum ws_message_type type, const struct ws_task *task)
{
    struct ws_launch_note launch = {
        .kernel = task->kernel_name,
        .number = task->launch_number,
        .grid = task->launch.grid,
        .block = task->launch.block,
        .warp_instructions = task->warp_instructions,
        .thread_instructions = task->thread_instructions,
        .is_unchecked = !task->is_checked,
        .profile = task->profile,
    };
    if (!session->witness.is_trying)
        ws_uplink_tell(&session->uplink, &(struct ws_message){.type = type, .launch = launch});
}

static void tell_met_lines(struct ws_session *session)
{
    for (uint32_t i = 0; i < session->uplink.settings.converged_lines.count; i++) {
        if (session->told_lines[i] || !ws_device_met_converged_line(session->device, i))
            continue;
        session->told_lines[i] = true;
        ws_uplink_tell(&session->uplink, &(struct ws_message){.type = WS_MESSAGE_LINE_MET, .line_index = i});
    }
}

static bool should_check(void *self, const struct ws_task *launch)
{
    struct ws_session *session = self;
    bool is_chosen = ws_selection_has(&session->selection, &session->uplink.settings, launch);
    if (is_chosen && session->agent)
        ws_agent_meet_launch(session->agent, launch);
    return is_chosen;
}

static bool should_pause(void *self, const struct ws_task *launch)
{
    struct ws_session *session = self;
    if (session->uplink.settings.captures)
        return should_check(session, launch) && ws_capturer_wants(&session->capturer, launch);
    if (session->uplink.settings.examiner)
        return should_check(session, launch);
    return ws_trials_await(&session->witness, launch);
}

static uint32_t count_registers(void *self, const struct ws_launch *launch, enum ws_register_origin *origin)
{
    struct ws_session *session = self;
    return ws_count_registers(&session->register_counts, launch, ws_device_gpu(session->device), origin);
}

static void on_task_begin(void *self, const struct ws_task *task)
{
    struct ws_session *session = self;
    bool runs_routine = task->kind == WS_TASK_ROUTINE && !session->uplink.settings.limits.skips_others;
    if (runs_routine && !(*ws_map_at(&session->told_routines, (uintptr_t)task->call.name))++)
        ws_uplink_tell(&session->uplink,
                       &(struct ws_message){.type = WS_MESSAGE_ROUTINE, .text = task->call.name});
    if (task->kind != WS_TASK_LAUNCH)
        return;
    if (session->running_launches++ == 0)
        session->withheld = NULL;
    tell_launch(session, WS_MESSAGE_LAUNCH_BEGIN, task);
}

static void on_task_end(void *self, const struct ws_task *task)
{
    struct ws_session *session = self;
    struct ws_error error;
    if (ws_capturer_see_task(&session->capturer, task, &error) != WS_OK)
        ws_session_fail(session, &error);
    ws_findings_flush(&session->findings);
    session->owes_sync |= ws_tracer_flush(session->tracer);
    if (task->kind == WS_TASK_LAUNCH) {
        explain_fault(session);
        tell_met_lines(session);
        ws_illustrator_flush(session->illustrator, &session->uplink);
        if (!session->budget.is_out_of_time)
            tell_launch(session, WS_MESSAGE_LAUNCH_END, task);
        session->running_launches--;
    }
    sync_if_owed(session);
    if (ws_submitter_see_task(&session->submitter, task, &error) != WS_OK)
        ws_session_fail(session, &error);
    if (session->running_launches == 0) {
        session->busy_since = 0;
        ws_interrupt_release();
    }
}

static void tell_progress(struct ws_session *session, const struct ws_progress *progress, uint64_t now)
{
    struct ws_message message = {.type = WS_MESSAGE_PROGRESS,
                                 .progress = {.launch_number = progress->launch_number,
                                              .blocks_done = progress->blocks_done,
                                              .blocks = progress->blocks,
                                              .warp_instructions = progress->warp_instructions,
                                              .milliseconds = now - session->busy_since}};
    ws_findings_flush(&session->findings);
    session->stop_signal = ws_uplink_ask(&session->uplink, &message);
    session->last_progress = now;
    session->owes_sync = true;
}

static bool on_heartbeat(void *self, const struct ws_progress *progress)
{
    struct ws_session *session = self;
    if (session->agent)
        return ws_agent_goes_on(session->agent);
    uint64_t now = ws_milliseconds_now();
    ws_witness_watch(&session->witness, progress);
    if (!session->busy_since) {
        session->busy_since = session->last_progress = now;
        ws_interrupt_catch();
    }
    if (ws_interrupt_caught() || now - session->last_progress >= PROGRESS_MILLISECONDS)
        tell_progress(session, progress, now);
    const char *kernel = ws_kernel_of(progress->launch->program, progress->launch->kernel)->name;
    return !session->stop_signal && !ws_interrupt_caught() &&
           !ws_budget_times_out(&session->budget, kernel, progress->blocks - progress->blocks_done);
}

struct ws_session *ws_session_open(struct ws_error *error)
{
    static const struct ws_observer hooks = {.on_task_begin = on_task_begin, .on_task_end = on_task_end};
    struct ws_session *session = WS_NEW(struct ws_session);
    if (ws_uplink_open(&session->uplink, error) != WS_OK) {
        free(session);
        return NULL;
    }
    const struct ws_settings *settings = &session->uplink.settings;
    struct ws_device_options options = {
        .gpu = &settings->gpu,
        .checks = settings->checks,
        .converged_lines = settings->converged_lines.items,
        .converged_line_count = settings->converged_lines.count,
        .reconvergence = settings->reconvergence,
        .width = settings->width,
        .jobs = settings->jobs,
        .is_debugged = settings->is_debugged || settings->is_traced,
        .is_timed = settings->is_timed,
        .is_profiled = settings->is_profiled,
        .keeps_timeline = settings->keeps_timeline,
        .count_registers = count_registers,
        .heartbeat = on_heartbeat,
        .should_check = should_check,
        .should_pause = should_pause,
        .listener = session,
    };
    session->told_lines = ws_calloc(settings->converged_lines.count + 1, sizeof *session->told_lines);
    session->findings = (struct ws_findings){.publish = on_finding, .listener = session};
    session->device = ws_device_create(&options, &session->findings);
    session->budget = (struct ws_budget){.uplink = &session->uplink, .selection = &session->selection};
    ws_budget_attach(&session->budget, session->device);
    session->illustrator = ws_illustrator_attach(session->device, settings);
    ws_attach_checks(session->device, settings->checks, &session->findings);
    if (settings->is_traced)
        session->tracer = ws_tracer_attach(session->device, &session->uplink);
    session->witness = (struct ws_witness){
        .uplink = &session->uplink, .device = session->device, .findings = &session->findings};
    session->submitter = (struct ws_submitter){.uplink = &session->uplink, .device = session->device};
    session->capturer = (struct ws_capturer){.uplink = &session->uplink, .device = session->device};
    if (ws_witness_start(&session->witness, error) != WS_OK)
        ws_session_fail(session, error);
    /* After the checkers, so that they have had their say when we hear of a task's end. */
    ws_device_observe(session->device, &hooks, session);
    if (settings->is_debugged)
        session->agent = ws_agent_attach(&session->uplink, session->device, &session->findings);
    return session;
}

void ws_session_after_fork(struct ws_session *session)
{
    ws_uplink_after_fork(&session->uplink);
    session->busy_since = 0;
    ws_interrupt_release();
}

struct ws_device *ws_session_device(const struct ws_session *session)
{
    return session->device;
}

struct ws_findings *ws_session_findings(struct ws_session *session)
{
    return &session->findings;
}

void ws_session_note_module(struct ws_session *session, const struct ptx_module *module,
                            const struct ptx_fatbin_choice *choice)
{
    struct ws_module_note note = {
        .name = module->source_count ? module->sources[0].name : "",
        .target = module->target,
        .architecture = module->architecture,
        .gpu_would_run = choice ? choice->gpu_would_run : 0,
        .has_lines = module->position_count > 0,
    };
    ws_uplink_tell(&session->uplink, &(struct ws_message){.type = WS_MESSAGE_MODULE, .module = note});
}

struct ws_host_call ws_session_note_call(struct ws_session *session, const char *name,
                                         const struct ws_return_addresses *stack)
{
    return ws_host_calls_add(&session->uplink.host_calls, name, stack);
}

void ws_session_describe_call(struct ws_session *session, const struct ws_site *site)
{
    if (site->host_call.name)
        *ws_map_at(&session->uplink.host_calls.sites, (uintptr_t)site->host_call.name) = (uintptr_t)site;
}

void ws_session_note_leaks(struct ws_session *session)
{
    /* After a fault, nothing can be freed. */
    if (session->uplink.settings.checks != WS_ALL_KINDS || ws_device_fault(session->device) != WS_FAULT_NONE)
        return;
    if (session->witness.probe.flags & WS_PROBE_HIDDEN)
        return;
    ws_leaks leaks = ws_find_leaks(ws_device_memory(session->device));
    WS_VEC_EACH (leak, &leaks)
        ws_uplink_tell_leak(&session->uplink, leak);
    WS_VEC_FREE(&leaks);
}

void ws_session_remark(struct ws_session *session, const char *text)
{
    ws_uplink_tell(&session->uplink, &(struct ws_message){.type = WS_MESSAGE_REMARK, .text = text});
    session->owes_sync = true;
    sync_if_owed(session);
}

void ws_session_take_output(struct ws_session *session)
{
    ws_witness_take_output(&session->witness);
}

int64_t ws_session_elapsed(const struct ws_session *session, int64_t nanoseconds)
{
    return ws_witness_elapsed(&session->witness, nanoseconds);
}

/* What a kernel printed before it was cut short is often the best clue. */
static void flush_output(struct ws_session *session)
{
    fputs(ws_text_chars(&ws_device_output(session->device)->printed), stdout);
    fflush(stdout);
    fflush(stderr);
}

static _Noreturn void stop(struct ws_session *session)
{
    struct ws_arena arena = {0};
    struct ws_site *sites = NULL;
    size_t count = ws_device_whereabouts(session->device, &arena, &sites);
    flush_output(session);
    ws_uplink_tell_whereabouts(&session->uplink, sites, count);
    ws_interrupt_die(session->stop_signal ? session->stop_signal : ws_interrupt_caught());
}

/* The program has done nothing wrong, and must not go on with results that are missing. Ending its launches
 * has the checkers look at what they had put off. */
static _Noreturn void end_at_limit(struct ws_session *session)
{
    ws_device_drop_work(session->device);
    ws_findings_flush(&session->findings);
    ws_witness_take_output(&session->witness);
    flush_output(session);
    ws_uplink_ask(&session->uplink, &(struct ws_message){.type = WS_MESSAGE_SYNC});
    _exit(EXIT_SUCCESS);
}

static bool has_reached_limit(const struct ws_session *session)
{
    return session->budget.is_out_of_time || (session->budget.is_spent && !session->running_launches);
}

/* Returns WS_RUN_PAUSED if the run is to go on. */
static enum ws_run_result serve_pause(struct ws_session *session, struct ws_error *error)
{
    if (session->uplink.settings.captures)
        return ws_capturer_save(&session->capturer, error) == WS_OK ? WS_RUN_PAUSED : WS_RUN_FAILED;
    if (session->uplink.settings.examiner)
        return ws_submitter_take(&session->submitter);
    return ws_trials_serve(&session->witness, error);
}

static enum ws_run_result run_with_trials(struct ws_session *session, struct ws_error *error)
{
    enum ws_run_result result;
    do {
        result = session->agent ? ws_agent_run(session->agent, error) : ws_device_run(session->device, error);
    } while (result == WS_RUN_PAUSED && (result = serve_pause(session, error)) == WS_RUN_PAUSED);
    ws_witness_catch_up(&session->witness, (struct ws_run_state){0});
    return result;
}

enum ws_run_result ws_session_run(struct ws_session *session)
{
    struct ws_error error;
    session->in_run = true;
    enum ws_run_result result = run_with_trials(session, &error);
    ws_findings_flush(&session->findings);
    session->in_run = false;
    ws_tracer_flush(session->tracer);
    if (result == WS_RUN_FAILED)
        ws_session_fail(session, &error);
    if (has_reached_limit(session))
        end_at_limit(session);
    if (result == WS_RUN_INTERRUPTED || ws_interrupt_caught())
        stop(session);
    if (session->running_launches == 0)
        sync_if_owed(session);
    return result;
}

void ws_session_fail(struct ws_session *session, const struct ws_error *error)
{
    struct ws_error copy = *error;
    flush_output(session);
    ws_findings_flush(&session->findings);
    ws_uplink_tell(&session->uplink, &(struct ws_message){.type = WS_MESSAGE_FAILURE, .error = &copy});
    ws_uplink_ask(&session->uplink, &(struct ws_message){.type = WS_MESSAGE_SYNC});
    _exit(WS_EXIT_CANNOT_RUN);
}
