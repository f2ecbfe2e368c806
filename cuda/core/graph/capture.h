/* Stream capture: work that a stream is given becomes nodes of a graph, and events carry their dependencies
 * to other streams, which thereby join the capture. A call that cannot be captured spoils it. */
#ifndef WS_CUDA_CORE_GRAPH_CAPTURE_H
#define WS_CUDA_CORE_GRAPH_CAPTURE_H

#include "cuda/core/graph/graph.h"

/* Numbered as CUDA's. */
enum ws_capture_mode { WS_CAPTURE_GLOBAL, WS_CAPTURE_THREAD_LOCAL, WS_CAPTURE_RELAXED };
enum ws_capture_status { WS_CAPTURE_NONE, WS_CAPTURE_ACTIVE, WS_CAPTURE_SPOILED };

struct ws_capture {
    uint64_t id;
    struct ws_graph *graph;
    bool owns_graph;
    enum ws_capture_mode mode;
    pthread_t thread;
    WS_VEC(struct ws_stream_state *) streams; /* The first began it. */
    struct ws_host_call begun_by, spoiled_by;
    WS_VEC(uint64_t) edge_data; /* Zeros, to answer with. */
};

/* With no `graph`, it makes one. */
enum cuda_error ws_begin_capture(struct ws_call *call, ws_handle stream, int mode, ws_handle graph,
                                 struct ws_node_list dependencies);
enum cuda_error ws_end_capture(struct ws_call *call, ws_handle stream, ws_handle *graph);
enum cuda_error ws_capture_status(struct ws_call *call, ws_handle stream, struct ws_stream_state **state,
                                  int *status);
enum cuda_error ws_update_tips(struct ws_call *call, ws_handle stream, struct ws_node_list nodes,
                               bool replaces);
enum cuda_error ws_exchange_capture_mode(struct ws_call *call, int *mode);

enum cuda_error ws_find_capturing_stream(struct ws_call *call, ws_handle stream,
                                         struct ws_stream_state **state);
/* It takes the operation over. */
enum cuda_error ws_capture_operation(struct ws_call *call, struct ws_stream_state *stream,
                                     struct ws_operation *operation);
enum cuda_error ws_join_capture(struct ws_call *call, struct ws_stream_state *stream,
                                struct ws_capture *capture, const ws_handles *tips);
/* As the stream is destroyed. */
void ws_leave_capture(struct ws_call *call, struct ws_stream_state *stream);
/* Adds those that it lacks. */
void ws_add_tips(ws_handles *tips, const ws_handle *nodes, size_t count);

/* NULL if it is over or spoiled. */
struct ws_capture *ws_sound_capture(const struct ws_context *context, uint64_t id);
bool ws_is_being_captured(const struct ws_context *context, const struct ws_graph *graph);
/* As the graph is freed, which a child is with its node. */
void ws_spoil_captures_into(struct ws_call *call, const struct ws_graph *graph);

/* What captures forbid (see rules.c). Each of these spoils the captures that it fails for. */

/* Returns `error`. Without one, or without a capture, it does nothing. */
enum cuda_error ws_spoil_capture(struct ws_call *call, struct ws_capture *capture, enum cuda_error error);
/* `what` completes "a capture cannot hold ...". */
enum cuda_error ws_refuse_in_capture(struct ws_call *call, struct ws_capture *capture, const char *what);
/* Before the stream is given work. */
enum cuda_error ws_check_captures(struct ws_call *call, const struct ws_stream_state *stream);
/* Before a call that allocates, frees or waits, which a capture's mode may allow. */
enum cuda_error ws_check_unsafe_call(struct ws_call *call);
/* Before a wait for the whole device, which none allows. */
enum cuda_error ws_check_no_capture(struct ws_call *call);
/* A capture of a stream that the legacy stream would wait for, or NULL. */
struct ws_capture *ws_blocking_capture(const struct ws_context *context);

#endif
