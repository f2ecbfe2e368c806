#include "base/gpu.h"

const struct ws_gpu ws_gpus[] = {
    {
        .name = "h100",
        .product_name = "NVIDIA H100 80GB HBM3",
        .architecture = 90,
        .memory_bytes = UINT64_C(85017493504),
        .clock_khz = 1980000,
        .sm_count = 132,
        .threads_per_block = 1024,
        .largest_block = {1024, 1024, 64},
        .largest_grid = {2147483647, 65535, 65535},
        .parameter_bytes = 32764,
        .shared_per_block = 49152,
        .shared_per_block_opt_in = 232448,
        .reserved_shared_per_block = 1024,
        .threads_per_sm = 2048,
        .blocks_per_sm = 32,
        .registers_per_sm = 65536,
        .shared_per_sm = 233472,
    },
};

const size_t ws_gpu_count = ARRAY_LEN(ws_gpus);
