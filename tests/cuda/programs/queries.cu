// What the runtime says about itself, the device and kernels.
#include <cstddef>
#include <initializer_list>

#include "scenario.h"

__global__ void plain(int *out)
{
    *out = 1;
}

__global__ void __launch_bounds__(128) tiled(int *out, char step, double scale)
{
    __shared__ int tile[2000];
    tile[threadIdx.x] = step * scale;
    __syncthreads();
    *out = tile[0];
}

static void error_texts()
{
    for (int code = 0; code <= 1000; code++) {
        const char *name = cudaGetErrorName(cudaError_t(code));
        if (!strncmp(name, "cuda", 4) || code == 1000)
            printf("%d %s: %s\n", code, name, cudaGetErrorString(cudaError_t(code)));
    }
}

// These describe the machine around the GPU.
static bool is_about_the_host(int attribute)
{
    for (int other :
         {cudaDevAttrPciBusId, cudaDevAttrPciDeviceId, cudaDevAttrPciDomainId, cudaDevAttrHostNumaId}) {
        if (attribute == other)
            return true;
    }
    return false;
}

static void attributes()
{
    for (int attribute = 1; attribute < cudaDevAttrMax; attribute++) {
        int value = 0;
        if (cudaDeviceGetAttribute(&value, cudaDeviceAttr(attribute), 0) == cudaSuccess)
            printf("%d: %d\n", attribute, is_about_the_host(attribute) ? 0 : value);
    }
}

static void properties()
{
    cudaDeviceProp device;
    memset(&device, 0xff, sizeof device);
    MUST(cudaGetDeviceProperties(&device, 0));
    printf("%s\n", device.name);
    VALUE(device.totalGlobalMem >> 30);
    device.pciBusID = device.pciDeviceID = device.pciDomainID = device.hostNumaId = 0;
    size_t first = offsetof(cudaDeviceProp, sharedMemPerBlock), end = offsetof(cudaDeviceProp, reserved);
    size_t padding[] = {offsetof(cudaDeviceProp, maxGridSize) + 12,
                        offsetof(cudaDeviceProp, localL1CacheSupported) + 4};
    for (size_t at = first; at < end; at += 4) {
        int word;
        memcpy(&word, (char *)&device + at, 4);
        if (word && word != -1 && at != padding[0] && at != padding[1])
            printf("byte %zu: %d\n", at, word);
    }
}

static void settings()
{
    int number, other;
    unsigned flags;
    size_t size, total;
    cudaFuncCache cache;
    MUST(cudaGetDeviceCount(&number)), VALUE(number);
    MUST(cudaGetDevice(&number)), VALUE(number);
    MUST(cudaRuntimeGetVersion(&number)), VALUE(number / 1000);
    MUST(cudaDriverGetVersion(&number)), VALUE(number >= 13000);
    MUST(cudaGetDeviceFlags(&flags)), VALUE(flags);
    MUST(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync)), MUST(cudaGetDeviceFlags(&flags)), VALUE(flags);
    MUST(cudaDeviceGetStreamPriorityRange(&number, &other)), VALUE(number), VALUE(other);
    MUST(cudaDeviceCanAccessPeer(&number, 0, 0)), VALUE(number);
    MUST(cudaDeviceGetCacheConfig(&cache)), VALUE(cache);
    MUST(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1)), MUST(cudaDeviceGetCacheConfig(&cache)),
        VALUE(cache);
    MUST(cudaMemGetInfo(&size, &total)), VALUE(size <= total && size > total / 2);
    for (int limit : {0, 1, 2, 4, 5, 6})
        MUST(cudaDeviceGetLimit(&size, cudaLimit(limit))), printf("limit %d: %zu\n", limit, size);
    MUST(cudaDeviceSetLimit(cudaLimitStackSize, 4001)), MUST(cudaDeviceGetLimit(&size, cudaLimitStackSize)),
        VALUE(size);
    MUST(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    MUST(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize)), VALUE(size);
    for (size_t width : {1, 512, 513, 5000}) {
        void *rows;
        MUST(cudaMallocPitch(&rows, &size, width, 3)), printf("pitch of %zu: %zu\n", width, size);
    }
}

static void kernels()
{
    cudaFuncAttributes kernel;
    MUST(cudaFuncGetAttributes(&kernel, tiled));
    VALUE(kernel.sharedSizeBytes), VALUE(kernel.localSizeBytes), VALUE(kernel.constSizeBytes);
    VALUE(kernel.maxThreadsPerBlock), VALUE(kernel.ptxVersion), VALUE(kernel.binaryVersion);
    VALUE(kernel.maxDynamicSharedSizeBytes), VALUE(kernel.preferredShmemCarveout);

    int blocks, grid, block;
    for (int threads : {1, 33, 128, 1000, 1024, 1025}) {
        for (int shared : {0, 20000, 49152, 49153}) {
            MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, threads, shared));
            printf("%d threads, %d bytes: %d blocks\n", threads, shared, blocks);
        }
    }
    MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 32, 0)), VALUE(blocks);
    MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 256, 0)), VALUE(blocks);
    MUST(cudaOccupancyMaxPotentialBlockSize(&grid, &block, plain)), VALUE(grid), VALUE(block);
    MUST(cudaOccupancyMaxPotentialBlockSize(&grid, &block, tiled)), VALUE(grid), VALUE(block);

    MUST(cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    MUST(cudaFuncSetAttribute(plain, cudaFuncAttributePreferredSharedMemoryCarveout, 100));
    MUST(cudaFuncGetAttributes(&kernel, plain));
    VALUE(kernel.maxDynamicSharedSizeBytes), VALUE(kernel.preferredShmemCarveout);
    MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, 32, 100000)), VALUE(blocks);

    const char *name = "";
    size_t offset, size;
    MUST(cudaFuncGetName(&name, tiled)), puts(name);
    for (int i = 0; cudaFuncGetParamInfo((void *)tiled, i, &offset, &size) == cudaSuccess; i++)
        printf("parameter %d: %zu bytes at %zu\n", i, size, offset);
}

static void describe(const char *name, void *pointer)
{
    cudaPointerAttributes is;
    MUST(cudaPointerGetAttributes(&is, pointer));
    printf("%s: type %d, device %d, on device %d, on host %d\n", name, is.type, is.device,
           pointer && is.devicePointer == pointer, pointer && is.hostPointer == pointer);
}

static void pointers()
{
    char *device = device_array<char>(100), *pinned, *managed, *pageable = (char *)aligned_alloc(4096, 4096);
    unsigned flags;
    MUST(cudaMallocHost(&pinned, 100)), MUST(cudaMallocManaged(&managed, 100));
    describe("device", device + 7), describe("pinned", pinned + 7), describe("managed", managed + 7);
    describe("pageable", pageable), describe("null", nullptr);
    MUST(cudaHostGetFlags(&flags, pinned)), VALUE(flags);
    MUST(cudaHostRegister(pageable, 4096, 0)), describe("registered", pageable + 7);
    MUST(cudaFree(device)), describe("freed", device);
}

SCENARIOS(SCENARIO(error_texts), SCENARIO(attributes), SCENARIO(properties), SCENARIO(settings),
          SCENARIO(kernels), SCENARIO(pointers))
