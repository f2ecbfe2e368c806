#include "cuda/core/launches.h"

#include "cuda/core/clusters.h"
#include "cuda/core/events.h"
#include "cuda/core/graph/capture.h"
#include "cuda/core/refusal.h"

static const char less_shared_help[] =
    "the size is in bytes; use smaller tiles, or keep some of the data in global memory";

/* Runtime 13 answers cudaErrorInvalidValue where older ones said cudaErrorInvalidConfiguration. */
static const struct {
    enum cuda_error error;
    const char *help;
} verdicts[] = {
    [WS_LAUNCH_BAD_SHAPE] = {cudaErrorInvalidValue,
                             "the kernel did not run; in `<<<grid, block>>>` the number of "
                             "blocks comes first, then the threads in each"},
    [WS_LAUNCH_BREAKS_BOUNDS] = {cudaErrorInvalidValue,
                                 "make the block agree with the kernel's `__launch_bounds__`"},
    [WS_LAUNCH_TOO_MUCH_SHARED] = {cudaErrorInvalidValue, less_shared_help},
    [WS_LAUNCH_NOT_ALL_RESIDENT] = {cudaErrorCooperativeLaunchTooLarge,
                                    "size the grid with `cudaOccupancyMaxActiveBlocksPerMultiprocessor`"},
    [WS_LAUNCH_BAD_CLUSTER] = {cudaErrorInvalidClusterSize,
                               "the grid counts blocks, and must be a multiple of the cluster on each axis"},
};

static struct ws_launch launch_of(const struct ws_loaded_kernel *kernel, const struct ws_launch_shape *shape)
{
    return (struct ws_launch){
        .program = kernel->program,
        .kernel = kernel->function,
        .grid = shape->grid,
        .block = shape->block,
        .cluster = ws_given_cluster(kernel, shape),
        .dynamic_shared_bytes = WS_MIN(shape->dynamic_shared_bytes, UINT32_MAX),
        .cooperative = shape->attributes.cooperative,
        .allows_large_clusters = kernel->clusters.allows_large,
    };
}

enum cuda_error ws_check_launch(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                const struct ws_launch_shape *shape)
{
    struct ws_launch launch = launch_of(kernel, shape);
    struct ws_text why = {0};
    enum ws_launch_verdict verdict = ws_launch_check(&launch, &why);
    if (verdict != WS_LAUNCH_FITS)
        ws_report_refusal(call, verdicts[verdict].error, verdicts[verdict].help, "%s", ws_text_chars(&why));
    ws_text_free(&why);
    WS_TRY(verdicts[verdict].error);
    if (launch.dynamic_shared_bytes > kernel->dynamic_shared_limit)
        return ws_refuse(call, cudaErrorInvalidValue,
                         "opt in to more with `cudaFuncSetAttribute(kernel, "
                         "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)`",
                         "%u bytes of dynamic shared memory exceed the kernel's limit of %u",
                         launch.dynamic_shared_bytes, kernel->dynamic_shared_limit);
    return ws_check_required_cluster(call, kernel, shape);
}

const struct ptx_variable *ws_kernel_parameter(const struct ws_loaded_kernel *kernel, size_t index)
{
    return &ws_program_module(kernel->program)->variables[kernel->function->parameters[index].index];
}

static enum cuda_error check_arguments(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                       void *const *arguments)
{
    for (uint32_t i = 0; i < kernel->function->parameter_count; i++) {
        if (!arguments || !arguments[i])
            return ws_refuse(
                call, cudaErrorInvalidValue, "pass an array that holds the address of each argument",
                "the address of argument %u of %u is missing", i + 1, kernel->function->parameter_count);
    }
    return cudaSuccess;
}

void **ws_pack_arguments(const struct ws_loaded_kernel *kernel, void *const *arguments)
{
    uint32_t count = kernel->function->parameter_count;
    void **packed = (void **)ws_calloc(count * sizeof *packed + kernel->function->parameter_bytes + 1, 1);
    for (uint32_t i = 0; i < count; i++) {
        const struct ptx_variable *parameter = ws_kernel_parameter(kernel, i);
        packed[i] = memcpy((uint8_t *)(packed + count) + parameter->offset, arguments[i], parameter->size);
    }
    return packed;
}

