#include "cuda/core/graph/capture.h"

#include "cuda/core/graph/editing.h"
#include "cuda/core/refusal.h"

void ws_add_tips(ws_handles *tips, const ws_handle *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t at = 0;
        while (at < tips->count && tips->items[at] != nodes[i])
            at++;
        if (at == tips->count)
            WS_VEC_PUSH(tips, nodes[i]);
    }
}

struct ws_capture *ws_sound_capture(const struct ws_context *context, uint64_t id)
{
    WS_VEC_EACH (capture, &context->captures) {
        if ((*capture)->id == id && !(*capture)->spoiled_by.name)
            return *capture;
    }
    return NULL;
}

bool ws_is_being_captured(const struct ws_context *context, const struct ws_graph *graph)
{
    WS_VEC_EACH (capture, &context->captures) {
        if ((*capture)->graph == graph)
            return true;
    }
    return false;
}

void ws_spoil_captures_into(struct ws_call *call, const struct ws_graph *graph)
{
    WS_VEC_EACH (capture, &call->context->captures) {
        if ((*capture)->graph != graph)
            continue;
        (*capture)->graph = ws_new_graph(call->context);
        (*capture)->owns_graph = true;
        ws_spoil_capture(call, *capture, cudaErrorStreamCaptureInvalidated);
    }
}

static void enter(struct ws_capture *capture, struct ws_stream_state *stream, const ws_handle *tips,
                  size_t count)
{
    if (!stream->capture)
        WS_VEC_PUSH(&capture->streams, stream);
    stream->capture = capture;
    ws_add_tips(&stream->tips, tips, count);
}

enum cuda_error ws_begin_capture(struct ws_call *call, ws_handle stream, int mode, ws_handle graph,
                                 struct ws_node_list dependencies)
{
    struct ws_context *context = call->context;
    struct ws_stream_state *state;
    struct ws_graph *given = NULL;
    WS_TRY(ws_find_stream(call, stream, &state));
    WS_TRY(ws_check_range(call, "the mode", mode, WS_CAPTURE_GLOBAL, WS_CAPTURE_RELAXED));
    if (state == context->legacy_stream)
        return ws_refuse(call, cudaErrorStreamCaptureUnsupported,
                         "create a stream, or use `cudaStreamPerThread`",
                         "the default stream cannot be captured");
    if (state->capture) {
        call->created_by = state->capture->begun_by;
        return ws_refuse(call, cudaErrorIllegalState, "end that capture first",
                         "the stream is being captured");
    }
    if (graph)
        WS_TRY(ws_find_graph(call, graph, &given));
    WS_TRY(ws_check_nodes(call, given, dependencies));
    struct ws_capture *capture = WS_NEW(struct ws_capture);
    *capture = (struct ws_capture){.id = ++context->graph_parts_made,
                                   .owns_graph = !given,
                                   .mode = mode,
                                   .thread = pthread_self(),
                                   .begun_by = call->site};
    capture->graph = given ? given : ws_new_graph(context);
    WS_VEC_PUSH(&context->captures, capture);
    enter(capture, state, dependencies.nodes, dependencies.count);
    return cudaSuccess;
}

static void dissolve(struct ws_call *call, struct ws_capture *capture)
{
    size_t index = 0;
    while (call->context->captures.items[index] != capture)
        index++;
    WS_VEC_REMOVE(&call->context->captures, index);
    WS_VEC_EACH (stream, &capture->streams) {
        (*stream)->capture = NULL;
        WS_VEC_FREE(&(*stream)->tips);
    }
    if (capture->owns_graph)
        ws_free_graph(call, capture->graph);
    WS_VEC_FREE(&capture->streams);
    WS_VEC_FREE(&capture->edge_data);
    free(capture);
}

void ws_leave_capture(struct ws_call *call, struct ws_stream_state *stream)
{
    struct ws_capture *capture = stream->capture;
    size_t index = 0;
    while (capture && capture->streams.items[index] != stream)
        index++;
    if (index)
        WS_VEC_REMOVE(&capture->streams, index);
    else if (capture)
        dissolve(call, capture);
    WS_VEC_FREE(&stream->tips);
}

/* NULL if the program has destroyed it. */
static struct ws_node *node_of(struct ws_call *call, ws_handle tip)
{
    struct ws_node *node = NULL;
    if (ws_is_live_handle(call->context, tip))
        ws_find_node(call, tip, &node);
    return node;
}

/* Returns an array to free that says, for each node, whether the stream's next work would come after it. */
static bool *find_ancestors(struct ws_call *call, const struct ws_stream_state *stream)
{
    bool *is_ancestor = ws_calloc(stream->capture->graph->nodes.count + 1, sizeof *is_ancestor);
    WS_VEC(const struct ws_node *) pending = {0};
    WS_VEC_EACH (tip, &stream->tips)
        WS_VEC_PUSH(&pending, node_of(call, *tip));
    while (pending.count) {
        const struct ws_node *node = pending.items[--pending.count];
        if (!node || is_ancestor[node->index])
            continue;
        is_ancestor[node->index] = true;
        WS_VEC_EACH (edge, &node->before)
            WS_VEC_PUSH(&pending, edge->node);
    }
    WS_VEC_FREE(&pending);
    return is_ancestor;
}

