/* Launching a kernel, and asking how many of its blocks fit. */
#ifndef WS_CUDA_CORE_LAUNCHES_H
#define WS_CUDA_CORE_LAUNCHES_H

#include "cuda/core/modules.h"
#include "cuda/core/streams.h"

struct ws_launch_shape {
    struct ws_dim3 grid, block;
    size_t dynamic_shared_bytes;
    ws_handle stream;
    struct ws_launch_attributes attributes;
    const void *name; /* The address or handle that the program gave for the kernel, to answer with. */
};

struct ws_kernel_work {
    const struct ws_loaded_kernel *kernel;
    struct ws_launch_shape shape;
    void **arguments; /* From ws_pack_arguments. */
};

struct ws_operation;

/* `arguments` points to each of the kernel's arguments. */
enum cuda_error ws_launch_kernel(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                 const struct ws_launch_shape *shape, void *const *arguments);
enum cuda_error ws_kernel_operation(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                    const struct ws_launch_shape *shape, void *const *arguments,
                                    struct ws_operation *operation);
enum cuda_error ws_check_launch(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                const struct ws_launch_shape *shape);
void ws_queue_kernel(const struct ws_kernel_work *work, struct ws_stream *queue, struct ws_host_call site);

/* One block to free: the address of each argument, and then their copies, laid out as the kernel's
 * parameters. */
void **ws_pack_arguments(const struct ws_loaded_kernel *kernel, void *const *arguments);

/* The address of each argument in the buffer that an `extra` list gives, as an array to free. */
enum cuda_error ws_unpack_extra(struct ws_call *call, const struct ws_loaded_kernel *kernel,
                                void *const *extra, void ***arguments);

const struct ptx_variable *ws_kernel_parameter(const struct ws_loaded_kernel *kernel, size_t index);

/* Blocks on one SM; 0 if such a block cannot be launched. */
uint32_t ws_kernel_occupancy(const struct ws_gpu *gpu, const struct ws_loaded_kernel *kernel,
                             uint32_t threads, size_t dynamic_shared_bytes);

/* The most dynamic shared memory with which an SM still holds that many blocks. */
uint32_t ws_kernel_spare_shared(const struct ws_gpu *gpu, const struct ws_loaded_kernel *kernel,
                                uint32_t threads, uint32_t blocks);

enum cuda_error ws_set_dynamic_shared_limit(struct ws_call *call, struct ws_loaded_kernel *kernel, int bytes);

#endif
