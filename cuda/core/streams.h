/* The streams and events that a program holds. A handle is a number that is never reused, so that a stale or
 * invented one is refused and explained. */
#ifndef WS_CUDA_CORE_STREAMS_H
#define WS_CUDA_CORE_STREAMS_H

#include "cuda/core/context.h"

typedef uintptr_t ws_handle;

enum { WS_STREAM_DEFAULT, WS_STREAM_LEGACY, WS_STREAM_PER_THREAD };
enum { WS_STREAM_NON_BLOCKING = 1 };
enum { WS_EVENT_BLOCKING_SYNC = 1, WS_EVENT_UNTIMED = 2, WS_EVENT_INTERPROCESS = 4 };
enum { WS_LEAST_PRIORITY = 0, WS_GREATEST_PRIORITY = -5 };

struct ws_stream_state {
    struct ws_stream *queue;
    uint64_t id; /* Never reused. */
    unsigned flags;
    int priority; /* Kept to answer with: it promises no order. */
};

enum cuda_error ws_create_stream(struct ws_call *call, ws_handle *stream, unsigned flags, int priority);
enum cuda_error ws_destroy_stream(struct ws_call *call, ws_handle stream);
enum cuda_error ws_find_stream(struct ws_call *call, ws_handle stream, struct ws_stream_state *state);
enum cuda_error ws_query_stream(struct ws_call *call, ws_handle stream);

/* Runs a host function after the stream's work so far, and before its later work. */
enum cuda_error ws_call_in_stream(struct ws_call *call, ws_handle stream, void (*function)(void *),
                                  void *argument);

enum cuda_error ws_create_event(struct ws_call *call, ws_handle *event, unsigned flags);
enum cuda_error ws_destroy_event(struct ws_call *call, ws_handle event);
enum cuda_error ws_record_event(struct ws_call *call, ws_handle event, ws_handle stream);
enum cuda_error ws_make_stream_wait(struct ws_call *call, ws_handle stream, ws_handle event);
enum cuda_error ws_wait_for_event(struct ws_call *call, ws_handle event);
enum cuda_error ws_query_event(struct ws_call *call, ws_handle event);
enum cuda_error ws_elapsed_time(struct ws_call *call, float *milliseconds, ws_handle start, ws_handle end);

void ws_destroy_all_handles(struct ws_call *call);

#endif