static const struct ws_node *find_unjoined(struct ws_call *call, const struct ws_capture *capture)
{
    bool *is_joined = find_ancestors(call, capture->streams.items[0]);
    const struct ws_node *unjoined = NULL;
    WS_VEC_EACH (stream, &capture->streams) {
        WS_VEC_EACH (tip, &(*stream)->tips) {
            const struct ws_node *node = node_of(call, *tip);
            unjoined = node && !is_joined[node->index] && !node->after.count ? node : unjoined;
        }
    }
    free(is_joined);
    return unjoined;
}

static enum cuda_error check_ending(struct ws_call *call, const struct ws_capture *capture)
{
    if (capture->mode != WS_CAPTURE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
        return ws_refuse(call, cudaErrorStreamCaptureWrongThread,
                         "end it in that thread, or begin it with `cudaStreamCaptureModeRelaxed`",
                         "another thread began the capture");
    if (capture->spoiled_by.name)
        return cudaErrorStreamCaptureInvalidated;
    const struct ws_node *unjoined = find_unjoined(call, capture);
    if (!unjoined)
        return cudaSuccess;
    call->created_by = unjoined->operation.site;
    return ws_refuse(call, cudaErrorStreamCaptureUnjoined,
                     "record an event in the other stream, and make this one wait for it",
                     "a %s node in another stream is not joined back",
                     ws_node_kind_name(unjoined->operation.kind));
}

enum cuda_error ws_end_capture(struct ws_call *call, ws_handle stream, ws_handle *graph)
{
    struct ws_stream_state *state;
    if (graph)
        *graph = 0;
    WS_TRY(ws_find_capturing_stream(call, stream, &state));
    struct ws_capture *capture = state->capture;
    call->created_by = capture->begun_by;
    if (capture->streams.items[0] != state)
        return ws_spoil_capture(call, capture,
                                ws_refuse(call, cudaErrorStreamCaptureUnmatched,
                                          "end it in the stream where it began",
                                          "this stream only joined the capture"));
    enum cuda_error error = check_ending(call, capture);
    if (!error && graph) {
        *graph = ws_graph_handle(call, capture->graph);
        capture->owns_graph = false;
    }
    dissolve(call, capture);
    return error;
}

enum cuda_error ws_find_capturing_stream(struct ws_call *call, ws_handle stream,
                                         struct ws_stream_state **state)
{
    WS_TRY(ws_find_stream(call, stream, state));
    if ((*state)->capture)
        return cudaSuccess;
    return ws_refuse(call, cudaErrorIllegalState, "call `cudaStreamBeginCapture` first",
                     "the stream is not being captured");
}

enum cuda_error ws_capture_status(struct ws_call *call, ws_handle stream, struct ws_stream_state **state,
                                  int *status)
{
    WS_TRY(ws_find_stream(call, stream, state));
    if (*state == call->context->legacy_stream && ws_blocking_capture(call->context))
        return cudaErrorStreamCaptureImplicit; /* No finding: it is the answer. */
    const struct ws_capture *capture = (*state)->capture;
    WS_ANSWER(call, status, WS_CAPTURE_NONE);
    if (capture)
        *status = capture->spoiled_by.name ? WS_CAPTURE_SPOILED : WS_CAPTURE_ACTIVE;
    return cudaSuccess;
}

enum cuda_error ws_update_tips(struct ws_call *call, ws_handle stream, struct ws_node_list nodes,
                               bool replaces)
{
    struct ws_stream_state *state;
    WS_TRY(ws_find_capturing_stream(call, stream, &state));
    WS_TRY(ws_check_captures(call, state));
    WS_TRY(ws_check_nodes(call, state->capture->graph, nodes));
    /* The nodes may be the stream's own list. */
    ws_handles tips = {0};
    ws_add_tips(&tips, state->tips.items, replaces ? 0 : state->tips.count);
    ws_add_tips(&tips, nodes.nodes, nodes.count);
    WS_VEC_FREE(&state->tips);
    state->tips = tips;
    return cudaSuccess;
}

enum cuda_error ws_capture_operation(struct ws_call *call, struct ws_stream_state *stream,
                                     struct ws_operation *operation)
{
    ws_handle node;
    struct ws_node_list tips = {.nodes = stream->tips.items, .count = stream->tips.count};
    WS_TRY(ws_add_node(call, &node, ws_graph_handle(call, stream->capture->graph), tips, operation));
    stream->tips.count = 0;
    WS_VEC_PUSH(&stream->tips, node);
    return cudaSuccess;
}

enum cuda_error ws_join_capture(struct ws_call *call, struct ws_stream_state *stream,
                                struct ws_capture *capture, const ws_handles *tips)
{
    if (stream == call->context->legacy_stream)
        return ws_spoil_capture(call, capture,
                                ws_refuse(call, cudaErrorStreamCaptureImplicit,
                                          "fork into a stream of your own",
                                          "the default stream cannot join a capture"));
    if (stream->capture && stream->capture != capture) {
        ws_spoil_capture(call, stream->capture, cudaErrorStreamCaptureMerge);
        return ws_spoil_capture(
            call, capture,
            ws_refuse(call, cudaErrorStreamCaptureMerge,
                      "begin one capture, and let other streams join it by waiting for its events",
                      "the stream and the event are in different captures"));
    }
    enter(capture, stream, tips->items, tips->count);
    return cudaSuccess;
}
