/* The attributes of kernels. A CUfunction and a CUkernel are both the kernel's shadow, so each call takes
 * either. */
#include "cuda/core/launches.h"
#include "cuda/driver/calls.h"

enum cuda_error ws_cuFuncGetAttribute(struct ws_call *call, int *value, int attribute, const void *function)
{
    struct cuda_function_attributes all;
    WS_TRY(ws_cudaFuncGetAttributes(call, &all, function));
    const int values[] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = all.maxThreadsPerBlock,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)all.sharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = (int)all.constSizeBytes,
        [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)all.localSizeBytes,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = all.numRegs,
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = all.ptxVersion,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = all.binaryVersion,
        [CU_FUNC_ATTRIBUTE_CACHE_MODE_CA] = all.cacheModeCA,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = all.maxDynamicSharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = all.preferredShmemCarveout,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET] = all.clusterDimMustBeSet,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = all.requiredClusterWidth,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT] = all.requiredClusterHeight,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH] = all.requiredClusterDepth,
        [CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED] = all.nonPortableClusterSizeAllowed,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE] = all.clusterSchedulingPolicyPreference,
    };
    WS_TRY(ws_check_range(call, "the attribute", attribute, 0, ARRAY_LEN(values) - 1));
    WS_ANSWER(call, value, values[attribute]);
    return cudaSuccess;
}

enum cuda_error ws_cuFuncLoad(struct ws_call *call, const void *function)
{
    return ws_find_kernel(call, function, &(struct ws_loaded_kernel *){0});
}

enum cuda_error ws_cuFuncIsLoaded(struct ws_call *call, int *state, const void *function)
{
    WS_TRY(ws_cuFuncLoad(call, function));
    WS_ANSWER(call, state, CU_FUNCTION_LOADING_STATE_LOADED);
    return cudaSuccess;
}

enum cuda_error ws_cuKernelGetFunction(struct ws_call *call, const void **function, const void *kernel)
{
    WS_TRY(ws_cuFuncLoad(call, kernel));
    WS_ANSWER(call, function, kernel);
    return cudaSuccess;
}

enum cuda_error ws_cuKernelGetAttribute(struct ws_call *call, int *value, int attribute, const void *kernel,
                                        int device)
{
    WS_TRY(ws_check_device_number(call, device));
    return ws_cuFuncGetAttribute(call, value, attribute, kernel);
}

enum cuda_error ws_cuKernelSetAttribute(struct ws_call *call, int attribute, int value, const void *kernel,
                                        int device)
{
    WS_TRY(ws_check_device_number(call, device));
    return ws_cudaFuncSetAttribute(call, kernel, attribute, value);
}

enum cuda_error ws_cudaKernelSetAttributeForDevice(struct ws_call *call, const void *kernel, int attribute,
                                                   int value, int device)
{
    return ws_cuKernelSetAttribute(call, attribute, value, kernel, device);
}

enum cuda_error ws_cuKernelSetCacheConfig(struct ws_call *call, const void *kernel, int preference,
                                          int device)
{
    WS_TRY(ws_check_device_number(call, device));
    return ws_cudaFuncSetCacheConfig(call, kernel, preference);
}

/* The largest of the block sizes that put the most threads on an SM. */
enum cuda_error ws_cuOccupancyMaxPotentialBlockSize(struct ws_call *call, int *grid, int *block,
                                                    const void *function, cu_shared_for_block shared_for,
                                                    size_t shared_bytes, int limit)
{
    const struct ws_gpu *gpu = call->context->gpu;
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, function, &kernel));
    WS_TRY(ws_check_range(call, "the limit on the block size", limit, 0, INT32_MAX));
    uint32_t most = WS_MIN(kernel->needs.max_threads, limit ? (uint32_t)limit : UINT32_MAX);
    uint32_t best_threads = 0, best_blocks = 0;
    for (uint32_t whole = ws_align_up(most, WS_WARP_SIZE); whole; whole -= WS_WARP_SIZE) {
        uint32_t threads = WS_MIN(whole, most);
        uint32_t blocks =
            ws_kernel_occupancy(gpu, kernel, threads, shared_for ? shared_for((int)threads) : shared_bytes);
        if (threads * blocks > best_threads * best_blocks) {
            best_threads = threads;
            best_blocks = blocks;
        }
    }
    WS_ANSWER(call, grid, (int)(best_blocks * gpu->sm_count));
    WS_ANSWER(call, block, (int)best_threads);
    return cudaSuccess;
}

enum cuda_error ws_cuOccupancyMaxPotentialBlockSizeWithFlags(struct ws_call *call, int *grid, int *block,
                                                             const void *function,
                                                             cu_shared_for_block shared_for,
                                                             size_t shared_bytes, int limit, unsigned flags)
{
    WS_TRY(ws_check_flags(call, flags, CUDA_OccupancyDisableCachingOverride));
    return ws_cuOccupancyMaxPotentialBlockSize(call, grid, block, function, shared_for, shared_bytes, limit);
}
