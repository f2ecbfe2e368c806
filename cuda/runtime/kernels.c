/* Registration, which nvcc's code performs before `main`, and the attributes of kernels. */
#include "cuda/core/clusters.h"
#include "cuda/runtime/calls.h"

struct ws_fatbin *ws___cudaRegisterFatBinary(struct ws_call *call, const void *wrapper)
{
    (void)call;
    return ws_register_fatbin(wrapper);
}

/* Host code calls this before it first touches a managed variable. */
bool ws___cudaInitModule(struct ws_call *call, struct ws_fatbin *fatbin)
{
    ws_load_fatbin(call->context, fatbin);
    return true;
}

/* Nothing is due here, since a fatbin is loaded at its first use. */
enum cuda_error ws___cudaRegisterFatBinaryEnd(struct ws_call *call)
{
    (void)call;
    return cudaSuccess;
}

enum cuda_error ws___cudaUnregisterFatBinary(struct ws_call *call, struct ws_fatbin *fatbin)
{
    ws_unregister_fatbin(call->context, fatbin);
    return cudaSuccess;
}

enum cuda_error ws___cudaRegisterFunction(struct ws_call *call, struct ws_fatbin *fatbin, const void *shadow,
                                          const char *unused, const char *name)
{
    (void)unused;
    ws_register_symbol(call->context, fatbin, WS_SYMBOL_KERNEL, shadow, name);
    return cudaSuccess;
}

enum cuda_error ws___cudaRegisterVar(struct ws_call *call, struct ws_fatbin *fatbin, const void *shadow,
                                     const char *unused, const char *name)
{
    (void)unused;
    ws_register_symbol(call->context, fatbin, WS_SYMBOL_VARIABLE, shadow, name);
    return cudaSuccess;
}

enum cuda_error ws___cudaRegisterManagedVar(struct ws_call *call, struct ws_fatbin *fatbin,
                                            const void *shadow, const char *unused, const char *name)
{
    (void)unused;
    ws_register_symbol(call->context, fatbin, WS_SYMBOL_MANAGED, shadow, name);
    return cudaSuccess;
}

/* A kernel's handle is its shadow, so every call takes either. */
enum cuda_error ws_cudaGetKernel(struct ws_call *call, const void **handle, const void *shadow)
{
    WS_ANSWER(call, handle, shadow);
    return cudaSuccess;
}

enum cuda_error ws___cudaGetKernel(struct ws_call *call, const void **handle, const void *shadow)
{
    return ws_cudaGetKernel(call, handle, shadow);
}

enum cuda_error ws_cudaFuncGetAttributes(struct ws_call *call, struct cuda_function_attributes *attributes,
                                         const void *shadow)
{
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    struct cuda_function_attributes answer = {
        .sharedSizeBytes = kernel->needs.static_shared_bytes,
        .constSizeBytes = kernel->needs.constant_bytes,
        .localSizeBytes = kernel->needs.local_bytes,
        .maxThreadsPerBlock = (int)kernel->needs.max_threads,
        .numRegs = (int)kernel->needs.registers,
        /* CUB picks its tuning by this, and it must be the one that the kernels were compiled with. */
        .ptxVersion = (int)ws_program_module(kernel->program)->architecture,
        .binaryVersion = (int)call->context->gpu->architecture,
        .maxDynamicSharedSizeBytes = (int)kernel->dynamic_shared_limit,
        .preferredShmemCarveout = kernel->shared_carveout,
        .clusterDimMustBeSet = ws_cluster_attribute(kernel, WS_CLUSTER_MUST_BE_SET),
        .requiredClusterWidth = ws_cluster_attribute(kernel, WS_CLUSTER_WIDTH),
        .requiredClusterHeight = ws_cluster_attribute(kernel, WS_CLUSTER_HEIGHT),
        .requiredClusterDepth = ws_cluster_attribute(kernel, WS_CLUSTER_DEPTH),
        .clusterSchedulingPolicyPreference = ws_cluster_attribute(kernel, WS_CLUSTER_POLICY),
        .nonPortableClusterSizeAllowed = ws_cluster_attribute(kernel, WS_CLUSTER_MAY_BE_LARGE),
    };
    WS_ANSWER(call, attributes, answer);
    return cudaSuccess;
}

