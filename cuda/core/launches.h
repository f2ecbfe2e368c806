/* Launching a kernel, and asking how many of its blocks fit. */
#ifndef WS_CUDA_CORE_LAUNCHES_H
#define WS_CUDA_CORE_LAUNCHES_H

#include "cuda/core/modules.h"
#include "cuda/core/streams.h"

struct ws_launch_shape {
    struct ws_dim3 grid, block;
    size_t dynamic_shared_bytes;
    ws_handle stream;
    bool cooperative;
};

/* `arguments` points to each of the kernel's arguments. */
enum cuda_error ws_launch_kernel(struct ws_call *call, const struct ws_kernel *kernel,
                                 const struct ws_launch_shape *shape, void *const *arguments);

const struct ptx_variable *ws_kernel_parameter(const struct ws_kernel *kernel, size_t index);

/* Blocks on one SM; 0 if such a block cannot be launched. */
uint32_t ws_kernel_occupancy(const struct ws_gpu *gpu, const struct ws_kernel *kernel, uint32_t threads,
                             size_t dynamic_shared_bytes);

/* The most dynamic shared memory with which an SM still holds that many blocks. */
uint32_t ws_kernel_spare_shared(const struct ws_gpu *gpu, const struct ws_kernel *kernel, uint32_t threads,
                                uint32_t blocks);

enum cuda_error ws_set_dynamic_shared_limit(struct ws_call *call, struct ws_kernel *kernel, int bytes);

#endif
