/* The ways to launch a kernel, which all become the runtime's. */
#include "cuda/core/launches.h"
#include "cuda/driver/calls.h"
#include "cuda/driver/contexts.h"

static enum cuda_error convert(struct ws_call *call, const struct cu_launch_config *from,
                               struct cuda_launch_config *to)
{
    WS_TRY(ws_require(call, from, "the configuration"));
    *to = (struct cuda_launch_config){from->gridDim, from->blockDim, from->sharedMemBytes,
                                      from->hStream, from->attrs,    from->numAttrs};
    return cudaSuccess;
}

static enum cuda_error launch_packed(struct ws_call *call, const struct cuda_launch_config *config,
                                     const void *function, void **extra)
{
    struct ws_loaded_kernel *kernel;
    void **arguments;
    WS_TRY(ws_find_kernel(call, function, &kernel));
    WS_TRY(ws_unpack_extra(call, kernel, extra, &arguments));
    enum cuda_error error = ws_cudaLaunchKernelExC(call, config, function, arguments);
    free((void *)arguments);
    return error;
}

enum cuda_error ws_cuLaunchKernelEx(struct ws_call *call, const struct cu_launch_config *config,
                                    const void *function, void **listed, void **extra)
{
    struct cuda_launch_config converted;
    call->is_quiet = false; /* No binding launches a kernel to see whether it can. */
    WS_TRY(convert(call, config, &converted));
    if (config->hStream <= WS_STREAM_PER_THREAD)
        WS_TRY(ws_find_context(call, 0, &(struct ws_driver_context *){0}));
    if (listed && extra)
        return ws_refuse(call, cudaErrorInvalidValue, "pass null for one of them",
                         "the arguments are given both in `kernelParams` and in `extra`");
    return extra ? launch_packed(call, &converted, function, extra)
                 : ws_cudaLaunchKernelExC(call, &converted, function, listed);
}

enum cuda_error ws_cuLaunchKernel(struct ws_call *call, const void *function, unsigned grid_x,
                                  unsigned grid_y, unsigned grid_z, unsigned x, unsigned y, unsigned z,
                                  unsigned shared_bytes, ws_handle stream, void **listed, void **extra)
{
    struct cu_launch_config config = {{grid_x, grid_y, grid_z}, {x, y, z}, shared_bytes, stream, NULL, 0};
    return ws_cuLaunchKernelEx(call, &config, function, listed, extra);
}

enum cuda_error ws_cuLaunchCooperativeKernel(struct ws_call *call, const void *function, unsigned grid_x,
                                             unsigned grid_y, unsigned grid_z, unsigned x, unsigned y,
                                             unsigned z, unsigned shared_bytes, ws_handle stream,
                                             void **listed)
{
    struct cuda_launch_attribute together = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .val = {true}};
    struct cu_launch_config config = {
        {grid_x, grid_y, grid_z}, {x, y, z}, shared_bytes, stream, &together, 1};
    return ws_cuLaunchKernelEx(call, &config, function, listed, NULL);
}

enum cuda_error ws_cuOccupancyMaxActiveClusters(struct ws_call *call, int *count, const void *function,
                                                const struct cu_launch_config *config)
{
    struct cuda_launch_config converted;
    WS_TRY(convert(call, config, &converted));
    return ws_cudaOccupancyMaxActiveClusters(call, count, function, &converted);
}

enum cuda_error ws_cuOccupancyMaxPotentialClusterSize(struct ws_call *call, int *size, const void *function,
                                                      const struct cu_launch_config *config)
{
    struct cuda_launch_config converted;
    WS_TRY(convert(call, config, &converted));
    return ws_cudaOccupancyMaxPotentialClusterSize(call, size, function, &converted);
}
