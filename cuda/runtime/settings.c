/* Flags, limits and preferences. Only the sizes of the device heap and the stack change what a kernel does.
 */
#include "cuda/core/progress.h"
#include "cuda/runtime/calls.h"

/* Defaults as on an H100. */
static const struct {
    size_t initial, granule, most;
} limits[] = {
    [CUDA_LimitStackSize] = {1024, 16, 512 << 10},
    [CUDA_LimitPrintfFifoSize] = {8650752, 1, INT64_MAX},
    [CUDA_LimitMallocHeapSize] = {8 << 20, 1, INT64_MAX},
    [CUDA_LimitDevRuntimePendingLaunchCount] = {2048, 1, INT64_MAX},
    [CUDA_LimitMaxL2FetchGranularity] = {64, 1, 128},
    [CUDA_LimitPersistingL2CacheSize] = {9830400, 1, INT64_MAX},
};

enum cuda_error ws_cudaGetDeviceFlags(struct ws_call *call, unsigned *flags)
{
    WS_ANSWER(call, flags, call->context->settings.device_flags | CUDA_DeviceMapHost);
    return cudaSuccess;
}

enum cuda_error ws_cudaSetDeviceFlags(struct ws_call *call, unsigned flags)
{
    WS_TRY(ws_check_flags(call, flags, CUDA_DeviceMask));
    if (__builtin_popcount(flags & CUDA_DeviceScheduleMask) > 1)
        return ws_refuse(call, cudaErrorInvalidValue, "pass at most one `cudaDeviceSchedule` flag",
                         "the flags 0x%x choose more than one way to wait", flags);
    call->context->settings.device_flags = flags;
    return cudaSuccess;
}

static enum cuda_error check_limit(struct ws_call *call, int limit)
{
    WS_TRY(ws_check_range(call, "the limit's number", limit, 0, ARRAY_LEN(limits) - 1));
    /* No finding: this is how a program learns that the GPU has no such limit. */
    return limit == CUDA_LimitDevRuntimeSyncDepth ? cudaErrorUnsupportedLimit : cudaSuccess;
}

enum cuda_error ws_cudaDeviceGetLimit(struct ws_call *call, size_t *value, int limit)
{
    const struct ws_preferences *settings = &call->context->settings;
    WS_TRY(check_limit(call, limit));
    WS_ANSWER(call, value, settings->is_limit_set[limit] ? settings->limits[limit] : limits[limit].initial);
    return cudaSuccess;
}

enum cuda_error ws_cudaDeviceSetLimit(struct ws_call *call, int limit, size_t value)
{
    struct ws_context *context = call->context;
    WS_TRY(check_limit(call, limit));
    WS_TRY(ws_check_range(call, "the value", (int64_t)value, 0, (int64_t)limits[limit].most));
    WS_TRY(ws_wait_for_device(call));
    value = ws_align_up(value, limits[limit].granule);
    context->settings.limits[limit] = value;
    context->settings.is_limit_set[limit] = true;
    if (limit == CUDA_LimitStackSize)
        ws_device_limits(context->device)->stack_bytes = value;
    if (limit == CUDA_LimitMallocHeapSize)
        ws_device_limits(context->device)->heap_bytes = value;
    return cudaSuccess;
}

enum cuda_error ws_cudaDeviceGetCacheConfig(struct ws_call *call, int *preference)
{
    WS_ANSWER(call, preference, call->context->settings.cache_preference);
    return cudaSuccess;
}

enum cuda_error ws_cudaDeviceSetCacheConfig(struct ws_call *call, int preference)
{
    WS_TRY(ws_check_range(call, "the preference", preference, 0, CUDA_FuncCachePreferEqual));
    call->context->settings.cache_preference = preference;
    return cudaSuccess;
}

/* Every GPU since Maxwell has banks of four bytes, whatever the program asks for. */
enum cuda_error ws_cudaDeviceGetSharedMemConfig(struct ws_call *call, int *bank_size)
{
    WS_ANSWER(call, bank_size, CUDA_SharedMemBankSizeFourByte);
    return cudaSuccess;
}

enum cuda_error ws_cudaDeviceSetSharedMemConfig(struct ws_call *call, int bank_size)
{
    return ws_check_range(call, "the configuration", bank_size, 0, CUDA_SharedMemBankSizeEightByte);
}

/* With no profiler attached, these do nothing on a GPU either. */
enum cuda_error ws_cudaProfilerStart(struct ws_call *call)
{
    (void)call;
    return cudaSuccess;
}

enum cuda_error ws_cudaProfilerStop(struct ws_call *call)
{
    (void)call;
    return cudaSuccess;
}
