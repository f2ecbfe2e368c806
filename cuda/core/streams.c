#include "cuda/core/streams.h"

#include "cuda/core/graph/capture.h"
#include "cuda/core/progress.h"
#include "cuda/core/refusal.h"

enum { LEGACY_STREAM_ID = 1, NO_POLICY = -1 };

static struct ws_stream_state *new_state(struct ws_stream *queue, uint64_t id)
{
    struct ws_stream_state *state = WS_NEW(struct ws_stream_state);
    *state =
        (struct ws_stream_state){.queue = queue, .id = id, .attributes.synchronization_policy = NO_POLICY};
    return state;
}

static struct ws_stream_state *new_stream(struct ws_context *context, unsigned flags, int priority)
{
    struct ws_stream *queue = ws_stream_create(context->device, !(flags & WS_STREAM_NON_BLOCKING));
    struct ws_stream_state *state = new_state(queue, LEGACY_STREAM_ID + ++context->streams_created);
    state->flags = flags;
    state->attributes.priority = WS_MAX(WS_GREATEST_PRIORITY, WS_MIN(priority, WS_LEAST_PRIORITY));
    return state;
}

static void destroy_stream(struct ws_call *call, void *object)
{
    struct ws_stream_state *state = object;
    ws_leave_capture(call, state);
    ws_stream_destroy(state->queue);
    free(state);
}

static const struct ws_handle_kind stream_kind = {
    .name = "stream", .error = cudaErrorInvalidResourceHandle, .destroy = destroy_stream};

enum cuda_error ws_create_stream(struct ws_call *call, ws_handle *stream, unsigned flags, int priority)
{
    WS_TRY(ws_check_flags(call, flags, WS_STREAM_NON_BLOCKING));
    WS_ANSWER(call, stream, ws_create_handle(call, &stream_kind, new_stream(call->context, flags, priority)));
    return cudaSuccess;
}

enum cuda_error ws_destroy_stream(struct ws_call *call, ws_handle stream)
{
    return ws_destroy_handle(call, stream, &stream_kind);
}

static void destroy_thread_stream(void *state)
{
    struct ws_call call = {.site = {.name = "pthread_exit"}};
    ws_call_begin(&call, WS_NEEDS_NOTHING);
    destroy_stream(&call, state);
    ws_call_end(&call);
}

static struct ws_stream_state *thread_stream(struct ws_context *context)
{
    if (!context->has_thread_stream_key)
        context->has_thread_stream_key =
            pthread_key_create(&context->thread_stream_key, destroy_thread_stream) == 0;
    if (!context->has_thread_stream_key)
        ws_out_of_memory();
    if (!pthread_getspecific(context->thread_stream_key))
        pthread_setspecific(context->thread_stream_key, new_stream(context, 0, WS_LEAST_PRIORITY));
    return pthread_getspecific(context->thread_stream_key);
}

static struct ws_stream_state *legacy_stream(struct ws_context *context)
{
    if (!context->legacy_stream)
        context->legacy_stream = new_state(ws_legacy_stream(context->device), LEGACY_STREAM_ID);
    return context->legacy_stream;
}

enum cuda_error ws_find_stream(struct ws_call *call, ws_handle stream, struct ws_stream_state **state)
{
    struct ws_stream_state *found;
    if (stream == WS_STREAM_PER_THREAD || (stream == WS_STREAM_DEFAULT && call->per_thread_stream))
        found = thread_stream(call->context);
    else if (stream == WS_STREAM_LEGACY || stream == WS_STREAM_DEFAULT)
        found = legacy_stream(call->context);
    else
        WS_TRY(ws_find_handle(call, stream, &stream_kind, &found));
    if (state)
        *state = found;
    return cudaSuccess;
}

enum cuda_error ws_use_stream(struct ws_call *call, ws_handle stream, struct ws_stream_state **state)
{
    WS_TRY(ws_find_stream(call, stream, state));
    return ws_check_captures(call, *state);
}

enum cuda_error ws_use_stream_now(struct ws_call *call, ws_handle stream, const char *what,
                                  struct ws_stream **queue)
{
    struct ws_stream_state *state;
    WS_TRY(ws_find_stream(call, stream, &state));
    *queue = state->queue;
    return state->capture ? ws_refuse_in_capture(call, state->capture, what) : ws_check_captures(call, state);
}

enum cuda_error ws_queue_hint(struct ws_call *call, ws_handle stream)
{
    struct ws_context *context = call->context;
    struct ws_stream_state *state;
    WS_TRY(ws_find_stream(call, stream, &state));
    if (state == context->legacy_stream && context->streams_created) {
        ws_mark_release(ws_stream_mark(state->queue));
        ws_offer_work(context);
    }
    return cudaSuccess;
}

enum cuda_error ws_synchronize_stream(struct ws_call *call, ws_handle stream)
{
    struct ws_stream *queue;
    WS_TRY(ws_use_stream_now(call, stream, "a wait for the stream", &queue));
    WS_TRY(ws_check_unsafe_call(call));
    return ws_wait_for_stream(call, queue);
}

enum cuda_error ws_query_stream(struct ws_call *call, ws_handle stream)
{
    struct ws_stream *queue;
    WS_TRY(ws_use_stream_now(call, stream, "a query of the stream", &queue));
    WS_TRY(ws_check_unsafe_call(call));
    struct ws_mark *mark = ws_stream_mark(queue);
    enum cuda_error error = ws_query(call, mark);
    ws_mark_release(mark);
    return error;
}
