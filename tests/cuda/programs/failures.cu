// Calls that fail, and what the runtime answers afterwards.
#include <cassert>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "scenario.h"

__device__ int table[4];
static int not_a_symbol;

__global__ void nothing()
{
}

__global__ void __launch_bounds__(64) bounded()
{
}

__global__ void store(int *to)
{
    *to = 1;
}

__global__ void insist(int value)
{
    assert(value == 1);
}

__global__ void trap()
{
    __trap();
}

static void bad_launches()
{
    SHOW_LAUNCH(nothing<<<1, 1500>>>());
    SHOW_LAUNCH(nothing<<<0, 32>>>());
    SHOW_LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    SHOW_LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
    SHOW_LAUNCH(bounded<<<1, 65>>>());
    SHOW_LAUNCH(nothing<<<1, 1, 49152>>>());
    SHOW_LAUNCH(nothing<<<1, 1, 49153>>>());
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 232449));
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 232448));
    SHOW_LAUNCH(nothing<<<1, 1, 232448>>>());
    SHOW_LAUNCH(nothing<<<1, 1, 232449>>>());
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
    SHOW_LAUNCH(nothing<<<1, 1, 101>>>());
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttribute(99), 0));
    SHOW(cudaLaunchCooperativeKernel((void *)nothing, 265, 1024, nullptr));
    SHOW(cudaLaunchKernel((void *)bad_launches, 1, 1, nullptr));
    SHOW(cudaLaunchKernel((void *)nullptr, 1, 1, nullptr));
    SHOW(cudaLaunchKernel((void *)store, 1, 1, nullptr));
    cudaFuncAttributes attributes;
    SHOW(cudaFuncGetAttributes(&attributes, (void *)bad_launches));
    int blocks;
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 0, 0));
    SHOW(cudaDeviceSynchronize());
}

static void bad_allocations()
{
    char *device = device_array<char>(1000), *pinned, *managed, *pointer = device;
    char *pageable = (char *)aligned_alloc(4096, 8192);
    size_t pitch = 1;
    unsigned flags;
    MUST(cudaMallocHost(&pinned, 1000)), MUST(cudaMallocManaged(&managed, 1000));
    SHOW(cudaMalloc(&pointer, 0)), VALUE(!pointer), pointer = device;
    SHOW(cudaMallocHost(&pointer, 0)), VALUE(!pointer), pointer = device;
    SHOW(cudaMallocManaged(&pointer, 0)), VALUE(!pointer), pointer = device;
    SHOW(cudaMallocAsync(&pointer, 0, 0)), VALUE(!pointer), pointer = device;
    SHOW(cudaMallocPitch(&pointer, &pitch, 0, 4)), VALUE(!pointer), VALUE(pitch), pointer = device;
    SHOW(cudaMalloc(&pointer, size_t(1) << 40)), VALUE(!pointer);
    SHOW(cudaMalloc(&pointer, size_t(-8)));
    SHOW(cudaMalloc((void **)nullptr, 4));
    SHOW(cudaHostAlloc(&pointer, 4, 64));
    SHOW(cudaMallocManaged(&pointer, 4, 0));
    SHOW(cudaFree(nullptr)), SHOW(cudaFreeHost(nullptr)), SHOW(cudaFreeAsync(nullptr, 0));
    SHOW(cudaFree(device + 4)), SHOW(cudaFree(pageable)), SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(device)), SHOW(cudaFreeHost(pageable)), SHOW(cudaFreeHost(pinned + 4));
    SHOW(cudaFreeHost(managed));
    MUST(cudaGetSymbolAddress((void **)&pointer, table)), SHOW(cudaFree(pointer));
    SHOW(cudaHostGetDevicePointer(&pointer, pageable, 0)), SHOW(cudaHostGetFlags(&flags, pageable));
    SHOW(cudaHostUnregister(pageable)), SHOW(cudaHostUnregister(pinned));
    SHOW(cudaHostRegister(pageable, 0, 0)), SHOW(cudaHostRegister(pinned, 1000, 0));
    SHOW(cudaHostRegister(pageable, 4096, 0)), SHOW(cudaHostRegister(pageable + 8, 8, 0));
    SHOW(cudaFreeHost(pageable)), SHOW(cudaHostUnregister(pageable + 8)), SHOW(cudaHostUnregister(pageable));
    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, second_gpu = {cudaMemLocationTypeDevice, 1};
    SHOW(cudaMemPrefetchAsync(device, 1000, gpu, 0));
    SHOW(cudaMemAdvise(device, 1000, cudaMemAdviseSetReadMostly, gpu));
    MUST(cudaMallocManaged(&managed, 1000));
    SHOW(cudaMemPrefetchAsync(managed, 1000, second_gpu, 0));
    SHOW(cudaMemPrefetchAsync(managed, 1 << 30, gpu, 0));
    SHOW(cudaMemAdvise(managed, 1000, cudaMemoryAdvise(9), gpu));
    SHOW(cudaFreeAsync(managed, 0));
    SHOW(cudaFreeAsync(device_array<char>(8), 0));
    SHOW(cudaFree(device)), SHOW(cudaFree(device));
}

