// Calls that are held to the runtime API's reference, and not to a recording. Each prints only what is wrong.
#include <set>
#include <thread>

#include "scenario.h"

#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : (void)printf("%s is false\n", #__VA_ARGS__))

__global__ void idle()
{
}

static void bank_sizes()
{
    cudaSharedMemConfig size;
    MUST(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    MUST(cudaFuncSetSharedMemConfig(idle, cudaSharedMemBankSizeEightByte));
    MUST(cudaDeviceGetSharedMemConfig(&size)), EXPECT(size == cudaSharedMemBankSizeFourByte);
}

static void spare_shared()
{
    MUST(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    for (int wanted = 1; wanted <= 8; wanted++) {
        size_t bytes = 0;
        int blocks;
        MUST(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, idle, wanted, 256));
        MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 256, bytes)),
            EXPECT(blocks >= wanted);
        MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 256, bytes + 1)),
            EXPECT(blocks < wanted);
    }
}

static void bus_id()
{
    char text[13], wanted[32];
    cudaDeviceProp gpu;
    MUST(cudaGetDeviceProperties(&gpu, 0));
    snprintf(wanted, sizeof wanted, "%04X:%02X:%02X.0", gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID);
    MUST(cudaDeviceGetPCIBusId(text, sizeof text, 0)), EXPECT(!strcmp(text, wanted));
    text[5] = '!';
    MUST(cudaDeviceGetPCIBusId(text, 5, 0)), EXPECT(strlen(text) == 4 && text[5] == '!');
}

static void initialising()
{
    unsigned flags;
    MUST(cudaInitDevice(0, cudaDeviceScheduleYield, 0));
    MUST(cudaGetDeviceFlags(&flags)), EXPECT(!(flags & cudaDeviceScheduleYield));
    MUST(cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid));
    MUST(cudaGetDeviceFlags(&flags)), EXPECT(flags & cudaDeviceScheduleYield);
}

static unsigned long long id_of(cudaStream_t stream)
{
    unsigned long long id = 0;
    MUST(cudaStreamGetId(stream, &id));
    return id;
}

static void stream_ids()
{
    std::set<unsigned long long> ids = {id_of(cudaStreamLegacy), id_of(cudaStreamPerThread)};
    EXPECT(ids.count(id_of(0)) && ids.count(id_of(cudaStreamPerThread)));
    for (int i = 0; i < 2; i++) {
        cudaStream_t stream;
        MUST(cudaStreamCreate(&stream)), ids.insert(id_of(stream)), MUST(cudaStreamDestroy(stream));
        std::thread([&] { ids.insert(id_of(cudaStreamPerThread)); }).join();
    }
    EXPECT(ids.size() == 6);
}

// "API synchronization behavior": a stream sync is performed before a copy from pageable memory is initiated.
static void copy_after_host_function()
{
    int *cell = device_array<int>(1), number = 0;
    MUST(cudaLaunchHostFunc(
        cudaStreamPerThread, [](void *place) { *(int *)place = 7; }, &number));
    MUST(cudaMemcpy(cell, &number, sizeof number, cudaMemcpyHostToDevice));
    EXPECT(fetch(cell) == 7);
}

__global__ void count_up(int *cell)
{
    ++*cell;
}

// The same holds for what a graph has yet to copy there.
static void copy_after_graph()
{
    int *cells = device_array<int>(2), number = 0;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    MUST(cudaStreamCreate(&stream));
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    count_up<<<1, 1, 0, stream>>>(cells);
    MUST(cudaMemcpyAsync(&number, cells, sizeof number, cudaMemcpyDeviceToHost, stream));
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cudaGraphInstantiate(&executable, graph));
    MUST(cudaGraphLaunch(executable, stream));
    MUST(cudaMemcpy(cells + 1, &number, sizeof number, cudaMemcpyHostToDevice));
    EXPECT(fetch(cells + 1) == 1);
}

// "Stream synchronization behavior": an action in the legacy stream lies between those of blocking streams.
template <bool is_fixed> void prefetch_between()
{
    int *cell;
    cudaStream_t first, second;
    MUST(cudaMallocManaged(&cell, sizeof *cell)), *cell = 0;
    MUST(cudaStreamCreate(&first)), MUST(cudaStreamCreate(&second));
    count_up<<<1, 1, 0, first>>>(cell);
    MUST(cudaMemPrefetchAsync(cell, sizeof *cell, {cudaMemLocationTypeDevice}, 0, is_fixed ? 0 : first));
    count_up<<<1, 1, 0, second>>>(cell);
    MUST(cudaDeviceSynchronize());
}

static void misplaced_children()
{
    cudaGraph_t graph, child;
    cudaGraphNode_t node;
    MUST(cudaGraphCreate(&graph, 0)), MUST(cudaGraphCreate(&child, 0));
    MUST(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, child));
    MUST(cudaGraphChildGraphNodeGetGraph(node, &child));
    MUST(cudaStreamBeginCaptureToGraph(cudaStreamPerThread, child, nullptr, nullptr, 0, cudaStreamCaptureModeRelaxed));
    MUST(cudaGraphDestroyNode(node));
    EXPECT(cudaStreamEndCapture(cudaStreamPerThread, &child) != cudaSuccess);

    cudaGraphNodeParams itself = {cudaGraphNodeTypeGraph};
    itself.graph = {graph, cudaGraphChildGraphOwnershipMove};
    EXPECT(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &itself) != cudaSuccess);
}

static cudaError_t add_free_node(cudaGraph_t graph, void *memory, cudaGraphNode_t after = nullptr)
{
    cudaGraphNode_t node;
    return cudaGraphAddMemFreeNode(&node, graph, &after, after != nullptr, memory);
}

// The graph that allocates may free, or else any others, and each once.
static void freeing_graphs()
{
    cudaGraph_t owner, first, second;
    cudaGraphNode_t node;
    cudaMemAllocNodeParams made = {{cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}}, {}, 0, 64};
    for (cudaGraph_t *graph : {&owner, &first, &second})
        MUST(cudaGraphCreate(graph, 0));
    MUST(cudaGraphAddMemAllocNode(&node, owner, nullptr, 0, &made));
    MUST(add_free_node(first, made.dptr));
    MUST(add_free_node(second, made.dptr));
    EXPECT(add_free_node(second, made.dptr) == cudaErrorInvalidValue);
    EXPECT(add_free_node(owner, made.dptr, node) != cudaSuccess);
    MUST(cudaGraphAddMemAllocNode(&node, owner, nullptr, 0, &made));
    MUST(add_free_node(owner, made.dptr, node));
    EXPECT(add_free_node(first, made.dptr) != cudaSuccess);
}

static void mistakes()
{
    char text[13];
    size_t bytes;
    EXPECT(cudaDeviceSetSharedMemConfig(cudaSharedMemConfig(3)) == cudaErrorInvalidValue);
    EXPECT(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, idle, 0, 256) == cudaErrorInvalidValue);
    EXPECT(cudaDeviceGetPCIBusId(text, -1, 0) == cudaErrorInvalidValue);
    EXPECT(cudaInitDevice(99, 0, 0) == cudaErrorInvalidDevice);
    EXPECT(cudaStreamGetId(0, nullptr) == cudaErrorInvalidValue);
}

SCENARIOS(SCENARIO(bank_sizes), SCENARIO(spare_shared), SCENARIO(bus_id), SCENARIO(initialising),
          SCENARIO(stream_ids), SCENARIO(copy_after_host_function), SCENARIO(copy_after_graph), TWINS(prefetch_between),
          SCENARIO(misplaced_children), SCENARIO(freeing_graphs),
          SCENARIO(mistakes))
