/* Performs the tasks that touch memory with no kernel: copies, fills, allocations and frees. */
#include "sim/omit/omitter.h"
#include "sim/run/report.h"
#include "sim/undefined/undefined.h"
#include "sim/weak/weak.h"

static void report_missing(struct ws_device *device, const struct ws_task *task, uint64_t address)
{
    static const char *const nouns[] = {[WS_TASK_COPY] = "copy",
                                        [WS_TASK_FILL] = "memset",
                                        [WS_TASK_ALLOCATE] = "allocation",
                                        [WS_TASK_FREE] = "free"};
    const struct ws_allocation *former = ws_memory_nearest(device->memory, address);
    struct ws_report report;
    device->fault = WS_FAULT_ADDRESS;
    if (!ws_report_begin(&report, device, NULL, WS_KIND_USE_AFTER_FREE, ws_call_site_key(task->call)))
        return;
    ws_report_call(&report, task->call, nouns[task->kind]);
    if (former)
        ws_report_history(&report, device, former);
    report.finding.help =
        "order each use after the allocation and before the free, by a stream, an event or an edge";
    ws_report_end(&report, "a %s meets memory that %s", nouns[task->kind],
                  former && ws_awaits_its_node(former) ? "its graph has not yet allocated" : "was freed");
}

/* Returns false, after a fault, if the span's allocation is gone. */
static bool find_again(struct ws_device *device, const struct ws_task *task, struct ws_span *span,
                       uint64_t width, uint64_t height)
{
    if (!span->allocation || !width || !height)
        return true;
    uint64_t end = span->address + (height - 1) * span->pitch + width;
    span->allocation = ws_memory_find(device->memory, span->address);
    if (span->allocation && end <= span->allocation->address + span->allocation->size)
        return true;
    report_missing(device, task, span->address);
    return false;
}

static bool bring_back(struct ws_device *device, const struct ws_task *task)
{
    struct ws_memory_request request = {.kind = WS_MEMORY_DEVICE,
                                        .size = task->fill.width,
                                        .call = task->call,
                                        .address = task->fill.to.address};
    if (ws_memory_find(device->memory, request.address) || ws_device_allocate(device, &request))
        return true;
    ws_fail(&device->error, WS_UNSUPPORTED,
            "there is no room for the %zu bytes that a graph's node allocates", (size_t)request.size);
    return false;
}

static bool find_memory(struct ws_device *device, struct ws_task *task)
{
    struct ws_copy *copy = &task->copy;
    if (task->kind == WS_TASK_COPY)
        return find_again(device, task, &copy->to, copy->width, copy->height) &&
               find_again(device, task, &copy->from, copy->width, copy->height);
    return (task->kind != WS_TASK_ALLOCATE || bring_back(device, task)) &&
           find_again(device, task, &task->fill.to, task->fill.width, task->fill.height);
}

static uint8_t *row_of(const struct ws_span *span, uint64_t row)
{
    uint64_t address = span->address + row * span->pitch;
    return span->allocation ? span->allocation->bytes + (address - span->allocation->address)
                            : (uint8_t *)(uintptr_t)address;
}

static void fill_row(uint8_t *row, uint64_t width, uint32_t pattern)
{
    if (pattern >> 8 == (pattern & 0xffffff)) {
        memset(row, (uint8_t)pattern, width);
        return;
    }
    memcpy(row, &pattern, WS_MIN(width, sizeof pattern));
    for (uint64_t done = sizeof pattern; done < width; done *= 2)
        memcpy(row + done, row, WS_MIN(done, width - done));
}

static void move_bytes(struct ws_device *device, const struct ws_work *work)
{
    const struct ws_copy *copy = &work->task.copy;
    const struct ws_fill *fill = &work->task.fill;
    bool is_copy = work->task.kind == WS_TASK_COPY;
    uint64_t width = is_copy ? copy->width : fill->width, height = is_copy ? copy->height : fill->height;
    for (uint64_t row = 0; width && row < height; row++) {
        if (is_copy)
            memmove(row_of(&copy->to, row), row_of(&copy->from, row), width);
        else
            fill_row(row_of(&fill->to, row), width, work->pattern);
    }
    if (ws_tracks_undefined(device))
        ws_track_transfer(device, &work->task);
    if (device->omitter)
        ws_omitter_see_transfer(device->omitter, &work->task);
    device->nanoseconds += WS_TASK_NANOSECONDS + width * height / WS_BYTES_PER_NANOSECOND;
}

void ws_perform_transfer(struct ws_stream *stream)
{
    struct ws_device *device = stream->device;
    struct ws_task *task = &stream->first->task;
    if (find_memory(device, task)) {
        WS_NOTIFY(device, on_task_begin, task);
        ws_weak_flush(device);
        if (task->kind == WS_TASK_COPY || task->kind == WS_TASK_FILL)
            move_bytes(device, stream->first);
        WS_NOTIFY(device, on_task_end, task);
        if (task->kind == WS_TASK_FREE)
            ws_device_free(device, task->fill.to.allocation, task->call);
    }
    ws_stream_retire(stream);
}