static void bad_copies()
{
    static char host[8192], other[8192];
    char *device = device_array<char>(1000), *second = device_array<char>(1000), *pinned;
    size_t size;
    MUST(cudaMallocHost(&pinned, 1000));
    SHOW(cudaMemcpy(device, host, 1001, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, device + 996, 8, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(pinned + 996, device, 8, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyKind(7)));
    for (int kind = 0; kind <= cudaMemcpyDefault; kind++) {
        char *sides[][2] = {{other, host},  {device, host},   {host, device},   {device, second},
                            {pinned, host}, {pinned, device}, {device, pinned}, {host, pinned}};
        printf("kind %d:", kind);
        for (char **side : sides)
            printf(" %d", cudaMemcpy(side[0], side[1], 4, cudaMemcpyKind(kind)));
        printf("\n");
    }
    SHOW(cudaMemcpy2D(device, 10, host, 20, 11, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 10, host, 20, 11, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 100, host, 20, 10, 11, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 110, host, 20, 10, 10, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(device, 0, 1001)), SHOW(cudaMemset(host, 0, 4)), SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset2D(device, 10, 0, 11, 2)), SHOW(cudaMemset2D(device, 10, 0, 11, 1));
    SHOW(cudaMemcpyToSymbol(table, host, 17)), SHOW(cudaMemcpyFromSymbol(host, table, 8, 12));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToSymbol(not_a_symbol, host, 4)), SHOW(cudaGetSymbolSize(&size, not_a_symbol));
    SHOW(cudaMemcpyPeer(device, 1, second, 0, 4));
}

static void bad_handles()
{
    cudaStream_t stream;
    cudaEvent_t fresh, recorded, untimed;
    float time;
    int number;
    size_t size;
    cudaDeviceProp properties;
    SHOW(cudaSetDevice(1)), SHOW(cudaSetDevice(-1)), SHOW(cudaGetDeviceProperties(&properties, 1));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 1));
    SHOW(cudaDeviceGetAttribute(&number, cudaDeviceAttr(9999), 0));
    SHOW(cudaGetDevice(nullptr)), SHOW(cudaSetDeviceFlags(0x1000)), SHOW(cudaSetDeviceFlags(3));
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 1)), SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceEnablePeerAccess(1, 0)), SHOW(cudaDeviceDisablePeerAccess(0));
    SHOW(cudaDeviceGetLimit(&size, cudaLimit(99))),
        SHOW(cudaDeviceGetLimit(&size, cudaLimitDevRuntimeSyncDepth));
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
    SHOW(cudaStreamCreateWithFlags(&stream, 2)), SHOW(cudaStreamDestroy(0));
    SHOW(cudaEventCreateWithFlags(&fresh, 64)), SHOW(cudaEventCreateWithFlags(&fresh, cudaEventInterprocess));
    SHOW(cudaEventRecord(nullptr)), SHOW(cudaEventDestroy(nullptr));
    MUST(cudaEventCreate(&fresh)), MUST(cudaEventCreate(&recorded));
    MUST(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    MUST(cudaEventRecord(recorded)), MUST(cudaEventRecord(untimed)), MUST(cudaDeviceSynchronize());
    SHOW(cudaEventQuery(fresh)), SHOW(cudaEventSynchronize(fresh)), SHOW(cudaStreamWaitEvent(0, fresh));
    SHOW(cudaStreamWaitEvent(0, recorded, 8));
    SHOW(cudaEventElapsedTime(&time, fresh, recorded)), SHOW(cudaEventElapsedTime(&time, recorded, untimed));
}

