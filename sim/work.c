/* Performs the tasks at the heads of the streams, in rounds, until none is left or none can move. */
#include <fenv.h>

#include "sim/debug/player.h"
#include "sim/omit/omitter.h"
#include "sim/sched/plain.h"
#include "sim/sched/scheduler.h"
#include "sim/timing/timing.h"

enum { WARP_INSTRUCTIONS_PER_SM_CYCLE = 2 };

/* Polling for this many warp instructions gives the host a turn. */
enum { POLLING_PATIENCE = 1 << 21 };

static void end_grid(struct ws_device *device, struct ws_work *work)
{
    const struct ws_gpu *gpu = device->options.gpu;
    struct ws_arena arena = {0};
    bool is_timed = work->grid->timing;
    uint64_t cycles =
        is_timed ? ws_timing_conclude(work->grid, &arena)
                 : work->task.warp_instructions / ((uint64_t)gpu->sm_count * WARP_INSTRUCTIONS_PER_SM_CYCLE);
    ws_grid_end(work->grid);
    work->grid = NULL;
    device->nanoseconds += (is_timed ? 0 : WS_TASK_NANOSECONDS) + cycles * 1000000 / gpu->clock_khz;
    WS_NOTIFY(device, on_task_end, &work->task);
    work->task.profile = NULL;
    ws_arena_free(&arena);
}

static void end_launch(struct ws_stream *stream)
{
    struct ws_omitter *omitter = stream->device->omitter;
    if (omitter)
        ws_omitter_conclude(omitter, stream->first->grid);
    end_grid(stream->device, stream->first);
    if (omitter)
        ws_forget_withheld(omitter);
    ws_stream_retire(stream);
}

void ws_device_drop_work(struct ws_device *device)
{
    device->round = (struct ws_round){0};
    device->halt.warp = NULL;
    WS_VEC_EACH (stream, &device->streams) {
        while ((*stream)->first) {
            if ((*stream)->first->grid)
                end_launch(*stream);
            else
                ws_stream_retire(*stream);
        }
    }
}

/* A fault that may be due to work that was left out ends only its own task. Returns whether there was one. */
static bool pardon_fault(struct ws_device *device)
{
    if (device->fault == WS_FAULT_NONE || !device->omitter || !ws_fault_is_withheld(device->omitter))
        return false;
    device->fault = WS_FAULT_NONE;
    device->round = (struct ws_round){0};
    ws_text_free(&device->output.assertions);
    WS_VEC_EACH (stream, &device->streams) {
        if ((*stream)->first && (*stream)->first->grid && (*stream)->first->grid->is_stopped)
            end_launch(*stream);
    }
    ws_forget_withheld(device->omitter);
    ws_stall_watch_reset(&device->watch);
    return true;
}

static bool can_start(const struct ws_stream *stream)
{
    const struct ws_work *work = stream->first;
    if (!work || work->grid || (work->task.kind == WS_TASK_GATE && work->mark->turn && !work->mark->is_open))
        return false;
    return ws_clock_is_reached(stream->device, &work->task.after);
}

static bool pauses_before(struct ws_stream *stream)
{
    const struct ws_device_options *options = &stream->device->options;
    struct ws_work *work = stream->first;
    if (work->has_paused || !options->should_pause)
        return false;
    work->has_paused = true;
    work->task.kernel_name = ws_kernel_of(work->task.launch.program, work->task.launch.kernel)->name;
    if (options->should_pause(options->listener, &work->task))
        stream->device->paused = stream;
    return stream->device->paused;
}

static bool is_skipped(struct ws_stream *stream)
{
    struct ws_omitter *omitter = stream->device->omitter;
    struct ws_work *work = stream->first;
    return omitter && work->task.kind == WS_TASK_LAUNCH && !work->has_paused &&
           ws_omit_launch(omitter, &work->task);
}

/* It takes some time all the same, since programs divide by that. */
static void pass_over(struct ws_stream *stream)
{
    stream->device->nanoseconds += WS_TASK_NANOSECONDS;
    ws_stream_retire(stream);
}

