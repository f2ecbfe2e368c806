#include "sim/state.h"

static void clock_widen(struct ws_stream_clock *clock, uint32_t count)
{
    if (count <= clock->count)
        return;
    clock->tasks = ws_realloc(clock->tasks, count, sizeof *clock->tasks);
    memset(clock->tasks + clock->count, 0, (count - clock->count) * sizeof *clock->tasks);
    clock->count = count;
}

static void clock_join(struct ws_stream_clock *clock, const struct ws_stream_clock *other)
{
    clock_widen(clock, other->count);
    for (uint32_t i = 0; i < other->count; i++)
        clock->tasks[i] = WS_MAX(clock->tasks[i], other->tasks[i]);
}

bool ws_clock_is_reached(const struct ws_device *device, const struct ws_stream_clock *clock)
{
    for (uint32_t i = 0; i < clock->count; i++) {
        if (device->streams.items[i]->completed < clock->tasks[i])
            return false;
    }
    return true;
}

struct ws_stream *ws_legacy_stream(struct ws_device *device)
{
    return device->streams.items[0];
}

/* A destroyed stream's place in the clocks is free once all later work is bound to follow its tasks. */
static struct ws_stream *reusable_stream(const struct ws_device *device)
{
    WS_VEC_EACH (stream, &device->streams) {
        if ((*stream)->is_destroyed &&
            ws_clock_covers(&device->host_clock, (*stream)->index, (*stream)->queued))
            return *stream;
    }
    return NULL;
}

struct ws_stream *ws_stream_create(struct ws_device *device, bool blocking)
{
    struct ws_stream *stream = reusable_stream(device);
    if (!stream) {
        stream = WS_NEW(struct ws_stream);
        stream->device = device;
        stream->index = device->streams.count;
        WS_VEC_PUSH(&device->streams, stream);
    }
    stream->clock.count = 0;
    stream->is_blocking = blocking;
    stream->is_destroyed = false;
    return stream;
}

struct ws_stream *ws_branch_after(const struct ws_mark *mark, struct ws_graph_place place)
{
    struct ws_device *device = mark->device;
    struct ws_stream *branch = NULL;
    for (uint32_t i = 0; i < device->streams.count && !branch; i++) {
        struct ws_stream *stream = device->streams.items[i];
        if (stream->is_branch && (ws_clock_covers(&mark->clock, i, stream->queued) ||
                                  ws_clock_covers(&device->host_clock, i, stream->queued)))
            branch = stream;
    }
    if (!branch)
        branch = ws_stream_create(device, false);
    branch->is_branch = true;
    branch->graph = place;
    clock_join(&branch->clock, &mark->clock);
    return branch;
}

uint32_t ws_stream_index(const struct ws_stream *stream)
{
    return stream->index;
}

void ws_stream_destroy(struct ws_stream *stream)
{
    stream->is_destroyed = true;
}

void ws_stream_free(struct ws_stream *stream)
{
    free(stream->clock.tasks);
    free(stream);
}

/* The legacy stream waits for every blocking stream, and every blocking stream for it. */
static void follow_legacy_rules(struct ws_stream *stream)
{
    if (!stream->is_blocking)
        return;
    struct ws_stream *legacy = ws_legacy_stream(stream->device);
    WS_VEC_EACH (other, &stream->device->streams) {
        if (stream == legacy ? (*other)->is_blocking : *other == legacy)
            clock_join(&stream->clock, &(*other)->clock);
    }
}

static struct ws_work *enqueue(struct ws_stream *stream, enum ws_task_kind kind, struct ws_host_call call)
{
    clock_join(&stream->clock, &stream->device->host_clock);
    follow_legacy_rules(stream);

    struct ws_work *work = WS_NEW(struct ws_work);
    work->task = (struct ws_task){.kind = kind,
                                  .stream = stream->index,
                                  .sequence = ++stream->queued,
                                  .call = call,
                                  .graph = stream->graph};
    clock_join(&work->task.after, &stream->clock);
    clock_widen(&stream->clock, stream->index + 1);
    stream->clock.tasks[stream->index] = stream->queued;
    if (kind != WS_TASK_MARK && kind != WS_TASK_GATE)
        stream->last_access = stream->queued;

    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->last = work;
    return work;
}

void ws_stream_retire(struct ws_stream *stream)
{
    struct ws_work *work = stream->first;
    stream->first = work->next;
    stream->completed++;
    if (work->mark) {
        work->mark->nanoseconds = stream->device->nanoseconds;
        if (work->task.kind == WS_TASK_GATE && !work->mark->turn)
            work->mark->turn = ++stream->device->gates_met;
        ws_mark_release(work->mark);
    }
    free(work->owned);
    free(work->task.after.tasks);
    free(work);
}

void ws_stream_launch(struct ws_stream *stream, const struct ws_launch *launch, struct ws_host_call call)
{
    struct ws_work *work = enqueue(stream, WS_TASK_LAUNCH, call);
    work->owned = ws_alloc_aligned(launch->kernel->parameter_bytes + WS_STORE_PADDING);
    if (launch->kernel->parameter_bytes)
        memcpy(work->owned, launch->parameters, launch->kernel->parameter_bytes);
    work->task.launch = *launch;
    work->task.launch.parameters = work->owned;
    work->task.launch_number = stream->device->launches++;
}

