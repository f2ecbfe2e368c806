// Programs whose fault a GPU would hide or hang on, each beside a twin that is correct.
#include <thread>
#include <unistd.h>

#include "scenario.h"

__global__ void assign(int *to, int value)
{
    *to = value;
}

__global__ void await(volatile int *flag)
{
    while (!*flag) {
    }
}

__global__ void raise_flag(int *flag)
{
    atomicExch(flag, 1);
}

__global__ void greet()
{
    printf("hello\n");
}

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static int *new_flag()
{
    int *flag;
    MUST(cudaMallocHost(&flag, sizeof *flag));
    *flag = 0;
    return flag;
}

// Two streams write one word. Only what `between` makes the host know can order them.
static void write_twice(void (*between)(int *spare, int *pinned))
{
    int *word = device_array<int>(1), *spare = device_array<int>(2), *pinned = new_flag();
    cudaStream_t second = new_stream();
    MUST(cudaDeviceSynchronize());
    assign<<<1, 1>>>(word, 1);
    between(spare, pinned);
    assign<<<1, 1, 0, second>>>(word, 2);
    MUST(cudaDeviceSynchronize());
}

static int pageable;

#define BETWEEN(name, ...)                                                             \
    Scenario                                                                           \
    {                                                                                  \
#name, [] { write_twice([](int *spare, int *pinned) { MUST(__VA_ARGS__); }); } \
    }

static void waits_for_nobody()
{
    await<<<1, 1>>>(new_flag());
    SHOW(cudaDeviceSynchronize());
}

static void waits_for_joiner()
{
    std::thread(waits_for_nobody).join();
}

static void waits_for_sleeper()
{
    volatile int *flag = new_flag();
    await<<<1, 1>>>(flag);
    std::thread sleeper([=] { usleep(400000), *flag = 1; });
    SHOW(cudaDeviceSynchronize());
    sleeper.join();
}

static void waits_for_launcher()
{
    int *flag = device_array<int>(1);
    cudaStream_t first = new_stream(), second = new_stream();
    MUST(cudaDeviceSynchronize());
    await<<<1, 1, 0, first>>>(flag);
    std::thread launcher([=] { usleep(400000), raise_flag<<<1, 1, 0, second>>>(flag); });
    SHOW(cudaStreamSynchronize(first));
    launcher.join();
}

static void frees_behind_stall()
{
    volatile int *flag = new_flag();
    int *pooled, *result = new_flag();
    await<<<1, 1>>>(flag);
    MUST(cudaMallocAsync(&pooled, 4, 0));
    assign<<<1, 1>>>(pooled, 9);
    MUST(cudaMemcpyAsync(result, pooled, 4, cudaMemcpyDeviceToHost)), MUST(cudaFreeAsync(pooled, 0));
    *flag = 1;
    MUST(cudaDeviceSynchronize()), VALUE(*result);
}

static void repeats_mistakes()
{
    int *word = device_array<int>(1), *other;
    for (int i = 0; i < 3; i++)
        assign<<<1, 1500>>>(word, i);
    cudaMallocManaged(&other, 4, 0);
    cudaMallocManaged(&other, 4, 0);
}

static void frees_twice()
{
    int *word;
    cudaMalloc(&word, 40); // allocated
    cudaFree(word);        // freed
    cudaFree(word);        // failed
}

static void copies_too_much()
{
    int host[11] = {};
    cudaMemcpy(device_array<int>(10), host, sizeof host, cudaMemcpyHostToDevice);
}

static void uses_dead_stream()
{
    cudaStream_t stream = new_stream();
    cudaDeviceReset();
    greet<<<1, 1, 0, stream>>>();
}

static void reads_device_memory()
{
    VALUE(*device_array<int>(10));
}

static void probes()
{
    void *pointer;
    int value;
    cudaHostGetDevicePointer(&pointer, &pageable, 0);
    cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0);
    cudaDeviceEnablePeerAccess(0, 0);
}

static void fails_while_exiting()
{
    static int *word;
    atexit([] { cudaFree(word); });
    MUST(cudaFree(word = device_array<int>(1)));
}

static void never_synchronises()
{
    greet<<<1, 1>>>();
}

static void uses_graphics()
{
    printf("before\n");
    cudaGraphicsUnregisterResource(nullptr);
    printf("after\n");
}

SCENARIOS(BETWEEN(after_memset, cudaMemset(spare, 0, 4)),
          BETWEEN(after_device_copy, cudaMemcpy(spare, spare + 1, 4, cudaMemcpyDeviceToDevice)),
          BETWEEN(after_async_upload, cudaMemcpyAsync(spare, &pageable, 4, cudaMemcpyHostToDevice)),
          BETWEEN(after_pinned_download, cudaMemcpyAsync(pinned, spare, 4, cudaMemcpyDeviceToHost)),
          BETWEEN(after_free_async, cudaFreeAsync(spare, 0)),
          BETWEEN(after_host_function, cudaLaunchHostFunc(
                                           0, [](void *) {}, nullptr)),
          BETWEEN(after_pinned_memset, cudaMemset(pinned, 0, 4)),
          BETWEEN(after_upload, cudaMemcpy(spare, &pageable, 4, cudaMemcpyHostToDevice)),
          BETWEEN(after_pageable_download, cudaMemcpyAsync(&pageable, spare, 4, cudaMemcpyDeviceToHost)),
          BETWEEN(after_free, cudaFree(spare)), BETWEEN(after_free_host, cudaFreeHost(pinned)),
          BETWEEN(after_query, cudaStreamQuery(0)), SCENARIO(waits_for_nobody),
          SCENARIO(waits_for_joiner), SCENARIO(waits_for_sleeper), SCENARIO(waits_for_launcher),
          SCENARIO(frees_behind_stall), SCENARIO(repeats_mistakes), SCENARIO(frees_twice),
          SCENARIO(copies_too_much), SCENARIO(uses_dead_stream), SCENARIO(reads_device_memory),
          SCENARIO(probes), SCENARIO(fails_while_exiting), SCENARIO(never_synchronises),
          SCENARIO(uses_graphics))
