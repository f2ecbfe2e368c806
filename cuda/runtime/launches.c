/* The ways to launch a kernel.
 *
 * For `kernel<<<...>>>(arguments)`, nvcc pushes the configuration, evaluates the arguments, which may launch
 * kernels themselves, and calls a stub that pops it and launches. Only the push is at the program's line. */
#include "cuda/core/call_site.h"
#include "cuda/core/clusters.h"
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

static struct ws_launch_shape shape_of(struct ws_dim3 grid, struct ws_dim3 block, size_t shared_bytes,
                                       ws_handle stream)
{
    return (struct ws_launch_shape){
        .grid = grid, .block = block, .dynamic_shared_bytes = shared_bytes, .stream = stream};
}

enum cuda_error ws___cudaPushCallConfiguration(struct ws_call *call, struct ws_dim3 grid,
                                               struct ws_dim3 block, size_t shared_bytes, ws_handle stream)
{
    struct ws_host_call site =
        ws_call_site(call->context, (struct ws_host_call){"<<<...>>>", call->site.return_address});
    chevrons.pushed[chevrons.depth++ % DEEPEST_NESTING] =
        (struct configuration){shape_of(grid, block, shared_bytes, stream), site};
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
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    shape.name = shadow;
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
    return launch(call, shadow, shape_of(grid, block, shared_bytes, stream), arguments);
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
    struct ws_launch_shape shape = shape_of(grid, block, shared_bytes, stream);
    shape.attributes.cooperative = true;
    return launch(call, shadow, shape, arguments);
}

static enum cuda_error read_configuration(struct ws_call *call, const struct cuda_launch_config *config,
                                          struct ws_launch_shape *shape)
{
    WS_TRY(ws_require(call, config, "the configuration"));
    if (config->numAttrs)
        WS_TRY(ws_require(call, config->attrs, "the attributes"));
    *shape = shape_of(config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream);
    for (unsigned i = 0; i < config->numAttrs; i++)
        WS_TRY(ws_set_launch_attribute(call, &shape->attributes, config->attrs[i].id, config->attrs[i].val));
    return cudaSuccess;
}

enum cuda_error ws_cudaLaunchKernelExC(struct ws_call *call, const struct cuda_launch_config *config,
                                       const void *shadow, void **arguments)
{
    struct ws_launch_shape shape;
    WS_TRY(read_configuration(call, config, &shape));
    return launch(call, shadow, shape, arguments);
}

enum cuda_error ws_cudaOccupancyMaxActiveClusters(struct ws_call *call, int *clusters, const void *shadow,
                                                  const struct cuda_launch_config *config)
{
    struct ws_loaded_kernel *kernel;
    struct ws_launch_shape shape;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    WS_TRY(read_configuration(call, config, &shape));
    return ws_cluster_occupancy(call, kernel, &shape, clusters);
}

enum cuda_error ws_cudaOccupancyMaxPotentialClusterSize(struct ws_call *call, int *size, const void *shadow,
                                                        const struct cuda_launch_config *config)
{
    struct ws_loaded_kernel *kernel;
    struct ws_launch_shape shape;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    WS_TRY(read_configuration(call, config, &shape));
    WS_ANSWER(call, size, ws_largest_cluster(call->context->gpu, kernel, &shape));
    return cudaSuccess;
}
