/* Telling a library's code from the user's. */
#include "base/library.h"
#include "tests/harness.h"

struct example {
    const char *text;
    enum ws_library want;
};

static void test_files(struct test *t)
{
    static const struct example cases[] = {
        {"/usr/local/cuda/include/cccl/cub/block/block_scan.cuh", WS_CUB_OR_THRUST},
        {"/opt/conda/include/thrust/sort.h", WS_CUB_OR_THRUST},
        {"/src/cccl/cub/cub/block/block_scan.cuh", WS_CUB_OR_THRUST},
        {"/usr/local/cuda-13.0/include/sm_60_atomic_functions.hpp", WS_OTHER_LIBRARY},
        {"/opt/gcc/include/c++/13/bits/stl_vector.h", WS_OTHER_LIBRARY},
        {"/src/cutlass/include/cute/arch/copy_sm90_tma.hpp", WS_OTHER_LIBRARY},
        {"/opt/conda/include/cuda/barrier", WS_OTHER_LIBRARY},
        {"/src/libcudacxx/include/cuda/__barrier/barrier.h", WS_OTHER_LIBRARY},
        {"/opt/conda/include/cuda/std/__atomic/order.h", WS_OTHER_LIBRARY},
        {"/opt/lib/warpsim/include/legacy_warp.h", WS_OTHER_LIBRARY},
        {"/src/solver/include/cuda/reduce.cuh", WS_NO_LIBRARY},
        {"/usr/local/cuda/samples/scan.cu", WS_NO_LIBRARY},
        {"/src/rocket/thrust/nozzle.cu", WS_NO_LIBRARY},
        {"", WS_NO_LIBRARY},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        CHECK_EQ(t, cases[i].text, ws_library_of_file(cases[i].text), cases[i].want);
}

static void test_functions(struct test *t)
{
    static const struct example cases[] = {
        {"_ZN3cub4scanEPi", WS_CUB_OR_THRUST},
        {"__nv_static_7__9_a_cu__ZN3cub4scanEPi", WS_CUB_OR_THRUST},
        {"_ZNK6thrust4plusIiEclEii", WS_CUB_OR_THRUST},
        {"_ZZN6thrust4sortEvENKUlvE_clEv", WS_CUB_OR_THRUST},
        {"_ZSt4sortIPiEvT_S1_", WS_OTHER_LIBRARY},
        {"_Z10cudaMallocIfE9cudaErrorPPT_m", WS_OTHER_LIBRARY},
        {"_Z4spinPN3cub12KeyValuePairIiiEE", WS_NO_LIBRARY},
        {"_Z3cubPi", WS_NO_LIBRARY},
        {"_Z9cudaSetupv", WS_NO_LIBRARY},
        {"scan3cubes", WS_NO_LIBRARY},
        {"_Z", WS_NO_LIBRARY},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        CHECK_EQ(t, cases[i].text, ws_library_of_function(cases[i].text), cases[i].want);
}

TEST_MAIN(TEST_CASE(test_files), TEST_CASE(test_functions))
