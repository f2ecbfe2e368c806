/* Performs the tasks at the heads of the streams, in rounds, until none is left or none can move. */
#include <fenv.h>

#include "sim/sched/plain.h"
#include "sim/undefined/undefined.h"
#include "sim/weak/weak.h"

/* Event times are rough figures for an H100, and above all repeatable. */
enum { TASK_NANOSECONDS = 2000, BYTES_PER_NANOSECOND = 50, WARP_INSTRUCTIONS_PER_SM_CYCLE = 2 };

/* Polling for this many warp instructions gives the host a turn. */
enum { POLLING_PATIENCE = 1 << 21 };

static uint8_t *row_of(const struct ws_span *span, uint64_t row)
{
    uint64_t address = span->address + row * span->pitch;
    return span->allocation ? span->allocation->bytes + (address - span->allocation->address)
                            : (uint8_t *)(uintptr_t)address;
}

void ws_perform_transfer(struct ws_stream *stream)
{
    struct ws_device *device = stream->device;
    const struct ws_task *task = &stream->first->task;
    const struct ws_copy *copy = &task->copy;
    const struct ws_fill *fill = &task->fill;
    bool is_copy = task->kind == WS_TASK_COPY;
    uint64_t width = is_copy ? copy->width : fill->width, height = is_copy ? copy->height : fill->height;

    WS_NOTIFY(device, on_task_begin, task);
    ws_weak_flush(device);
    for (uint64_t row = 0; width && row < height; row++) {
        if (is_copy)
            memmove(row_of(&copy->to, row), row_of(&copy->from, row), width);
        else
            memset(row_of(&fill->to, row), fill->value, width);
    }
    if (ws_tracks_undefined(device))
        ws_track_transfer(device, task);
    device->nanoseconds += TASK_NANOSECONDS + width * height / BYTES_PER_NANOSECOND;
    WS_NOTIFY(device, on_task_end, task);
    ws_stream_retire(stream);
}

static void end_launch(struct ws_stream *stream)
{
    struct ws_device *device = stream->device;
    struct ws_work *work = stream->first;
    const struct ws_gpu *gpu = device->options.gpu;
    ws_grid_end(work->grid);
    uint64_t cycles = work->task.warp_instructions / (gpu->sm_count * WARP_INSTRUCTIONS_PER_SM_CYCLE);
    device->nanoseconds += TASK_NANOSECONDS + cycles * 1000000 / gpu->clock_khz;
    WS_NOTIFY(device, on_task_end, &work->task);
    ws_stream_retire(stream);
}

void ws_device_drop_work(struct ws_device *device)
{
    WS_VEC_EACH (stream, &device->streams) {
        while ((*stream)->first) {
            if ((*stream)->first->grid)
                end_launch(*stream);
            else
                ws_stream_retire(*stream);
        }
    }
}

/* Gives the stream's first task a turn. */
static enum ws_turn take_turn(struct ws_stream *stream)
{
    struct ws_work *work = stream->first;
    if (work->task.kind == WS_TASK_MARK) {
        ws_stream_retire(stream);
    } else if (work->task.kind != WS_TASK_LAUNCH) {
        ws_perform_transfer(stream);
    } else {
        if (!work->grid)
            work->grid = ws_grid_begin(stream->device, &work->task);
        enum ws_turn turn = ws_plain_round(work->grid);
        if (turn != WS_TURN_FINISHED)
            return turn;
        end_launch(stream);
    }
    return WS_TURN_ADVANCED;
}

/* The outcome that matters most among the turns of all streams. */
static enum ws_turn run_round(struct ws_device *device)
{
    enum ws_turn round = WS_TURN_FINISHED;
    WS_VEC_EACH (stream, &device->streams) {
        if (round < WS_TURN_STOPPED && (*stream)->first &&
            ws_clock_is_reached(device, &(*stream)->first->task.after)) {
            enum ws_turn turn = take_turn(*stream);
            round = WS_MAX(round, turn);
        }
    }
    return round;
}

static bool can_go_on(const struct ws_device *device)
{
    return device->fault == WS_FAULT_NONE && device->error.status == WS_OK;
}

static enum ws_run_result run_rounds(struct ws_device *device)
{
    uint64_t polling_since = device->warp_instructions;
    while (can_go_on(device)) {
        enum ws_turn round = run_round(device);
        if (round == WS_TURN_FINISHED)
            return WS_RUN_IDLE;
        if (round == WS_TURN_STOPPED && can_go_on(device))
            return WS_RUN_INTERRUPTED;

        if (round >= WS_TURN_ADVANCED)
            ws_stall_watch_reset(&device->watch);
        else if (ws_device_is_stalled(device))
            return WS_RUN_STALLED;
        if (round >= WS_TURN_BUSY)
            polling_since = device->warp_instructions;
        else if (device->warp_instructions - polling_since > POLLING_PATIENCE && !device->watch.is_on)
            return WS_RUN_WAITING;
    }
    if (device->error.status != WS_OK)
        return WS_RUN_FAILED;
    ws_device_drop_work(device);
    return WS_RUN_IDLE;
}

enum ws_run_result ws_device_run(struct ws_device *device, struct ws_error *error)
{
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    enum ws_run_result result = run_rounds(device);
    fesetenv(&host_environment);
    if (result == WS_RUN_FAILED)
        *error = device->error;
    return result;
}
