/* A kernel's attributes about clusters, and how many clusters fit. */
#ifndef WS_CUDA_CORE_CLUSTERS_H
#define WS_CUDA_CORE_CLUSTERS_H

#include "cuda/core/launches.h"

/* Numbered as the attributes of a function. */
enum ws_cluster_attribute {
    WS_CLUSTER_MUST_BE_SET = 10,
    WS_CLUSTER_WIDTH,
    WS_CLUSTER_HEIGHT,
    WS_CLUSTER_DEPTH,
    WS_CLUSTER_MAY_BE_LARGE,
    WS_CLUSTER_POLICY,
};

int ws_cluster_attribute(const struct ws_loaded_kernel *kernel, enum ws_cluster_attribute attribute);
enum cuda_error ws_set_cluster_attribute(struct ws_call *call, struct ws_loaded_kernel *kernel,
                                         enum ws_cluster_attribute attribute, int value);

/* By the launch, or else by the kernel's attributes. Zeros if neither gives one. */
struct ws_dim3 ws_given_cluster(const struct ws_loaded_kernel *kernel, const struct ws_launch_shape *shape);
enum cuda_error ws_check_required_cluster(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                          const struct ws_launch_shape *shape);

enum cuda_error ws_cluster_occupancy(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                     const struct ws_launch_shape *shape, int *clusters);
int ws_largest_cluster(const struct ws_gpu *gpu, const struct ws_loaded_kernel *kernel,
                       const struct ws_launch_shape *shape);

#endif
