#include "cuda/core/streams.h"

#include "cuda/core/progress.h"
#include "cuda/core/refusal.h"

/* Handles look like aligned pointers, since some programs pack bits into them. */
enum { FIRST_HANDLE = 0x10000, HANDLE_STEP = 16 };

enum { LEGACY_STREAM_ID = 1 };

enum handle_kind { STREAM, EVENT };
static const char *const kind_names[] = {"stream", "event"};

/* One thread may wait for an event while another records or destroys it. */
struct recording {
    struct ws_mark *mark;
    unsigned holders;
};

struct ws_handle_record {
    enum handle_kind kind;
    struct ws_host_call created_by, destroyed_by;
    struct ws_stream_state stream;
    unsigned event_flags;
    struct recording *recording; /* NULL until the event is recorded. */
};

static enum cuda_error create_handle(struct ws_call *call, ws_handle *handle, struct ws_handle_record content)
{
    WS_ANSWER(call, handle, FIRST_HANDLE + HANDLE_STEP * call->context->handles.count);
    struct ws_handle_record *record = WS_NEW(struct ws_handle_record);
    *record = content;
    record->created_by = call->site;
    WS_VEC_PUSH(&call->context->handles, record);
    return cudaSuccess;
}

static enum cuda_error find_handle(struct ws_call *call, ws_handle handle, enum handle_kind kind,
                                   struct ws_handle_record **found)
{
    size_t index = (handle - FIRST_HANDLE) / HANDLE_STEP;
    if (handle % HANDLE_STEP || index >= call->context->handles.count ||
        call->context->handles.items[index]->kind != kind)
        return ws_refuse(call, cudaErrorInvalidResourceHandle,
                         "create it first, and check that this succeeded", "the program created no such %s",
                         kind_names[kind]);
    *found = call->context->handles.items[index];
    if (!(*found)->destroyed_by.name)
        return cudaSuccess;
    call->created_by = (*found)->created_by;
    call->destroyed_by = (*found)->destroyed_by;
    return ws_refuse(call, cudaErrorInvalidResourceHandle, "destroy it only after its last use",
                     "the %s was destroyed by `%s`", kind_names[kind], call->destroyed_by.name);
}

static void release(struct recording *recording)
{
    if (recording && --recording->holders == 0) {
        ws_mark_release(recording->mark);
        free(recording);
    }
}

static void destroy_record(struct ws_call *call, struct ws_handle_record *record)
{
    if (record->kind == STREAM)
        ws_stream_destroy(record->stream.queue);
    release(record->recording);
    record->destroyed_by = call->site;
}

static enum cuda_error destroy_handle(struct ws_call *call, ws_handle handle, enum handle_kind kind)
{
    struct ws_handle_record *record;
    WS_TRY(find_handle(call, handle, kind, &record));
    destroy_record(call, record);
    return cudaSuccess;
}

void ws_destroy_all_handles(struct ws_call *call)
{
    WS_VEC_EACH (record, &call->context->handles) {
        if (!(*record)->destroyed_by.name)
            destroy_record(call, *record);
    }
}

static struct ws_stream_state new_stream(struct ws_context *context, unsigned flags, int priority)
{
    return (struct ws_stream_state){
        .queue = ws_stream_create(context->device, !(flags & WS_STREAM_NON_BLOCKING)),
        .id = LEGACY_STREAM_ID + ++context->streams_created,
        .flags = flags,
        .priority = WS_MAX(WS_GREATEST_PRIORITY, WS_MIN(priority, WS_LEAST_PRIORITY)),
    };
}

enum cuda_error ws_create_stream(struct ws_call *call, ws_handle *stream, unsigned flags, int priority)
{
    WS_TRY(ws_check_flags(call, flags, WS_STREAM_NON_BLOCKING));
    WS_TRY(ws_require(call, stream, "the result"));
    struct ws_stream_state state = new_stream(call->context, flags, priority);
    return create_handle(call, stream, (struct ws_handle_record){.kind = STREAM, .stream = state});
}

enum cuda_error ws_destroy_stream(struct ws_call *call, ws_handle stream)
{
    return destroy_handle(call, stream, STREAM);
}

static void destroy_thread_stream(void *argument)
{
    struct ws_stream_state *state = argument;
    pthread_mutex_lock(&ws_context()->lock);
    ws_stream_destroy(state->queue);
    pthread_mutex_unlock(&ws_context()->lock);
    free(state);
}

static struct ws_stream_state thread_stream(struct ws_context *context)
{
    if (!context->has_thread_stream_key)
        context->has_thread_stream_key =
            pthread_key_create(&context->thread_stream_key, destroy_thread_stream) == 0;
    if (!context->has_thread_stream_key)
        ws_out_of_memory();
    struct ws_stream_state *state = pthread_getspecific(context->thread_stream_key);
    if (!state) {
        state = WS_NEW(struct ws_stream_state);
        *state = new_stream(context, 0, WS_LEAST_PRIORITY);
        pthread_setspecific(context->thread_stream_key, state);
    }
    return *state;
}

enum cuda_error ws_find_stream(struct ws_call *call, ws_handle stream, struct ws_stream_state *state)
{
    if (stream == WS_STREAM_PER_THREAD || (stream == WS_STREAM_DEFAULT && call->per_thread_stream)) {
        *state = thread_stream(call->context);
    } else if (stream == WS_STREAM_LEGACY || stream == WS_STREAM_DEFAULT) {
        *state = (struct ws_stream_state){.queue = ws_legacy_stream(call->context->device),
                                          .id = LEGACY_STREAM_ID};
    } else {
        struct ws_handle_record *record;
        WS_TRY(find_handle(call, stream, STREAM, &record));
        *state = record->stream;
    }
    return cudaSuccess;
}