static void last_error()
{
    cudaMemset(&not_a_symbol, 0, 4);
    VALUE(cudaDeviceSynchronize()), VALUE(cudaPeekAtLastError());
    std::thread([] { VALUE(cudaPeekAtLastError()); }).join();
    cudaSetDevice(5);
    VALUE(cudaGetLastError()), VALUE(cudaGetLastError());
}

static void sticky_fault()
{
    int *device = device_array<int>(1), number;
    size_t size;
    cudaStream_t stream;
    cudaEvent_t event;
    cudaDeviceProp properties;
    cudaFuncAttributes kernel;
    cudaPointerAttributes pointer;
    MUST(cudaStreamCreate(&stream)), MUST(cudaEventCreate(&event));
    SHOW_LAUNCH(store<<<1, 1>>>(nullptr));
    VALUE(cudaDeviceSynchronize()), VALUE(cudaGetLastError()), VALUE(cudaGetLastError()),
        VALUE(cudaPeekAtLastError());
    std::thread([] { VALUE(cudaPeekAtLastError()), SHOW(cudaDeviceSynchronize()); }).join();
    SHOW_LAUNCH(nothing<<<1, 1>>>());
    SHOW(cudaMemcpy(&number, device, 4, cudaMemcpyDeviceToHost)), SHOW(cudaMemset(device, 0, 4));
    SHOW(cudaGetDevice(&number)), SHOW(cudaGetDeviceCount(&number)), SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&properties, 0)),
        SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
    SHOW(cudaFuncGetAttributes(&kernel, store)), SHOW(cudaPointerGetAttributes(&pointer, device));
    SHOW(cudaMemGetInfo(&size, &size)), SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize));
    SHOW(cudaEventRecord(event)), SHOW(cudaStreamQuery(stream)), SHOW(cudaEventDestroy(event));
    SHOW(cudaStreamDestroy(stream)), SHOW(cudaFree(device)), SHOW(cudaMalloc(&device, 4));
    SHOW(cudaDeviceReset());
}

static void misaligned_fault()
{
    store<<<1, 1>>>((int *)(device_array<char>(16) + 1));
    SHOW(cudaStreamSynchronize(0));
}

static void assert_fault()
{
    insist<<<1, 1>>>(2);
    SHOW(cudaDeviceSynchronize());
}

static void trap_fault()
{
    trap<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize());
}

static void use_after_fork()
{
    int *device = device_array<int>(1);
    if (fork() == 0) {
        SHOW(cudaMalloc(&device, 4));
        exit(0);
    }
    wait(nullptr);
    SHOW_LAUNCH(store<<<1, 1>>>(device));
    VALUE(fetch(device));
}

SCENARIOS(SCENARIO(bad_launches), SCENARIO(bad_allocations), SCENARIO(bad_copies), SCENARIO(bad_handles),
          SCENARIO(last_error), SCENARIO(sticky_fault), SCENARIO(misaligned_fault),
          SCENARIO(assert_fault), SCENARIO(trap_fault), SCENARIO(use_after_fork))
