/* Copies and fills: whether they fit, and whether the host waits for them. */
#ifndef WS_CUDA_CORE_TRANSFERS_H
#define WS_CUDA_CORE_TRANSFERS_H

#include "cuda/core/streams.h"

/* Bytes in a row, rows in a slice, and slices. */
struct ws_extent {
    size_t width, height, depth;
};

struct ws_side {
    uint64_t address;
    size_t pitch, slice_pitch;
    bool must_be_allocated; /* The call says that it is on the device. Pinned memory passes for that. */
};

struct ws_transfer {
    struct ws_side to, from; /* A fill has no `from`. */
    struct ws_extent extent;
    ws_handle stream;
    bool is_async;
};

enum cuda_error ws_copy_memory(struct ws_call *call, const struct ws_transfer *transfer);
enum cuda_error ws_fill_memory(struct ws_call *call, const struct ws_transfer *transfer, uint8_t value);

/* Refuses unless `size` bytes from the address lie in the allocation. `role` names them: "the source". */
enum cuda_error ws_check_fit(struct ws_call *call, const char *role, const struct ws_allocation *allocation,
                             uint64_t address, uint64_t size);

#endif
