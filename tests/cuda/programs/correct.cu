// Correct uses of the runtime. It is built with and without per-thread default streams.
#include <cuda_profiler_api.h>
#include <thread>
#include <unistd.h>
#include <vector>

#include "scenario.h"

// The toolkit's grid barrier doubles the time to compile, and knows nothing of streams, so one build does without.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
__device__ unsigned arrivals;

// For blocks of one thread, and once in a launch.
__device__ void sync_grid()
{
    __threadfence();
    atomicAdd(&arrivals, 1);
    while (atomicAdd(&arrivals, 0) % gridDim.x)
        continue;
    __threadfence();
}
#else
#include <cooperative_groups.h>

__device__ void sync_grid()
{
    cooperative_groups::this_grid().sync();
}
#endif

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int total = 100;
__managed__ int counter = 7;

__global__ void add(int *values, int amount)
{
    values[threadIdx.x] += amount;
}

__global__ void weigh()
{
    atomicAdd(&total, weights[threadIdx.x]);
    atomicAdd(&counter, 1);
}

struct Mixed {
    char small;
    double large;
};

__global__ void combine(char first, Mixed second, short third, int *out)
{
    extern __shared__ int scratch[];
    scratch[20000] = first + second.small + second.large + third;
    *out = *(volatile int *)&scratch[20000];
}

__global__ void rotate(int *values)
{
    int next = values[(blockIdx.x + 1) % gridDim.x];
    sync_grid();
    values[blockIdx.x] = next;
}

__global__ void greet(int number)
{
    printf("device %d\n", number);
}

// Gives up after some seconds, so that it cannot hang a GPU.
__global__ void await(volatile int *flag, volatile int *answer)
{
    for (int tries = 0; tries < 5000000 && !*flag; tries++)
        __nanosleep(1000);
    *answer = *flag;
}

static void symbols()
{
    int replacement[2] = {30, 40}, sum, *address;
    size_t size;
    VALUE(counter);
    counter = 10;
    MUST(cudaMemcpyToSymbol(weights, replacement, sizeof replacement, 8));
    weigh<<<1, 4>>>();
    MUST(cudaMemcpyFromSymbol(&sum, total, sizeof sum)), VALUE(sum), VALUE(counter);
    MUST(cudaGetSymbolSize(&size, weights)), VALUE(size);
    MUST(cudaGetSymbolAddress((void **)&address, total));
    add<<<1, 1>>>(address, 1000);
    MUST(cudaMemcpyFromSymbolAsync(&sum, total, sizeof sum)), VALUE(sum);
    MUST(cudaMemcpyFromSymbol(&sum, counter, sizeof sum)), VALUE(sum);
    MUST(cudaDeviceReset());
    MUST(cudaMemcpyFromSymbol(&sum, total, sizeof sum)), VALUE(sum);
}

static void memory_kinds()
{
    int *pinned, *managed, *pooled, *mapped, *registered = (int *)aligned_alloc(4096, 4096);
    MUST(cudaHostAlloc(&pinned, 4, cudaHostAllocMapped)), MUST(cudaMallocManaged(&managed, 4));
    MUST(cudaHostRegister(registered, 4096, cudaHostRegisterMapped));
    MUST(cudaHostGetDevicePointer(&mapped, registered + 1, 0));
    *pinned = 1, *managed = 2, registered[1] = 3;
    MUST(cudaMemAdvise(managed, 4, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeDevice, 0}));
    MUST(cudaMemPrefetchAsync(managed, 4, {cudaMemLocationTypeDevice, 0}, 0));
    for (int *values : {pinned, managed, mapped})
        add<<<1, 1>>>(values, 10);
    MUST(cudaMallocAsync(&pooled, 4, 0)), MUST(cudaMemsetAsync(pooled, 1, 4));
    MUST(cudaMemcpyAsync(registered, pooled, 4, cudaMemcpyDefault)), MUST(cudaFreeAsync(pooled, 0));
    MUST(cudaStreamSynchronize(0));
    VALUE(*pinned), VALUE(*managed), VALUE(registered[0]), VALUE(registered[1]);
    MUST(cudaFreeHost(pinned)), MUST(cudaFree(managed)), MUST(cudaHostUnregister(registered));
}

static void pitched()
{
    char *rows, text[] = "................", letters[] = "abcdefghijklmnopqrstuvwx";
    size_t pitch;
    MUST(cudaMallocPitch(&rows, &pitch, 4, 4)), MUST(cudaMemset2D(rows, pitch, '-', 4, 4));
    MUST(cudaMemcpy2D(rows + pitch + 1, pitch, letters, 5, 2, 3, cudaMemcpyHostToDevice));
    MUST(cudaMemcpy2D(text, 4, rows, pitch, 4, 4, cudaMemcpyDeviceToHost)), puts(text);

    cudaPitchedPtr box;
    MUST(cudaMalloc3D(&box, {4, 2, 2})), MUST(cudaMemset3D(box, '+', {4, 2, 2}));
    VALUE(box.pitch), VALUE(box.xsize), VALUE(box.ysize);
    cudaMemcpy3DParms in = {nullptr,   {1, 1, 0}, {letters, 4, 4, 3}, nullptr,
                            {2, 1, 0}, box,       {2, 1, 2},          cudaMemcpyDefault};
    cudaMemcpy3DParms out = {
        nullptr, {}, box, nullptr, {}, {text, 4, 4, 2}, {4, 2, 2}, cudaMemcpyDeviceToHost};
    MUST(cudaMemcpy3DAsync(&in)), MUST(cudaMemcpy3D(&out)), puts(text);
}

