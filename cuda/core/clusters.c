#include "cuda/core/clusters.h"

#include "cuda/core/refusal.h"

enum { CLUSTER_BLOCKS_PER_SM = 8, LAST_POLICY = 2 };

/* A cluster lies in one group of SMs. These sizes give the answers of one Hopper card with 132 SMs; other
 * cards have other groups. Its remaining SMs take only clusters of one or two blocks. */
static const uint32_t group_sizes[] = {18, 18, 16, 16, 16, 16, 16, 8};

static bool is_given(struct ws_dim3 cluster)
{
    return cluster.x | cluster.y | cluster.z;
}

int ws_cluster_attribute(const struct ws_loaded_kernel *kernel, enum ws_cluster_attribute attribute)
{
    const struct ptx_function *function = kernel->function;
    struct ws_dim3 required = is_given(function->cluster) ? function->cluster : kernel->clusters.required;
    const int values[] = {is_given(function->cluster) || function->needs_cluster,
                          (int)required.x,
                          (int)required.y,
                          (int)required.z,
                          kernel->clusters.allows_large,
                          kernel->clusters.policy};
    return values[attribute - WS_CLUSTER_MUST_BE_SET];
}

enum cuda_error ws_set_cluster_attribute(struct ws_call *call, struct ws_loaded_kernel *kernel,
                                         enum ws_cluster_attribute attribute, int value)
{
    struct ws_cluster_settings *settings = &kernel->clusters;
    uint32_t *const sizes[] = {&settings->required.x, &settings->required.y, &settings->required.z};
    WS_TRY(ws_check_range(call, "the value", value, 0,
                          attribute == WS_CLUSTER_POLICY ? LAST_POLICY : INT32_MAX));
    if (attribute == WS_CLUSTER_POLICY)
        settings->policy = value;
    else if (attribute == WS_CLUSTER_MAY_BE_LARGE)
        settings->allows_large = value;
    else if (attribute != WS_CLUSTER_MUST_BE_SET && !is_given(kernel->function->cluster))
        *sizes[attribute - WS_CLUSTER_WIDTH] = value;
    else
        return ws_refuse(call, cudaErrorInvalidValue, "change the kernel's `__cluster_dims__` instead",
                         "this attribute was fixed when the kernel was compiled");
    return cudaSuccess;
}

struct ws_dim3 ws_given_cluster(const struct ws_loaded_kernel *kernel, const struct ws_launch_shape *shape)
{
    return is_given(shape->attributes.cluster) ? shape->attributes.cluster : kernel->clusters.required;
}

enum cuda_error ws_check_required_cluster(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                          const struct ws_launch_shape *shape)
{
    struct ws_dim3 required = kernel->clusters.required, given = ws_given_cluster(kernel, shape);
    if (!is_given(required) || memcmp(&required, &given, sizeof given) == 0)
        return cudaSuccess;
    return ws_refuse(call, cudaErrorInvalidClusterSize,
                     "leave the launch's cluster out, or make the two agree",
                     "the kernel's attributes require a cluster of (%u,%u,%u), not (%u,%u,%u)", required.x,
                     required.y, required.z, given.x, given.y, given.z);
}

static uint32_t blocks_per_sm(const struct ws_gpu *gpu, const struct ws_loaded_kernel *kernel,
                              const struct ws_launch_shape *shape)
{
    uint32_t threads = WS_MIN(WS_MAX(ws_dim3_volume(shape->block), 1), UINT32_MAX);
    return WS_MIN(ws_kernel_occupancy(gpu, kernel, threads, shape->dynamic_shared_bytes),
                  CLUSTER_BLOCKS_PER_SM);
}

static uint32_t size_limit(const struct ws_loaded_kernel *kernel)
{
    uint32_t limit = kernel->clusters.allows_large ? WS_LARGEST_CLUSTER : WS_PORTABLE_CLUSTER;
    return kernel->function->max_cluster_blocks ? WS_MIN(limit, kernel->function->max_cluster_blocks) : limit;
}

enum cuda_error ws_cluster_occupancy(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                     const struct ws_launch_shape *shape, int *clusters)
{
    const struct ws_gpu *gpu = call->context->gpu;
    struct ws_launch launch = {.kernel = kernel->function, .cluster = ws_given_cluster(kernel, shape)};
    uint64_t size = ws_dim3_volume(ws_cluster_shape(&launch)), blocks = blocks_per_sm(gpu, kernel, shape);
    if (!size || size > size_limit(kernel))
        return cudaErrorInvalidClusterSize; /* No finding: libraries try sizes in turn. */
    uint64_t count = size <= 2 ? gpu->sm_count * blocks / size : 0;
    for (size_t i = 0; size > 2 && i < ARRAY_LEN(group_sizes); i++)
        count += size <= group_sizes[i] ? group_sizes[i] * blocks / size : 0;
    WS_ANSWER(call, clusters, (int)count);
    return cudaSuccess;
}

int ws_largest_cluster(const struct ws_gpu *gpu, const struct ws_loaded_kernel *kernel,
                       const struct ws_launch_shape *shape)
{
    return blocks_per_sm(gpu, kernel, shape) ? (int)size_limit(kernel) : 0;
}