/* Anything but a launch is also done with. */
static enum ws_turn start_task(struct ws_stream *stream)
{
    struct ws_work *work = stream->first;
    if (work->task.kind == WS_TASK_GATE && !work->mark->is_open)
        work->mark->turn = ++stream->device->gates_met;
    else if (work->mark)
        ws_stream_retire(stream);
    else if (is_skipped(stream))
        pass_over(stream);
    else if (work->task.kind == WS_TASK_ROUTINE)
        ws_perform_routine(stream);
    else if (work->task.kind != WS_TASK_LAUNCH)
        ws_perform_transfer(stream);
    else if (pauses_before(stream) || (work->grid = ws_grid_begin(stream->device, &work->task))->is_stopped)
        return WS_TURN_STOPPED;
    return WS_TURN_ADVANCED;
}

static enum ws_turn run_grid(struct ws_grid *grid)
{
    return grid->is_steered ? ws_steer(grid->device->scheduler) : ws_plain_round(grid);
}

static bool has_finished_launch(const struct ws_stream *stream)
{
    return stream->first && stream->first->grid && ws_grid_is_finished(stream->first->grid);
}

/* Returns false if it halts instead. */
static bool end_finished_launch(struct ws_stream *stream)
{
    struct ws_device *device = stream->device;
    const struct ws_halt *halt = &device->halt;
    device->round.is_ending = halt->before_end && halt->before_end(halt->self, stream->first->grid);
    if (!device->round.is_ending)
        end_launch(stream);
    return !device->round.is_ending;
}

static enum ws_turn take_turn(struct ws_stream *stream)
{
    struct ws_round *round = &stream->device->round;
    if (can_start(stream)) {
        if (start_task(stream) == WS_TURN_STOPPED)
            return WS_TURN_STOPPED;
        round->outcome = WS_TURN_ADVANCED;
    }
    if (!stream->first || !stream->first->grid)
        return WS_TURN_FINISHED;
    enum ws_turn turn = round->is_ending ? WS_TURN_FINISHED : run_grid(stream->first->grid);
    if (turn == WS_TURN_STOPPED || !has_finished_launch(stream))
        return turn;
    return end_finished_launch(stream) ? WS_TURN_ADVANCED : WS_TURN_STOPPED;
}

/* Each stream has a turn. */
static enum ws_turn run_plain_round(struct ws_device *device)
{
    struct ws_round *round = &device->round;
    for (; round->stream < device->streams.count; round->stream++) {
        enum ws_turn turn = take_turn(device->streams.items[round->stream]);
        if (turn == WS_TURN_STOPPED)
            return turn;
        round->outcome = WS_MAX(round->outcome, turn);
    }
    return round->outcome;
}

static bool is_delayed(struct ws_stream *stream)
{
    struct ws_work *work = stream->first;
    if (!work->is_scheduled && work->task.kind != WS_TASK_MARK)
        work->is_delayed = ws_delays_task(stream->device->scheduler, &work->task);
    work->is_scheduled = true;
    return work->is_delayed;
}

/* Starts a task, if any can start. */
static enum ws_turn start_some_task(struct ws_device *device, bool even_if_delayed)
{
    WS_VEC_EACH (stream, &device->streams) {
        if (can_start(*stream) && (!is_delayed(*stream) || even_if_delayed))
            return start_task(*stream);
    }
    return WS_TURN_FINISHED;
}

/* All tasks that can start do, and the warps of all launches compete. */
static enum ws_turn run_steered_round(struct ws_device *device)
{
    struct ws_round *round = &device->round;
    enum ws_turn early = round->is_halted ? WS_TURN_FINISHED : start_some_task(device, false);
    if (early != WS_TURN_FINISHED)
        return early;
    if (!round->is_ending)
        round->outcome = ws_steer(device->scheduler);
    if (round->outcome == WS_TURN_STOPPED)
        return WS_TURN_STOPPED;
    WS_VEC_EACH (stream, &device->streams) {
        if (has_finished_launch(*stream) && !end_finished_launch(*stream))
            return WS_TURN_STOPPED;
    }
    enum ws_turn late = device->scheduler->is_idle ? start_some_task(device, true) : WS_TURN_FINISHED;
    return WS_MAX(round->outcome, late);
}

