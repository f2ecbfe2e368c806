/* Copies and fills: whether they fit, and whether the host waits for them. */
#ifndef WS_CUDA_CORE_TRANSFERS_H
#define WS_CUDA_CORE_TRANSFERS_H

#include "cuda/core/streams.h"

/* Bytes in a row, rows in a slice, and slices. */
struct ws_extent {
    size_t width, height, depth;
};

/* In bytes, rows and slices. */
struct ws_position {
    size_t x, y, z;
};

/* Memory at an address, or else an array, which has pitches of its own. */
struct ws_transfer_side {
    uint64_t address;
    size_t pitch, slice_pitch;
    bool must_be_allocated; /* The call says that it is on the device. Pinned memory passes for that. */
    ws_handle array;
    struct ws_position start;
};

struct ws_transfer {
    struct ws_transfer_side to, from; /* A fill has no `from`. */
    struct ws_extent extent;
    ws_handle stream;
    bool is_async;
    uint32_t element_size; /* Of a fill's value, or of a copy's array. 0 stands for 1. */
};

struct ws_transfer_work {
    struct ws_transfer request;
    uint32_t value;
    struct ws_copy first_slice;
    size_t to_slice_pitch, from_slice_pitch;
};

struct ws_operation;

enum cuda_error ws_copy_memory(struct ws_call *call, const struct ws_transfer *transfer);
enum cuda_error ws_fill_memory(struct ws_call *call, const struct ws_transfer *transfer, uint32_t value);

/* The same as operations, which may not be empty. */
enum cuda_error ws_memcpy_operation(struct ws_call *call, const struct ws_transfer *transfer,
                                    struct ws_operation *operation);
enum cuda_error ws_memset_operation(struct ws_call *call, const struct ws_transfer *transfer, uint32_t value,
                                    struct ws_operation *operation);
/* Without `reads_as_it_runs`, a source in pageable memory is read during this call. */
void ws_queue_transfer(const struct ws_operation *operation, struct ws_stream *queue, bool reads_as_it_runs);

/* Refuses unless `size` bytes from the address lie in the allocation. `role` names them: "the source". */
enum cuda_error ws_check_fit(struct ws_call *call, const char *role, const struct ws_allocation *allocation,
                             uint64_t address, uint64_t size);

#endif
