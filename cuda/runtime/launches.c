/* The ways to launch a kernel.
 *
 * For `kernel<<<...>>>(arguments)`, nvcc pushes the configuration, evaluates the arguments, which may launch
 * kernels themselves, and calls a stub that pops it and launches. Only the push is at the program's line. */
#include <stdio.h>

#include "cuda/core/call_site.h"
#include "cuda/core/launches.h"

#include "cuda/runtime/calls.h"

enum { DEEPEST_NESTING = 16 };

struct configuration {
    struct ws_launch_shape shape;
    struct ws_host_call site;
};

/* A ring, so that configurations abandoned by exceptions do not pile up. */
static _Thread_local struct {
    struct configuration pushed[DEEPEST_NESTING];
    unsigned depth;
    struct ws_host_call popped_site; /* Of the launch that comes next; it has no name if there is none. */
} chevrons;

enum cuda_error ws___cudaPushCallConfiguration(struct ws_call *call, struct ws_dim3 grid,
                                               struct ws_dim3 block, size_t shared_bytes, ws_handle stream)
{
    struct ws_host_call site =
        ws_call_site(call->context, (struct ws_host_call){"<<<...>>>", call->site.return_address});
    chevrons.pushed[chevrons.depth++ % DEEPEST_NESTING] =
        (struct configuration){{grid, block, shared_bytes, stream, false}, site};
    return cudaSuccess;
}

enum cuda_error ws___cudaPopCallConfiguration(struct ws_call *call, struct ws_dim3 *grid,
                                              struct ws_dim3 *block, size_t *shared_bytes, ws_handle *stream)
{
    if (!chevrons.depth)
        return ws_refuse(call, cudaErrorMissingConfiguration, "launch it with `<<<grid, block>>>`",
                         "a kernel was called like a host function");
    const struct configuration *top = &chevrons.pushed[--chevrons.depth % DEEPEST_NESTING];
    *grid = top->shape.grid;
    *block = top->shape.block;
    *shared_bytes = top->shape.dynamic_shared_bytes;
    *stream = top->shape.stream;
    /* After a fault the launch is refused before it can take the site. */
    chevrons.popped_site = call->context->sticky ? (struct ws_host_call){0} : top->site;
    return cudaSuccess;
}

static enum cuda_error launch(struct ws_call *call, const void *shadow, struct ws_launch_shape shape,
                              void **arguments)
{
    struct ws_kernel *kernel;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    return ws_launch_kernel(call, kernel, &shape, arguments);
}

/* Before CUDA 13, the stub calls this. */
enum cuda_error ws_cudaLaunchKernel(struct ws_call *call, const void *shadow, struct ws_dim3 grid,
                                    struct ws_dim3 block, void **arguments, size_t shared_bytes,
                                    ws_handle stream)
{
    if (chevrons.popped_site.name)
        call->site = chevrons.popped_site;
    chevrons.popped_site.name = NULL;
    return launch(call, shadow, (struct ws_launch_shape){grid, block, shared_bytes, stream, false},
                  arguments);
}

enum cuda_error ws___cudaLaunchKernel(struct ws_call *call, const void *shadow, struct ws_dim3 grid,
                                      struct ws_dim3 block, void **arguments, size_t shared_bytes,
                                      ws_handle stream)
{
    return ws_cudaLaunchKernel(call, shadow, grid, block, arguments, shared_bytes, stream);
}

enum cuda_error ws_cudaLaunchCooperativeKernel(struct ws_call *call, const void *shadow, struct ws_dim3 grid,
                                               struct ws_dim3 block, void **arguments, size_t shared_bytes,
                                               ws_handle stream)
{
    return launch(call, shadow, (struct ws_launch_shape){grid, block, shared_bytes, stream, true}, arguments);
}

/* Attributes that a GPU may ignore. It need not overlap a programmatic launch with the one before it. */
static bool is_hint(int attribute)
{
    switch (attribute) {
    case CUDA_LaunchAttributeIgnore:
    case CUDA_LaunchAttributeAccessPolicyWindow:
    case CUDA_LaunchAttributeClusterSchedulingPolicyPreference:
    case CUDA_LaunchAttributeProgrammaticStreamSerialization:
    case CUDA_LaunchAttributePriority:
    case CUDA_LaunchAttributeMemSyncDomainMap:
    case CUDA_LaunchAttributeMemSyncDomain:
    case CUDA_LaunchAttributePreferredSharedMemoryCarveout:
    case CUDA_LaunchAttributeNvlinkUtilCentricScheduling:
        return true;
    default:
        return false;
    }
}

static void apply_attribute(struct ws_call *call, const struct cuda_launch_attribute *attribute,
                            struct ws_launch_shape *shape)
{
    if (attribute->id == CUDA_LaunchAttributeCooperative) {
        shape->cooperative = attribute->val.cooperative;
    } else if (attribute->id == CUDA_LaunchAttributeClusterDimension) {
        if (ws_dim3_volume(attribute->val.clusterDim) > 1)
            ws_unsupported(call, "thread block clusters");
    } else if (!is_hint(attribute->id)) {
        char what[32];
        snprintf(what, sizeof what, "launch attribute %d", attribute->id);
        ws_unsupported(call, what);
    }
}

enum cuda_error ws_cudaLaunchKernelExC(struct ws_call *call, const struct cuda_launch_config *config,
                                       const void *shadow, void **arguments)
{
    WS_TRY(ws_require(call, config, "the configuration"));
    if (config->numAttrs)
        WS_TRY(ws_require(call, config->attrs, "the attributes"));
    struct ws_launch_shape shape = {config->gridDim, config->blockDim, config->dynamicSmemBytes,
                                    config->stream, false};
    for (unsigned i = 0; i < config->numAttrs; i++)
        apply_attribute(call, &config->attrs[i], &shape);
    return launch(call, shadow, shape, arguments);
}
