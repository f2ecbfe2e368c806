// Programs for the options that leave work out. Each is correct in full, unless its name or comment says not.
#include <cassert>
#include <cstdio>
#include <cstring>

const int BLOCKS = 64, THREADS = 64, N = BLOCKS * THREADS;

__device__ int index_in_grid()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void number(int *out)
{
    out[index_in_grid()] = index_in_grid() + 1;
}

__global__ void copy(const int *in, int *out)
{
    out[index_in_grid()] = in[index_in_grid()];
}

__global__ void square(const int *in, int *out)
{
    out[index_in_grid()] = in[index_in_grid()] * in[index_in_grid()];
}

__global__ void gather(const int *numbers, const int *in, int *out)
{
    out[index_in_grid()] = in[numbers[index_in_grid()] - 1];
}

__global__ void scatter(const int *numbers, int *out)
{
    out[numbers[index_in_grid()] % N] = index_in_grid();
}

__global__ void insist(const int *numbers)
{
    assert(numbers[index_in_grid()] > 0);
}

__global__ void await_last(const volatile int *numbers)
{
    while (!numbers[N / 3]) {
    }
}

__global__ void take_stack(const int *numbers, int *out)
{
    volatile int *scratch = (int *)alloca((numbers[1] - 1) * 16 & 0xffff);
    *scratch = 1;
    *out = *scratch;
}

struct __attribute__((packed)) Packed {
    int tag;
    int *out;
};

__global__ void number_by_value(Packed packed)
{
    packed.out[index_in_grid()] = 1;
}

__global__ void number_by_reference(const Packed *packed, size_t bytes)
{
    ((int *)((char *)packed->out + bytes))[index_in_grid()] = 1;
}

__global__ void insist_on_any(const int *number)
{
    assert(*number != -1);
}

__global__ void relay(int *done)
{
    while (atomicAdd(done, 0) != blockIdx.x) {
    }
    atomicAdd(done, 1);
}

__global__ void count_blocks(unsigned *done)
{
    if (atomicInc(done, gridDim.x) == gridDim.x - 1)
        printf("last ");
}

__global__ void append(unsigned *length, int *out)
{
    out[atomicAdd(length, 1)] = blockIdx.x;
}

__global__ void flip_with_no_barrier(const int *in, int *out)
{
    __shared__ int tile[THREADS];
    tile[threadIdx.x] = in[index_in_grid()];
    int value = tile[THREADS - 1 - threadIdx.x];
    if (value > 7)
        out[index_in_grid()] = value;
}

__global__ void spill_into_next_block(int *out)
{
    out[index_in_grid()] = blockIdx.x;
    if (threadIdx.x == 0 && blockIdx.x + 1 < gridDim.x)
        out[index_in_grid() + THREADS] = -1;
}

__global__ void share_last_result(int *out)
{
    out[min(blockIdx.x, gridDim.x - 2)] = blockIdx.x;
}

__global__ void name_block()
{
    printf("%d,%d ", blockIdx.x, blockIdx.y);
}

__global__ void __cluster_dims__(2) name_clustered_block()
{
    printf("%d ", blockIdx.x);
}

__global__ void meet()
{
    static __device__ unsigned arrived;
    atomicAdd(&arrived, 1);
    while (atomicAdd(&arrived, 0) < gridDim.x * blockDim.x) {}
}