static void launches()
{
    int *values = device_array<int>(4), amount = 5, start[] = {1, 2, 3, 4};
    MUST(cudaProfilerStart()), MUST(cudaFuncSetCacheConfig(add, cudaFuncCachePreferShared));
    MUST(cudaFuncSetAttribute(combine, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000));
    combine<<<1, 1, 90000>>>(1, {20, 300.0}, 4000, values);
    void *arguments[] = {&values, &amount};
    MUST(cudaLaunchKernel(add, 1, 1, arguments)), VALUE(fetch(values));

    MUST(cudaMemcpy(values, start, sizeof start, cudaMemcpyHostToDevice));
    MUST(cudaLaunchCooperativeKernel(rotate, 4, 1, arguments)), VALUE(fetch(values));
    cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributeCooperative}, {cudaLaunchAttributePriority}};
    attributes[0].val.cooperative = 1;
    cudaLaunchConfig_t configuration = {4, 1, 0, 0, attributes, 2};
    MUST(cudaLaunchKernelEx(&configuration, rotate, values)), VALUE(fetch(values));
    MUST(cudaProfilerStop());
}

static void streams()
{
    int *value = device_array<int>(1), *seen, priority;
    unsigned flags;
    float time;
    cudaStream_t first, second;
    cudaEvent_t start, done;
    cudaStreamCaptureStatus capture;
    MUST(cudaMallocHost(&seen, 4)), MUST(cudaDeviceSynchronize());
    MUST(cudaStreamCreate(&first)), MUST(cudaStreamCreateWithPriority(&second, cudaStreamNonBlocking, -100));
    MUST(cudaStreamGetFlags(second, &flags)), MUST(cudaStreamGetPriority(second, &priority));
    MUST(cudaStreamIsCapturing(second, &capture)), VALUE(flags), VALUE(priority), VALUE(capture);
    MUST(cudaEventCreate(&start)), MUST(cudaEventCreate(&done)), MUST(cudaEventRecord(start, first));

    // Each step is ordered after the last in another way.
    add<<<1, 1, 0, first>>>(value, 1);
    MUST(cudaEventRecord(done, first)), MUST(cudaStreamWaitEvent(second, done));
    add<<<1, 1, 0, second>>>(value, 2);
    while (cudaStreamQuery(second) == cudaErrorNotReady) {
    }
    add<<<1, 1, 0, first>>>(value, 4);
    add<<<1, 1, 0, cudaStreamLegacy>>>(value, 8);
    add<<<1, 1, 0, cudaStreamPerThread>>>(value, 16);
    MUST(cudaEventRecord(done, cudaStreamPerThread)), MUST(cudaEventSynchronize(done));
    MUST(cudaMemcpyAsync(seen, value, 4, cudaMemcpyDeviceToHost, second));
    MUST(cudaLaunchHostFunc(
        second, [](void *data) { printf("function sees %d\n", *(int *)data); }, seen));
    MUST(cudaStreamAddCallback(
        second, [](cudaStream_t, cudaError_t status, void *) { VALUE(status); }, nullptr, 0));
    MUST(cudaStreamSynchronize(second));
    MUST(cudaEventElapsedTime(&time, start, done)), VALUE(time > 0);
    MUST(cudaEventDestroy(start)), MUST(cudaStreamDestroy(first)), VALUE(cudaGetLastError());
}

static void printing()
{
    int *value = device_array<int>(1);
    greet<<<1, 1>>>(1), puts("launched");
    MUST(cudaDeviceSynchronize()), puts("synchronised");
    greet<<<1, 1>>>(2), puts("launched");
    fetch(value), puts("copied");
    greet<<<1, 1>>>(3), puts("launched");
    MUST(cudaFree(value)), puts("freed");
    greet<<<1, 1>>>(4), puts("launched");
    MUST(cudaDeviceReset()), puts("reset");
    greet<<<1, 1>>>(5), puts("leaving");
}

static void threads()
{
    int *values = device_array<int>(4);
    MUST(cudaDeviceSynchronize());
    std::vector<std::thread> workers;
    for (int i = 0; i < 4; i++) {
        workers.emplace_back([=] {
            for (int round = 0; round < 200; round++)
                add<<<1, 1>>>(values + i, i + 1);
            MUST(cudaStreamSynchronize(0));
        });
    }
    for (std::thread &worker : workers)
        worker.join();
    for (int i = 0; i < 4; i++)
        VALUE(fetch(values + i));
}

static void handshake()
{
    volatile int *words;
    cudaEvent_t done;
    MUST(cudaMallocHost((void **)&words, 8)), MUST(cudaEventCreate(&done));
    words[0] = words[1] = 0;
    await<<<1, 1>>>(words, words + 1);
    MUST(cudaEventRecord(done));
    VALUE(cudaStreamQuery(0)), VALUE(cudaEventQuery(done)), VALUE(cudaGetLastError());
    words[0] = 42;
    for (int tries = 0; tries < 20000 && !words[1]; tries++)
        usleep(1000);
    VALUE(words[1]);
    MUST(cudaDeviceSynchronize());
}

SCENARIOS(SCENARIO(symbols), SCENARIO(memory_kinds), SCENARIO(pitched), SCENARIO(launches),
          SCENARIO(streams), SCENARIO(printing), SCENARIO(threads), SCENARIO(handshake))
