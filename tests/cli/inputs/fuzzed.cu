// Programs for `warpsim fuzz`. The first argument names one.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <unistd.h>

__device__ int winner = -1, length, list[8], squares[8], lock, spins;
__device__ float sum;

__global__ void square()
{
    squares[blockIdx.x] = blockIdx.x * blockIdx.x;
}

__global__ void elect(int *out)
{
    if (atomicCAS(&winner, -1, blockIdx.x) == -1)
        out[5] = blockIdx.x + 100; // the store that differs
}

__global__ void append()
{
    list[atomicAdd(&length, 1)] = blockIdx.x;
}

__global__ void add()
{
    atomicAdd(&sum, 1.0f / (3 + 7 * blockIdx.x));
}

__global__ void greet()
{
    printf("block %d\n", blockIdx.x);
}

// One line for the whole grid, with a time that depends on the schedule.
__global__ void clock_in()
{
    long long start = clock64();
    while (atomicCAS(&lock, 0, 1) != 0)
        continue;
    atomicExch(&lock, 0);
    printf("%d took %lld ", blockIdx.x, clock64() - start);
}

__global__ void announce()
{
    if (atomicCAS(&winner, -1, blockIdx.x) == -1)
        printf("block %d won\n", blockIdx.x);
}

__global__ void claim(int who)
{
    atomicCAS(&winner, -1, who);
}

// How long it takes depends on the schedule.
__global__ void contend()
{
    while (atomicCAS(&lock, 0, 1) != 0)
        continue;
    atomicAdd(&spins, 1);
    atomicExch(&lock, 0);
}

__global__ void overwrite(int *out)
{
    *out = blockIdx.x;
}

__global__ void echo(volatile int *words)
{
    while (!words[0])
        continue;
    words[1] = words[0];
}

template <typename T> static T fetch(const T &symbol)
{
    T value;
    cudaMemcpyFromSymbol(&value, symbol, sizeof value);
    return value;
}

static int *zeros()
{
    int *buffer;
    cudaMalloc(&buffer, 8 * sizeof(int));
    cudaMemset(buffer, 0, 8 * sizeof(int));
    return buffer;
}

static int election()
{
    int *out = zeros(), elected;
    square<<<8, 1>>>();
    elect<<<8, 1>>>(out);
    cudaMemcpy(&elected, out + 5, sizeof elected, cudaMemcpyDeviceToHost);
    cudaFree(out);
    return elected;
}

static int output()
{
    printf("start\nelected %d\n", election());
    return 0;
}

static int status()
{
    return election() == 100 ? 0 : 3;
}

static int input()
{
    char word[16] = "";
    if (scanf("%15s", word) != 1)
        return 4;
    int elected = election();
    printf("%s %d\n", word, strcmp(word, "show") == 0 ? elected : 0);
    return 0;
}

static int sorted()
{
    int got[8];
    append<<<8, 1>>>();
    cudaMemcpyFromSymbol(got, list, sizeof got);
    std::sort(got, got + 8);
    printf("from %d to %d\n", got[0], got[7]);
    return 0;
}

static int rounding()
{
    add<<<64, 1>>>();
    printf("sum=%.8f\n", fetch(sum));
    return 0;
}

static int timings()
{
    cudaEvent_t start, end;
    float milliseconds;
    cudaEventCreate(&start), cudaEventCreate(&end);
    auto before = std::chrono::steady_clock::now();
    cudaEventRecord(start);
    contend<<<32, 1>>>();
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    cudaEventElapsedTime(&milliseconds, start, end);
    std::chrono::duration<double> wall = std::chrono::steady_clock::now() - before;
    printf("%d turns in %12.7f ms (%.1f a ms)\n", fetch(spins), milliseconds, 32 / milliseconds);
    fprintf(stderr, "wall=%.2fs, process %d\n", wall.count(), getpid());
    return 0;
}

static int timed_output()
{
    printf("at %ld: %d\n", (long)getpid(), election());
    return 0;
}

static int cycles()
{
    puts("cycles:");
    clock_in<<<3, 1>>>();
    return cudaDeviceSynchronize();
}

static int greetings()
{
    puts("before");
    greet<<<3, 1>>>();
    cudaDeviceSynchronize();
    puts("after");
    return 0;
}

static int announcement()
{
    announce<<<8, 1>>>();
    return cudaDeviceSynchronize();
}

static int streams()
{
    cudaStream_t first, second;
    cudaStreamCreate(&first), cudaStreamCreate(&second);
    claim<<<1, 1, 0, first>>>(1);
    claim<<<1, 1, 0, second>>>(2);
    cudaDeviceSynchronize();
    printf("stream %d\n", fetch(winner));
    return 0;
}

static int unawaited()
{
    overwrite<<<2, 1>>>(zeros());
    return 0;
}

// The host makes no call while it waits.
static int polling()
{
    volatile int *words;
    cudaMallocHost((void **)&words, 2 * sizeof(int));
    words[0] = words[1] = 0;
    echo<<<1, 1>>>(words);
    words[0] = 42;
    while (!words[1])
        usleep(1000);
    printf("echo %d\n", words[1]);
    return cudaDeviceSynchronize();
}

// Its data changes after a few runs, as if it were seeded with the time of day.
static int drifting()
{
    FILE *runs = fopen("runs", "a");
    fputc('.', runs);
    claim<<<1, 1>>>(ftell(runs) > 3);
    printf("%d\n", fetch(winner));
    return fclose(runs);
}

static int hanging()
{
    for (int elected = election(); elected != 100;)
        pause();
    return 0;
}

static int once()
{
    return fopen("lock", "wx") ? election() - 100 : 0;
}

static struct Counter {
    Counter()
    {
        if (FILE *file = getenv("COUNT_STARTS") ? fopen(getenv("COUNT_STARTS"), "a") : nullptr)
            fputc('.', file), fclose(file);
    }
} counter;

int main(int argc, char **argv)
{
#define CHOOSE(name)                             \
    if (argc > 1 && strcmp(argv[1], #name) == 0) \
    return name()
    CHOOSE(output);
    CHOOSE(status);
    CHOOSE(input);
    CHOOSE(sorted);
    CHOOSE(rounding);
    CHOOSE(timings);
    CHOOSE(timed_output);
    CHOOSE(cycles);
    CHOOSE(greetings);
    CHOOSE(announcement);
    CHOOSE(streams);
    CHOOSE(unawaited);
    CHOOSE(polling);
    CHOOSE(drifting);
    CHOOSE(hanging);
    CHOOSE(once);
    return 2;
}
