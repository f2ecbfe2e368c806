/* The state behind CUDA's APIs in one process, and a call's way in and out of it.
 *
 * The core speaks of allocations, streams and kernels, and knows no API's names or structures. One lock
 * guards all of it. A call holds the lock from start to end, except while it waits (see progress.h). */
#ifndef WS_CUDA_CORE_CONTEXT_H
#define WS_CUDA_CORE_CONTEXT_H

#include <pthread.h>

#include "cuda/core/errors.h"
#include "tools/session.h"

/* What the program chose, until the next reset. */
struct ws_preferences {
    unsigned device_flags;
    int cache_preference;
    size_t limits[8]; /* By CUDA's number. */
    bool is_limit_set[8];
};

/* Bytes of a pool, now and at their most. */
struct ws_usage {
    uint64_t used, most_used, reserved, most_reserved;
};

struct ws_context {
    pthread_mutex_t lock;
    uint64_t call_count;

    struct ws_session *session; /* NULL until a call needs it. */
    struct ws_device *device;
    const struct ws_gpu *gpu;
    bool is_started; /* A real runtime would have initialised the driver. */
    bool is_driver_initialised, runtime_holds_context;
    bool shares_memory;      /* With another process. */
    bool is_inherited;       /* The process was forked from one that had started. */
    _Atomic bool is_exiting; /* A real runtime would be unloading. */
    enum cuda_error sticky;  /* A fault that the host has been told of. */
    struct ws_preferences settings;
    struct ws_device_limits first_limits;

    /* Each group belongs to the file that it names. */
    struct ws_map symbols;                   /* modules.c: by host address */
    WS_VEC(struct ws_handle_record) handles; /* handles.c */
    uint64_t streams_created;                /* streams.c */
    struct ws_stream_state *legacy_stream;
    pthread_key_t thread_stream_key;
    bool has_thread_stream_key;
    struct ws_host_worker *host_worker; /* host_functions.c */
    WS_VEC(struct ws_pool *) pools;     /* pools.c */
    struct ws_map pool_by_address;
    uint64_t graph_parts_made, graph_launches; /* graph/ */
    WS_VEC(struct ws_capture *) captures;
    WS_VEC(struct ws_graph_memory *) graph_memory;
    WS_VEC(struct ws_condition *) conditions;
    struct ws_usage graph_usage;
    WS_VEC(struct ws_object_request) object_requests; /* textures.c: by handle, less one */
    struct ws_map is_wrapper;                         /* call_site.c: by return address */
    bool writes_pageable_late;                        /* transfers.c */
    bool has_pending_work, is_holding_work;           /* progress.c */
    WS_VEC(const struct ws_waiter *) waiters;
    pid_t background_thread; /* 0 if there is none, and -1 until it has started. */
};

enum ws_call_needs {
    WS_NEEDS_NOTHING,
    WS_NEEDS_GPU,     /* Only its description, so the call works after a fault. */
    WS_NEEDS_CONTEXT, /* A device that works. */
};

/* How reports speak of the calls of a library that sits on the core. */
struct ws_library_terms {
    const char *manual; /* The name of its page in docs/. */
    const char *(*error_name)(enum cuda_error error);
};

struct ws_call {
    struct ws_context *context;
    struct ws_host_call site;
    bool per_thread_stream; /* Stream 0 means the thread's own. */
    bool is_driver;
    const struct ws_library_terms *library; /* NULL for the runtime and the driver. */
    bool is_quiet; /* Its failure is no finding: it is a probe, or a library that checks results made it. */

    /* What the call is about, for the report if it fails. */
    const struct ptx_function *kernel;
    struct ws_host_call created_by, destroyed_by;
    bool is_about_memory;
};

/* The process's one context. */
struct ws_context *ws_context(void);

/* The runtime uses the thread's current context, and makes the primary one current if there is none. */
void ws_use_runtime_context(struct ws_context *context);
/* It has been called on this thread since the driver last looked. */
extern _Thread_local bool ws_thread_needs_context;

/* Connects to the command, the first time. */
struct ws_session *ws_context_session(struct ws_context *context);

/* The caller fills in `site` and `per_thread_stream`. If this returns an error, the call must do nothing and
 * return that. Either way ws_call_end follows. */
enum cuda_error ws_call_begin(struct ws_call *call, enum ws_call_needs needs);
void ws_call_end(struct ws_call *call);

/* Destroys the program's allocations, streams and events, and forgets a fault. */
void ws_context_reset(struct ws_call *call);

/* Returns from the function if the expression, an `enum cuda_error`, is one. */
#define WS_TRY(...)                              \
    do {                                         \
        enum cuda_error failure = (__VA_ARGS__); \
        if (failure != cudaSuccess)              \
            return failure;                      \
    } while (0)

#endif