enum cuda_error ws_query_stream(struct ws_call *call, ws_handle stream)
{
    struct ws_stream_state state;
    WS_TRY(ws_find_stream(call, stream, &state));
    struct ws_mark *mark = ws_stream_mark(state.queue);
    enum cuda_error error = ws_query(call, mark);
    ws_mark_release(mark);
    return error;
}

/* The function runs before the call returns. The program cannot count on that, so it orders nothing. */
enum cuda_error ws_call_in_stream(struct ws_call *call, ws_handle stream, void (*function)(void *),
                                  void *argument)
{
    struct ws_context *context = call->context;
    struct ws_stream_state state;
    WS_TRY(ws_find_stream(call, stream, &state));
    struct ws_mark *mark = ws_stream_mark(state.queue);
    ws_advance(context);
    if (!ws_mark_is_reached(mark) && ws_fault_error(context) == cudaSuccess)
        ws_unsupported(call, "a host function to be queued behind a kernel that is still polling memory");
    ws_mark_release(mark);
    ws_flush_device_output(context);
    pthread_mutex_unlock(&context->lock);
    function(argument);
    pthread_mutex_lock(&context->lock);
    return cudaSuccess;
}

enum cuda_error ws_create_event(struct ws_call *call, ws_handle *event, unsigned flags)
{
    WS_TRY(ws_check_flags(call, flags, WS_EVENT_BLOCKING_SYNC | WS_EVENT_UNTIMED | WS_EVENT_INTERPROCESS));
    if ((flags & WS_EVENT_INTERPROCESS) && !(flags & WS_EVENT_UNTIMED))
        return ws_refuse(call, cudaErrorInvalidValue, "add `cudaEventDisableTiming`",
                         "an interprocess event cannot keep time");
    return create_handle(call, event, (struct ws_handle_record){.kind = EVENT, .event_flags = flags});
}

enum cuda_error ws_destroy_event(struct ws_call *call, ws_handle event)
{
    return destroy_handle(call, event, EVENT);
}

enum cuda_error ws_record_event(struct ws_call *call, ws_handle event, ws_handle stream)
{
    struct ws_handle_record *record;
    struct ws_stream_state state;
    WS_TRY(find_handle(call, event, EVENT, &record));
    WS_TRY(ws_find_stream(call, stream, &state));
    release(record->recording);
    record->recording = WS_NEW(struct recording);
    *record->recording = (struct recording){ws_stream_mark(state.queue), 1};
    ws_offer_work(call->context);
    return cudaSuccess;
}

enum cuda_error ws_make_stream_wait(struct ws_call *call, ws_handle stream, ws_handle event)
{
    struct ws_handle_record *record;
    struct ws_stream_state state;
    WS_TRY(ws_find_stream(call, stream, &state));
    WS_TRY(find_handle(call, event, EVENT, &record));
    if (record->recording)
        ws_stream_wait(state.queue, record->recording->mark);
    return cudaSuccess;
}

enum cuda_error ws_wait_for_event(struct ws_call *call, ws_handle event)
{
    struct ws_handle_record *record;
    WS_TRY(find_handle(call, event, EVENT, &record));
    struct recording *recording = record->recording;
    if (!recording)
        return cudaSuccess;
    recording->holders++;
    enum cuda_error error = ws_wait(call, recording->mark);
    release(recording);
    return error;
}

enum cuda_error ws_query_event(struct ws_call *call, ws_handle event)
{
    struct ws_handle_record *record;
    WS_TRY(find_handle(call, event, EVENT, &record));
    return record->recording ? ws_query(call, record->recording->mark) : cudaSuccess;
}

static enum cuda_error find_timed_mark(struct ws_call *call, ws_handle event, const char *role,
                                       const struct ws_mark **mark)
{
    struct ws_handle_record *record;
    WS_TRY(find_handle(call, event, EVENT, &record));
    call->created_by = record->created_by;
    if (record->event_flags & WS_EVENT_UNTIMED)
        return ws_refuse(call, cudaErrorInvalidResourceHandle, "create it without `cudaEventDisableTiming`",
                         "the %s event keeps no time", role);
    if (!record->recording)
        return ws_refuse(call, cudaErrorInvalidResourceHandle, "call `cudaEventRecord` on both events first",
                         "the %s event was never recorded", role);
    call->created_by = (struct ws_host_call){0};
    *mark = record->recording->mark;
    return cudaSuccess;
}

enum cuda_error ws_elapsed_time(struct ws_call *call, float *milliseconds, ws_handle start, ws_handle end)
{
    const struct ws_mark *from, *to;
    WS_TRY(find_timed_mark(call, start, "start", &from));
    WS_TRY(find_timed_mark(call, end, "end", &to));
    WS_TRY(ws_query(call, from));
    WS_TRY(ws_query(call, to));
    int64_t nanoseconds = ws_session_elapsed(call->context->session,
                                             (int64_t)(ws_mark_nanoseconds(to) - ws_mark_nanoseconds(from)));
    WS_ANSWER(call, milliseconds, (float)((double)nanoseconds / 1e6));
    return cudaSuccess;
}