static enum ws_turn run_round(struct ws_device *device, struct ws_grid *alone)
{
    if (alone)
        return ws_grid_is_finished(alone) ? WS_TURN_FINISHED : run_grid(alone);
    struct ws_round *round = &device->round;
    if (!round->is_halted)
        *round = (struct ws_round){.polling_since = round->polling_since};
    enum ws_turn outcome =
        ws_steers_all(device->scheduler) ? run_steered_round(device) : run_plain_round(device);
    round->is_halted = device->halt.warp || round->is_ending;
    return outcome;
}

static bool can_go_on(const struct ws_device *device)
{
    return device->fault == WS_FAULT_NONE && device->error.status == WS_OK;
}

/* A stall that only the schedule's limits on residency cause is none. */
static bool is_stalled(struct ws_device *device)
{
    return ws_device_is_stalled(device) &&
           !(device->scheduler && ws_lift_residency_limits(device->scheduler, true));
}

/* Runs all work, or only one grid. After a fault it returns WS_RUN_IDLE. */
static enum ws_run_result run_rounds(struct ws_device *device, struct ws_grid *alone)
{
    uint64_t *polling_since = &device->round.polling_since;
    if (!device->round.is_halted)
        *polling_since = device->warp_instructions;
    while (can_go_on(device)) {
        enum ws_turn round = run_round(device, alone);
        if (round == WS_TURN_FINISHED)
            return WS_RUN_IDLE;
        if (round == WS_TURN_STOPPED && can_go_on(device))
            return device->paused && !alone ? WS_RUN_PAUSED : WS_RUN_INTERRUPTED;

        if (round >= WS_TURN_ADVANCED)
            ws_stall_watch_reset(&device->watch);
        else if (is_stalled(device))
            return WS_RUN_STALLED;
        if (round >= WS_TURN_BUSY)
            *polling_since = device->warp_instructions;
        else if (device->warp_instructions - *polling_since > POLLING_PATIENCE && !device->watch.is_on)
            return WS_RUN_WAITING;
    }
    return device->error.status == WS_OK ? WS_RUN_IDLE : WS_RUN_FAILED;
}

static enum ws_run_result run_all(struct ws_stream *legacy)
{
    struct ws_device *device = legacy->device;
    device->paused = NULL;
    if (device->halt.warp && can_go_on(device))
        device->halt.warp->block->grid->is_stopped = false;
    enum ws_run_result result;
    do
        result = run_rounds(device, NULL);
    while (result == WS_RUN_IDLE && pardon_fault(device));
    if (device->scheduler && (result == WS_RUN_WAITING || result == WS_RUN_STALLED))
        ws_forget_stranded_threads(device->scheduler);
    return result;
}

static enum ws_run_result run_alone(struct ws_stream *stream)
{
    struct ws_device *device = stream->device;
    struct ws_work *work = stream->first;
    work->grid = ws_grid_begin(device, &work->task);
    enum ws_run_result result;
    do
        result = run_rounds(device, work->grid);
    while (result == WS_RUN_WAITING && !ws_device_polls_host_memory(device));
    if (result == WS_RUN_WAITING)
        result = WS_RUN_STALLED;
    if (result == WS_RUN_STALLED && !ws_device_polls_host_memory(device)) {
        ws_device_declare_deadlock(device);
        result = WS_RUN_IDLE;
    }
    end_grid(device, work);
    work->task.warp_instructions = work->task.thread_instructions = 0;
    return result;
}

/* The host may have changed the rounding mode, or be flushing denormals. */
static enum ws_run_result in_default_environment(enum ws_run_result (*run)(struct ws_stream *),
                                                 struct ws_stream *stream, struct ws_error *error)
{
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    enum ws_run_result result = run(stream);
    fesetenv(&host_environment);
    if (result == WS_RUN_FAILED)
        *error = stream->device->error;
    return result;
}

enum ws_run_result ws_run_until_halt(struct ws_device *device, struct ws_error *error)
{
    return in_default_environment(run_all, ws_legacy_stream(device), error);
}

enum ws_run_result ws_device_run(struct ws_device *device, struct ws_error *error)
{
    if (device->debugger)
        return ws_play_moves(device->debugger, error);
    enum ws_run_result result = ws_run_until_halt(device, error);
    if (result == WS_RUN_IDLE && device->fault != WS_FAULT_NONE)
        ws_device_drop_work(device);
    return result;
}

enum ws_run_result ws_try_launch(struct ws_stream *stream, struct ws_error *error)
{
    return in_default_environment(run_alone, stream, error);
}
