/* The streams that a program holds. */
#ifndef WS_CUDA_CORE_STREAMS_H
#define WS_CUDA_CORE_STREAMS_H

#include "cuda/core/launch_attributes.h"

enum { WS_STREAM_DEFAULT, WS_STREAM_LEGACY, WS_STREAM_PER_THREAD };
enum { WS_STREAM_NON_BLOCKING = 1 };
enum { WS_LEAST_PRIORITY = 0, WS_GREATEST_PRIORITY = -5 };

typedef WS_VEC(ws_handle) ws_handles;

struct ws_stream_state {
    struct ws_stream *queue;
    uint64_t id; /* Never reused. */
    unsigned flags;
    struct ws_launch_attributes attributes;
    struct ws_capture *capture; /* NULL unless its work goes into a graph. */
    ws_handles tips;            /* The nodes that its next captured work depends on. */
};

enum cuda_error ws_create_stream(struct ws_call *call, ws_handle *stream, unsigned flags, int priority);
enum cuda_error ws_destroy_stream(struct ws_call *call, ws_handle stream);

/* The state is valid until the lock is released. `state` may be NULL. */
enum cuda_error ws_find_stream(struct ws_call *call, ws_handle stream, struct ws_stream_state **state);
/* The same for a stream that is to be given work, which a capture may forbid. */
enum cuda_error ws_use_stream(struct ws_call *call, ws_handle stream, struct ws_stream_state **state);
/* The same for what cannot be captured. `what` completes "a capture cannot hold ...". */
enum cuda_error ws_use_stream_now(struct ws_call *call, ws_handle stream, const char *what,
                                  struct ws_stream **queue);

/* For work that does nothing here, such as a prefetch. In the legacy stream it still orders the others. */
enum cuda_error ws_queue_hint(struct ws_call *call, ws_handle stream);

enum cuda_error ws_synchronize_stream(struct ws_call *call, ws_handle stream);
enum cuda_error ws_query_stream(struct ws_call *call, ws_handle stream);

#endif