/* Points the copy at a private copy of its pageable source. */
static void stage_source(struct ws_work *work)
{
    struct ws_copy *copy = &work->task.copy;
    uint8_t *staged = work->owned = ws_realloc(NULL, copy->height, copy->width);
    for (uint64_t row = 0; row < copy->height; row++)
        memcpy(staged + row * copy->width, (void *)(uintptr_t)(copy->from.address + row * copy->from.pitch),
               copy->width);
    copy->from = (struct ws_span){.address = (uintptr_t)staged, .pitch = copy->width};
}

void ws_stream_copy(struct ws_stream *stream, const struct ws_copy *copy, struct ws_host_call call)
{
    struct ws_work *work = enqueue(stream, WS_TASK_COPY, call);
    work->task.copy = *copy;
    if (copy->from.allocation || !copy->width)
        return;
    /* The source is ours only during this call. A copy that can start needs no copy of its own. */
    if (stream->device->fault == WS_FAULT_NONE && ws_clock_is_reached(stream->device, &work->task.after))
        ws_perform_transfer(stream);
    else
        stage_source(work);
}

void ws_stream_copy_in_place(struct ws_stream *stream, const struct ws_copy *copy, struct ws_host_call call)
{
    enqueue(stream, WS_TASK_COPY, call)->task.copy = *copy;
}

void ws_stream_fill_pattern(struct ws_stream *stream, const struct ws_fill *fill, uint32_t pattern,
                            struct ws_host_call call)
{
    struct ws_work *work = enqueue(stream, WS_TASK_FILL, call);
    work->task.fill = *fill;
    work->pattern = pattern;
}

void ws_stream_fill(struct ws_stream *stream, const struct ws_fill *fill, struct ws_host_call call)
{
    ws_stream_fill_pattern(stream, fill, fill->value * UINT32_C(0x01010101), call);
}

void ws_stream_routine(struct ws_stream *stream, const struct ws_routine *routine, struct ws_host_call call)
{
    struct ws_work *work = enqueue(stream, WS_TASK_ROUTINE, call);
    work->task.routine = ws_copy_routine(*routine);
    work->owned = (void *)work->task.routine.arguments;
}

static struct ws_fill whole_of(const struct ws_allocation *allocation)
{
    struct ws_span span = {(struct ws_allocation *)allocation, allocation->address, allocation->size};
    return (struct ws_fill){.to = span, .width = allocation->size, .height = 1};
}

void ws_stream_allocate(struct ws_stream *stream, const struct ws_allocation *allocation,
                        struct ws_host_call call)
{
    enqueue(stream, WS_TASK_ALLOCATE, call)->task.fill = whole_of(allocation);
}

void ws_stream_release(struct ws_stream *stream, const struct ws_allocation *allocation,
                       struct ws_host_call call)
{
    enqueue(stream, WS_TASK_FREE, call)->task.fill = whole_of(allocation);
}

static struct ws_mark *new_mark(struct ws_device *device)
{
    struct ws_mark *mark = WS_NEW(struct ws_mark);
    mark->device = device;
    mark->holders = 1;
    return mark;
}

static struct ws_mark *enqueue_mark(struct ws_stream *stream, enum ws_task_kind kind,
                                    struct ws_host_call call)
{
    struct ws_mark *mark = new_mark(stream->device);
    enqueue(stream, kind, call)->mark = ws_mark_hold(mark);
    clock_join(&mark->clock, &stream->clock);
    return mark;
}

struct ws_mark *ws_stream_mark(struct ws_stream *stream)
{
    return enqueue_mark(stream, WS_TASK_MARK, (struct ws_host_call){0});
}

struct ws_mark *ws_stream_gate(struct ws_stream *stream, struct ws_host_call call)
{
    return enqueue_mark(stream, WS_TASK_GATE, call);
}

struct ws_mark *ws_device_mark(struct ws_device *device)
{
    struct ws_mark *mark = new_mark(device);
    WS_VEC_EACH (stream, &device->streams)
        clock_join(&mark->clock, &(*stream)->clock);
    return mark;
}

struct ws_mark *ws_mark_copy(const struct ws_mark *mark)
{
    struct ws_mark *copy = new_mark(mark->device);
    ws_mark_follow(copy, mark);
    return copy;
}

void ws_mark_follow(struct ws_mark *mark, const struct ws_mark *other)
{
    clock_join(&mark->clock, &other->clock);
}

void ws_mark_follow_stream(struct ws_mark *mark, const struct ws_stream *stream)
{
    clock_join(&mark->clock, &stream->clock);
}

struct ws_mark *ws_mark_hold(struct ws_mark *mark)
{
    mark->holders++;
    return mark;
}

void ws_mark_release(struct ws_mark *mark)
{
    if (!mark || --mark->holders)
        return;
    free(mark->clock.tasks);
    free(mark);
}

void ws_stream_wait(struct ws_stream *stream, const struct ws_mark *mark)
{
    follow_legacy_rules(stream);
    clock_join(&stream->clock, &mark->clock);
}

bool ws_mark_is_reached(const struct ws_mark *mark)
{
    return ws_clock_is_reached(mark->device, &mark->clock);
}

uint64_t ws_mark_nanoseconds(const struct ws_mark *mark)
{
    return mark->nanoseconds;
}

void ws_host_observe(const struct ws_mark *mark)
{
    struct ws_device *device = mark->device;
    clock_join(&device->host_clock, &mark->clock);
    WS_VEC_EACH (stream, &device->streams) {
        if (!ws_clock_covers(&device->host_clock, (*stream)->index, (*stream)->last_access))
            return;
    }
    WS_NOTIFY(device, on_quiet);
}