enum cuda_error ws_unpack_extra(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                void *const *extra, void ***arguments)
{
    enum { BUFFER_POINTER = 1, BUFFER_SIZE };
    uint8_t *buffer = NULL;
    size_t size = 0;
    for (; extra[0]; extra += 2) {
        WS_TRY(ws_check_range(call, "a key of `extra`", (intptr_t)extra[0], BUFFER_POINTER, BUFFER_SIZE));
        WS_TRY(ws_require(call, extra[1], "a value of `extra`"));
        if ((intptr_t)extra[0] == BUFFER_POINTER)
            buffer = extra[1];
        else
            size = *(const size_t *)extra[1];
    }
    if (call->is_driver && size > kernel->function->parameter_bytes)
        return ws_refuse(call, cudaErrorLaunchOutOfResources, "leave out any padding after the last argument",
                         "`extra` holds %zu bytes, but the kernel takes %u", size,
                         kernel->function->parameter_bytes);
    WS_TRY(ws_check_range(call, "the size of the arguments", buffer ? (int64_t)size : 0,
                          kernel->function->parameter_bytes, INT64_MAX));
    *arguments = (void **)ws_calloc(kernel->function->parameter_count + 1, sizeof **arguments);
    for (uint32_t i = 0; buffer && i < kernel->function->parameter_count; i++)
        (*arguments)[i] = buffer + ws_kernel_parameter(kernel, i)->offset;
    return cudaSuccess;
}

enum cuda_error ws_kernel_operation(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                    const struct ws_launch_shape *shape, void *const *arguments,
                                    struct ws_operation *operation)
{
    WS_TRY(ws_check_launch(call, kernel, shape));
    WS_TRY(check_arguments(call, kernel, arguments));
    *operation = (struct ws_operation){.kind = WS_NODE_KERNEL,
                                       .site = call->site,
                                       .kernel = {kernel, *shape, ws_pack_arguments(kernel, arguments)}};
    return cudaSuccess;
}

void ws_queue_kernel(const struct ws_kernel_work *work, struct ws_stream *queue, struct ws_host_call site)
{
    struct ws_launch launch = launch_of(work->kernel, &work->shape);
    launch.parameters = (const void *)(work->arguments + launch.kernel->parameter_count);
    ws_stream_launch(queue, &launch, site);
}

static enum cuda_error record_if_given(struct ws_call *call, ws_handle event, ws_handle stream)
{
    return event ? ws_record_event(call, event, stream) : cudaSuccess;
}

enum cuda_error ws_launch_kernel(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                 const struct ws_launch_shape *shape, void *const *arguments)
{
    struct ws_stream_state *stream;
    struct ws_operation operation;
    WS_TRY(ws_use_stream(call, shape->stream, &stream));
    WS_TRY(ws_spoil_capture(call, stream->capture,
                            ws_kernel_operation(call, kernel, shape, arguments, &operation)));
    WS_TRY(ws_submit(call, shape->stream, &operation));
    WS_TRY(record_if_given(call, shape->attributes.programmatic_event, shape->stream));
    return record_if_given(call, shape->attributes.completion_event, shape->stream);
}

/* As on a GPU, `__launch_bounds__` plays no part. */
uint32_t ws_kernel_occupancy(const struct ws_gpu *gpu, const struct ws_loaded_kernel *kernel,
                             uint32_t threads, size_t dynamic_shared_bytes)
{
    if (threads > gpu->threads_per_block || dynamic_shared_bytes > kernel->dynamic_shared_limit)
        return 0;
    struct ws_kernel_needs needs = kernel->needs;
    needs.max_threads = gpu->threads_per_block;
    return ws_blocks_per_sm(gpu, &needs, threads, dynamic_shared_bytes);
}

/* A search, so that it always agrees with the occupancy. */
uint32_t ws_kernel_spare_shared(const struct ws_gpu *gpu, const struct ws_loaded_kernel *kernel,
                                uint32_t threads, uint32_t blocks)
{
    uint32_t enough = 0, too_much = kernel->dynamic_shared_limit + 1;
    while (too_much - enough > 1) {
        uint32_t middle = (enough + too_much) / 2;
        if (ws_kernel_occupancy(gpu, kernel, threads, middle) >= blocks)
            enough = middle;
        else
            too_much = middle;
    }
    return enough;
}

enum cuda_error ws_set_dynamic_shared_limit(struct ws_call *call, struct ws_loaded_kernel *kernel, int bytes)
{
    uint32_t most = call->context->gpu->shared_per_block_opt_in, fixed = kernel->needs.static_shared_bytes;
    if (bytes < 0 || (uint64_t)bytes + fixed > most)
        return ws_refuse(call, cudaErrorInvalidValue, less_shared_help,
                         "%d dynamic and %u static bytes of shared memory do not fit the limit of %u", bytes,
                         fixed, most);
    kernel->dynamic_shared_limit = bytes;
    return cudaSuccess;
}
