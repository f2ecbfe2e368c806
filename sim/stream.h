/* Streams of work, and the order between them.
 *
 * These calls only queue work: ws_device_run performs it. Each task carries a clock that says which tasks
 * come before it, through its stream, the legacy stream's rules, marks, and what the host has waited for.
 * The device starts tasks by these clocks, and checkers judge races between tasks by them. */
#ifndef WS_SIM_STREAM_H
#define WS_SIM_STREAM_H

#include "sim/launch.h"

struct ws_device;
struct ws_stream;

/* A point in a stream's work: what a CUDA event records. */
struct ws_mark;

/* Rows of bytes in an allocation, or in the host's own memory. */
struct ws_span {
    struct ws_allocation *allocation; /* NULL for pageable host memory. */
    uint64_t address;
    uint64_t pitch;
};

/* The caller has checked that both spans fit, and keeps them alive until the task is done. A pageable
 * source is the exception: it may be reused as soon as the call returns. */
struct ws_copy {
    struct ws_span to, from;
    uint64_t width, height; /* Bytes in a row, and rows. */
};

struct ws_fill {
    struct ws_span to;
    uint64_t width, height;
    uint8_t value;
};

struct ws_stream *ws_legacy_stream(struct ws_device *device);

/* A blocking stream synchronises with the legacy stream. */
struct ws_stream *ws_stream_create(struct ws_device *device, bool blocking);
/* Work that is already queued still runs. */
void ws_stream_destroy(struct ws_stream *stream);

/* The launch has passed ws_launch_check. Its parameters are copied. */
void ws_stream_launch(struct ws_stream *stream, const struct ws_launch *launch, struct ws_host_call call);
void ws_stream_copy(struct ws_stream *stream, const struct ws_copy *copy, struct ws_host_call call);
void ws_stream_fill(struct ws_stream *stream, const struct ws_fill *fill, struct ws_host_call call);

/* A mark after the stream's work so far, or after that of every stream. The caller releases it. */
struct ws_mark *ws_stream_mark(struct ws_stream *stream);
struct ws_mark *ws_device_mark(struct ws_device *device);
void ws_mark_release(struct ws_mark *mark);

/* The stream's later work waits for the mark. */
void ws_stream_wait(struct ws_stream *stream, const struct ws_mark *mark);

bool ws_mark_is_reached(const struct ws_mark *mark);
/* The simulated time at which a stream's mark was reached. It comes from instruction and byte totals. */
uint64_t ws_mark_nanoseconds(const struct ws_mark *mark);

/* The host has seen that the mark is reached, so all work queued from now on comes after it. */
void ws_host_observe(const struct ws_mark *mark);

#endif