enum cuda_error ws_cudaFuncSetAttribute(struct ws_call *call, const void *shadow, int attribute, int value)
{
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    WS_TRY(ws_check_range(call, "the attribute", attribute, CUDA_FuncAttributeMaxDynamicSharedMemorySize,
                          CUDA_FuncAttributeClusterSchedulingPolicyPreference));
    if (attribute == CUDA_FuncAttributeMaxDynamicSharedMemorySize)
        return ws_set_dynamic_shared_limit(call, kernel, value);
    if (attribute != CUDA_FuncAttributePreferredSharedMemoryCarveout)
        return ws_set_cluster_attribute(call, kernel, attribute, value);
    WS_TRY(ws_check_range(call, "the carveout, a percentage,", value, -1, 100));
    kernel->shared_carveout = value;
    return cudaSuccess;
}

enum cuda_error ws_cudaFuncSetCacheConfig(struct ws_call *call, const void *shadow, int preference)
{
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    return ws_check_range(call, "the preference", preference, 0, CUDA_FuncCachePreferEqual);
}

enum cuda_error ws_cudaFuncSetSharedMemConfig(struct ws_call *call, const void *shadow, int bank_size)
{
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    return ws_cudaDeviceSetSharedMemConfig(call, bank_size);
}

enum cuda_error ws_cudaFuncGetName(struct ws_call *call, const char **name, const void *shadow)
{
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    WS_ANSWER(call, name, kernel->function->name);
    return cudaSuccess;
}

enum cuda_error ws_cudaFuncGetParamInfo(struct ws_call *call, const void *shadow, size_t index,
                                        size_t *offset, size_t *size)
{
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    if (index >= kernel->function->parameter_count)
        return cudaErrorInvalidValue; /* No finding: this is the only way to count the parameters. */
    WS_ANSWER(call, offset, ws_kernel_parameter(kernel, index)->offset);
    if (size)
        *size = ws_kernel_parameter(kernel, index)->size;
    return cudaSuccess;
}

enum cuda_error ws_cudaOccupancyMaxActiveBlocksPerMultiprocessor(struct ws_call *call, int *blocks,
                                                                 const void *shadow, int threads,
                                                                 size_t shared_bytes)
{
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    WS_TRY(ws_check_range(call, "the block size", threads, 1, INT32_MAX));
    WS_ANSWER(call, blocks, (int)ws_kernel_occupancy(call->context->gpu, kernel, threads, shared_bytes));
    return cudaSuccess;
}

enum cuda_error ws_cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(struct ws_call *call, int *blocks,
                                                                          const void *shadow, int threads,
                                                                          size_t shared_bytes, unsigned flags)
{
    WS_TRY(ws_check_flags(call, flags, CUDA_OccupancyDisableCachingOverride));
    return ws_cudaOccupancyMaxActiveBlocksPerMultiprocessor(call, blocks, shadow, threads, shared_bytes);
}

enum cuda_error ws_cudaOccupancyAvailableDynamicSMemPerBlock(struct ws_call *call, size_t *bytes,
                                                             const void *shadow, int blocks, int threads)
{
    const struct ws_gpu *gpu = call->context->gpu;
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, shadow, &kernel));
    WS_TRY(ws_check_range(call, "the block size", threads, 1, gpu->threads_per_block));
    WS_TRY(ws_check_range(call, "the number of blocks", blocks, 1,
                          ws_kernel_occupancy(gpu, kernel, threads, 0)));
    WS_ANSWER(call, bytes, ws_kernel_spare_shared(gpu, kernel, threads, blocks));
    return cudaSuccess;
}
