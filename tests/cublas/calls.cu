// Scenarios for calls_test.c. A bug's second argument, `fixed`, repairs it. To record on a GPU:
//     nvcc calls.cu -lcublas -lcublasLt -lcurand -o calls
//     ./calls statuses | grep -v 'On entry' > h100/statuses.out; ./calls results > h100/results.out
#include <curand.h>
#include <string>

#include "statuses.h"

#include "large.h"
#include "results.h"

enum { SIDE = 8, AREA = SIDE * SIDE };

__global__ void fill(float *to, const float *from)
{
    to[threadIdx.x] = from ? from[threadIdx.x] + 1 : 1; // the kernel's write
}

static float *unwritten()
{
    float *device;
    cudaMalloc(&device, AREA * sizeof(float));
    return device;
}

static float *filled()
{
    float *device = unwritten();
    fill<<<1, AREA>>>(device, NULL);
    return device;
}

static void multiply(const float *left, float *product, const float *beta = zero, int ldc = SIDE)
{
    cublasSgemm(h, N, N, SIDE, SIDE, SIDE, one, left, SIDE, b, SIDE, beta, product, ldc); // the product
}

static void accumulate()
{
    float *ones = filled(), *sum = unwritten(), first;
    cublasCreate(&h);
    cudaMemset(sum, 0, AREA * sizeof(float));
    for (int i = 0; i < 5; i++)
        cublasSgemm(h, N, N, SIDE, SIDE, SIDE, one, ones, SIDE, ones, SIDE, one, sum, SIDE);
    cudaMemcpy(&first, sum, sizeof first, cudaMemcpyDeviceToHost);
    printf("%g\n", first);
}

__global__ void list_matrices(float **list, float *first)
{
    list[threadIdx.x] = first ? first + threadIdx.x * AREA : NULL;
}

// A kernel makes the lists of a batch. Unless `fixed`, that of the products is wrong.
static void multiply_listed(bool is_fixed)
{
    float **factors, **products, *product = unwritten(), first;
    cudaMalloc(&factors, sizeof *factors);
    cudaMalloc(&products, sizeof *products);
    cublasCreate(&h);
    list_matrices<<<1, 1>>>(factors, filled());
    list_matrices<<<1, 1>>>(products, is_fixed ? product : NULL);
    for (int i = 0; i < 2; i++)
        cublasSgemmBatched(h, N, N, SIDE, SIDE, SIDE, one, factors, SIDE, factors, SIDE, zero, products, SIDE, 1);
    cudaMemcpy(&first, product, sizeof first, cudaMemcpyDeviceToHost);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

// The node of a call is a kernel's, so it can be disabled.
static void inspect_node()
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaGraphNode_t node;
    cudaKernelNodeParams parameters;
    size_t count = 1;
    cublasCreate(&h);
    a = b = filled(), c = unwritten();
    cudaStreamCreate(&stream);
    cublasSetStream(h, stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    multiply(a, c);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphGetNodes(graph, &node, &count);
    puts(cudaGetErrorName(cudaGraphNodeSetEnabled(executable, node, false)));
    fflush(stdout);
    cudaGraphKernelNodeGetParams(node, &parameters);
}

static void race(bool on_input, bool is_fixed)
{
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cublasSetStream(h, is_fixed ? first : second);
    if (on_input)
        fill<<<1, AREA, 0, first>>>(a, NULL);
    multiply(a, c);
    if (!on_input)
        fill<<<1, AREA, 0, first>>>(unwritten(), c);
}

static void play_bug(const std::string &name, bool is_fixed)
{
    cublasCreate(&h);
    a = filled(), b = filled(), c = unwritten();
    if (name == "input_race" || name == "output_race")
        race(name == "input_race", is_fixed);
    if (name == "overrun")
        multiply(a, c, zero, SIDE + !is_fixed);
    if (name == "short_column")
        multiply(a, c, zero, SIDE - !is_fixed);
    if (name == "host_matrix")
        multiply(is_fixed ? a : host, c);
    if (name == "device_scalar")
        multiply(a, filled(), is_fixed ? one : a);
    if (name == "unwritten_sum")
        multiply(a, c, is_fixed ? zero : one);
    if (name == "undefined_factor") {
        fill<<<1, AREA>>>(a, is_fixed ? b : c);
        multiply(a, c);
    }
    if (name == "freed") {
        cudaFree(is_fixed ? NULL : a);
        multiply(a, c);
    }
    if (name == "gap") { // The rows between two columns stay unwritten.
        cublasSgemm(h, N, N, SIDE - !is_fixed, SIDE, SIDE, one, a, SIDE, b, SIDE, zero, c, SIDE);
        multiply(c, a);
    }
    cudaDeviceSynchronize();
}

int main(int count, char **words)
{
    std::string name = words[1];
    curandGenerator_t generator;
    if (name == "statuses")
        show_statuses();
    else if (name == "results")
        show_results();
    else if (name == "large")
        show_large_products();
    else if (name == "repeats")
        accumulate();
    else if (name == "lists")
        multiply_listed(count > 2);
    else if (name == "node")
        inspect_node();
    else if (name == "cublasSger")
        cublasSger(h, 1, 1, one, a, 1, b, 1, c, 1);
    else if (name == "curandCreateGenerator")
        curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    else
        play_bug(name, count > 2);
}
