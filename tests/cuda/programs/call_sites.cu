// Calls that go through helpers and libraries. call_sites_test.c finds lines by their comments.
#include "scenario.h"

__global__ void store(int *to)
{
    *to = 1;
}

__global__ void keep(void **cell)
{
    *cell = malloc(48);
}

__attribute__((noinline)) static void release(int *word)
{
    cudaFree(word); // helper
}

static void frees_twice_in_helper()
{
    int *word = device_array<int>(1);
    release(word); // first release
    release(word); // second release
}

int *word_that_thrust_freed();

static void uses_what_thrust_freed()
{
    store<<<1, 1>>>(word_that_thrust_freed());
}

static void races_with_copy()
{
    int *words = device_array<int>(2);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaDeviceSynchronize();
    cudaMemcpyAsync(words, words + 1, 4, cudaMemcpyDeviceToDevice, stream); // copies
    store<<<1, 1>>>(words);
    cudaFree(words);
}

static void launches_badly_twice()
{
    store<<<1, 2000>>>(nullptr); // first launch
    store<<<1, 2000>>>(nullptr); // second launch
}

// It is older than the runtime, so it is destroyed later.
static struct Owner {
    int *word;
    ~Owner()
    {
        cudaFree(word);
    }
} owner;

static void leaks()
{
    void **cell;
    owner.word = device_array<int>(1);
    for (int i = 0; i < 3; i++)
        cudaMalloc(&cell, 100); // leaks
    keep<<<1, 1>>>(cell);
    cudaDeviceSynchronize();
}

static void resets()
{
    device_array<int>(1);
    cudaDeviceReset();
}

SCENARIOS(SCENARIO(frees_twice_in_helper), SCENARIO(uses_what_thrust_freed), SCENARIO(races_with_copy),
          SCENARIO(launches_badly_twice), SCENARIO(leaks), SCENARIO(resets))
