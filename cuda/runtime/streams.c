/* Streams, events and host functions. */
#include "cuda/core/progress.h"
#include "cuda/runtime/calls.h"

enum cuda_error ws_cudaStreamCreate(struct ws_call *call, ws_handle *stream)
{
    return ws_create_stream(call, stream, 0, WS_LEAST_PRIORITY);
}

enum cuda_error ws_cudaStreamCreateWithFlags(struct ws_call *call, ws_handle *stream, unsigned flags)
{
    return ws_create_stream(call, stream, flags, WS_LEAST_PRIORITY);
}

enum cuda_error ws_cudaStreamCreateWithPriority(struct ws_call *call, ws_handle *stream, unsigned flags,
                                                int priority)
{
    return ws_create_stream(call, stream, flags, priority);
}

enum cuda_error ws_cudaStreamDestroy(struct ws_call *call, ws_handle stream)
{
    return ws_destroy_stream(call, stream);
}

enum cuda_error ws_cudaStreamGetFlags(struct ws_call *call, ws_handle stream, unsigned *flags)
{
    struct ws_stream_state state;
    WS_TRY(ws_find_stream(call, stream, &state));
    WS_ANSWER(call, flags, state.flags);
    return cudaSuccess;
}

enum cuda_error ws_cudaStreamGetPriority(struct ws_call *call, ws_handle stream, int *priority)
{
    struct ws_stream_state state;
    WS_TRY(ws_find_stream(call, stream, &state));
    WS_ANSWER(call, priority, state.priority);
    return cudaSuccess;
}

enum cuda_error ws_cudaStreamGetId(struct ws_call *call, ws_handle stream, unsigned long long *id)
{
    struct ws_stream_state state;
    WS_TRY(ws_find_stream(call, stream, &state));
    WS_ANSWER(call, id, state.id);
    return cudaSuccess;
}

enum cuda_error ws_cudaStreamGetDevice(struct ws_call *call, ws_handle stream, int *device)
{
    WS_TRY(ws_find_stream(call, stream, &(struct ws_stream_state){0}));
    return ws_cudaGetDevice(call, device);
}

/* No stream can be: the call that begins a capture isn't built. */
enum cuda_error ws_cudaStreamIsCapturing(struct ws_call *call, ws_handle stream, int *status)
{
    WS_TRY(ws_find_stream(call, stream, &(struct ws_stream_state){0}));
    WS_ANSWER(call, status, CUDA_StreamCaptureStatusNone);
    return cudaSuccess;
}

enum cuda_error ws_cudaDeviceGetStreamPriorityRange(struct ws_call *call, int *least, int *greatest)
{
    (void)call;
    if (least)
        *least = WS_LEAST_PRIORITY;
    if (greatest)
        *greatest = WS_GREATEST_PRIORITY;
    return cudaSuccess;
}

enum cuda_error ws_cudaStreamSynchronize(struct ws_call *call, ws_handle stream)
{
    struct ws_stream_state state;
    WS_TRY(ws_find_stream(call, stream, &state));
    return ws_wait_for_stream(call, state.queue);
}

enum cuda_error ws_cudaStreamQuery(struct ws_call *call, ws_handle stream)
{
    return ws_query_stream(call, stream);
}

enum cuda_error ws_cudaStreamWaitEvent(struct ws_call *call, ws_handle stream, ws_handle event,
                                       unsigned flags)
{
    WS_TRY(ws_check_flags(call, flags, CUDA_EventWaitExternal));
    return ws_make_stream_wait(call, stream, event);
}

/* After a fault a host function is dropped, while a callback is told of it. */
enum cuda_error ws_cudaLaunchHostFunc(struct ws_call *call, ws_handle stream, cuda_host_function function,
                                      void *argument)
{
    WS_TRY(ws_require(call, (const void *)function, "the function"));
    if (ws_fault_error(call->context) != cudaSuccess)
        return cudaSuccess;
    return ws_call_in_stream(call, stream, function, argument);
}

struct callback {
    cuda_stream_callback function;
    ws_handle stream;
    enum cuda_error status;
    void *argument;
};

static void run_callback(void *argument)
{
    const struct callback *callback = argument;
    callback->function(callback->stream, callback->status, callback->argument);
}

enum cuda_error ws_cudaStreamAddCallback(struct ws_call *call, ws_handle stream,
                                         cuda_stream_callback function, void *argument, unsigned flags)
{
    WS_TRY(ws_require(call, (const void *)function, "the function"));
    WS_TRY(ws_check_flags(call, flags, 0));
    struct callback callback = {function, stream, ws_fault_error(call->context), argument};
    return ws_call_in_stream(call, stream, run_callback, &callback);
}

enum cuda_error ws_cudaEventCreate(struct ws_call *call, ws_handle *event)
{
    return ws_create_event(call, event, 0);
}

enum cuda_error ws_cudaEventCreateWithFlags(struct ws_call *call, ws_handle *event, unsigned flags)
{
    return ws_create_event(call, event, flags);
}

enum cuda_error ws_cudaEventDestroy(struct ws_call *call, ws_handle event)
{
    return ws_destroy_event(call, event);
}

enum cuda_error ws_cudaEventRecord(struct ws_call *call, ws_handle event, ws_handle stream)
{
    return ws_record_event(call, event, stream);
}

enum cuda_error ws_cudaEventRecordWithFlags(struct ws_call *call, ws_handle event, ws_handle stream,
                                            unsigned flags)
{
    WS_TRY(ws_check_flags(call, flags, CUDA_EventRecordExternal));
    return ws_record_event(call, event, stream);
}

enum cuda_error ws_cudaEventSynchronize(struct ws_call *call, ws_handle event)
{
    return ws_wait_for_event(call, event);
}

enum cuda_error ws_cudaEventQuery(struct ws_call *call, ws_handle event)
{
    return ws_query_event(call, event);
}

enum cuda_error ws_cudaEventElapsedTime(struct ws_call *call, float *milliseconds, ws_handle start,
                                        ws_handle end)
{
    return ws_elapsed_time(call, milliseconds, start, end);
}