__global__ void toil(unsigned *out, unsigned rounds)
{
    __shared__ unsigned seeds[THREADS];
    seeds[threadIdx.x] = threadIdx.x;
    unsigned value = seeds[threadIdx.x ^ 1]; // A race, which no barrier follows.
    for (unsigned i = 0; i < rounds; i++)
        value = value * value + i;
    out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

static int *allocate(int count = N)
{
    int *memory;
    cudaMalloc(&memory, count * sizeof(int));
    return memory;
}

int main(int, char **argv)
{
    auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
    static int host[N];
    int *first = allocate(), *numbers = allocate(), *copied = allocate(), *out = allocate();
    number<<<BLOCKS, THREADS>>>(first);
    number<<<BLOCKS, THREADS>>>(numbers);

    if (is("gather"))
        gather<<<BLOCKS, THREADS>>>(numbers, first, out);
    if (is("scatter"))
        scatter<<<BLOCKS, THREADS>>>(numbers, out);
    if (is("assert"))
        insist<<<BLOCKS, THREADS>>>(numbers);
    if (is("wait"))
        await_last<<<1, 1>>>(numbers);
    if (is("stack"))
        take_stack<<<1, 1>>>(numbers, out);
    if (is("by kernel"))
        copy<<<BLOCKS, THREADS>>>(numbers, copied);
    if (is("by copy"))
        cudaMemcpy(copied, numbers, sizeof host, cudaMemcpyDeviceToDevice);
    if (is("by host") || is("count"))
        cudaMemcpy(host, numbers, sizeof host, cudaMemcpyDeviceToHost);
    if (is("by host"))
        cudaMemcpy(copied, host, sizeof host, cudaMemcpyHostToDevice);
    if (strncmp(argv[1], "by ", 3) == 0)
        gather<<<BLOCKS, THREADS>>>(copied, first, out);
    if (is("count"))
        copy<<<host[0], THREADS>>>(first, out);
    if (is("relay")) {
        cudaMemset(out, 0, sizeof host);
        relay<<<BLOCKS, 1>>>(out);
    }
    if (is("last block")) {
        cudaMemset(out, 0, sizeof host);
        count_blocks<<<BLOCKS, 1>>>((unsigned *)out);
        cudaMemset(out, 0, sizeof host);
        append<<<BLOCKS, 1>>>((unsigned *)out, copied);
    }

    if (is("fault and then race"))
        gather<<<BLOCKS, THREADS>>>(numbers, first, copied);
    if (is("race in shared") || is("fault and then race"))
        flip_with_no_barrier<<<BLOCKS, THREADS>>>(numbers, out);
    if (is("race of neighbours"))
        spill_into_next_block<<<BLOCKS, THREADS>>>(out);
    if (is("race of the last two"))
        share_last_result<<<1000000, 1>>>(allocate(1000000));
    if (is("overrun"))
        number<<<BLOCKS + 1, THREADS>>>(out);
    if (is("unset indices"))
        scatter<<<1, 1>>>(copied, out);
    if (is("unset input") || is("warm-up"))
        square<<<BLOCKS, THREADS>>>(copied, out);
    if (is("warm-up"))
        square<<<BLOCKS, THREADS>>>(first, out);
    if (is("unset input") || is("warm-up"))
        cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    Packed packed = {0, out};
    if (is("packed argument"))
        number_by_value<<<BLOCKS, THREADS>>>(packed);
    if (is("packed in memory")) {
        cudaMemcpy(copied, &packed, sizeof packed, cudaMemcpyHostToDevice);
        number_by_reference<<<BLOCKS, THREADS>>>((Packed *)copied, 0);
    }
    if (strncmp(argv[1], "packed ", 7) == 0)
        insist_on_any<<<1, 1>>>(out + N / 3);
    if (is("cleared indices")) {
        gather<<<BLOCKS, THREADS>>>(numbers, first, out);
        cudaMemset(numbers, 0, sizeof host);
        gather<<<1, THREADS>>>(numbers, first, out);
    }

    if (is("plane"))
        name_block<<<dim3(10, 10), 1>>>();
    if (is("clusters"))
        name_clustered_block<<<100, 1>>>();
    if (is("cooperative"))
        cudaLaunchCooperativeKernel((void *)meet, 16, 32, nullptr);
    if (is("endless"))
        toil<<<1, THREADS>>>((unsigned *)out, ~0u);
    cudaError_t error = cudaDeviceSynchronize();
    puts("end");
    return error != cudaSuccess;
}
