// Work that graphs, pools and host functions leave unordered, each beside its repaired twin.
#include <condition_variable>
#include <mutex>

#include "conditions.h"

__global__ void produce(int *cell)
{
    *cell = 7; // produced
}

__global__ void consume(const int *cell, int *result)
{
    *result = *cell + 1; // consumed
}

template <bool is_fixed> void built_edge()
{
    int *cell = device_array<int>(1), *result = device_array<int>(1);
    void *arguments[] = {&cell, &result};
    cudaKernelNodeParams first = {(void *)produce, 1, 1, 0, arguments},
                         second = {(void *)consume, 1, 1, 0, arguments};
    cudaGraph_t graph;
    cudaGraphNode_t producer, consumer;
    MUST(cudaGraphCreate(&graph, 0));
    MUST(cudaGraphAddKernelNode(&producer, graph, nullptr, 0, &first));
    MUST(cudaGraphAddKernelNode(&consumer, graph, &producer, is_fixed, &second));
    cudaGraphExec_t exec = instantiate(graph);
    // Launches of one executable graph are ordered, whatever their streams.
    cudaStream_t streams[] = {new_stream(), new_stream()};
    for (int i = 0; i < 1 + is_fixed; i++)
        MUST(cudaGraphLaunch(exec, streams[i]));
    MUST(cudaDeviceSynchronize());
    VALUE(fetch(result));
}

template <bool is_fixed> void beside_body()
{
    int *number = device_array<int>(1);
    Chain chain;
    MUST(chain.add_choice(chain.new_condition(1), cudaGraphCondTypeIf));
    Chain(chain.bodies[0]).add_kernel(append_digit, number, 1);
    chain.last = is_fixed ? chain.last : nullptr;
    chain.add_kernel(append_digit, number, 2);
    launch_and_wait(instantiate(chain.graph));
}

static void order(cudaStream_t first, cudaStream_t second)
{
    cudaEvent_t event = new_event();
    MUST(cudaEventRecord(event, first));
    MUST(cudaStreamWaitEvent(second, event));
}

template <bool is_fixed> void captured_join()
{
    int *cell = device_array<int>(1), *result = device_array<int>(1);
    cudaStream_t trunk = new_stream(), branch = new_stream();
    cudaGraph_t graph;
    MUST(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
    order(trunk, branch);
    MUST(cudaMemsetAsync(cell, 1, 4, branch));
    if (is_fixed)
        order(branch, trunk);
    consume<<<1, 1, 0, trunk>>>(cell, result);
    order(branch, trunk);
    MUST(cudaStreamEndCapture(trunk, &graph));
    launch_and_wait(instantiate(graph), trunk);
}

template <bool is_fixed> void beside_graph()
{
    int *cell = device_array<int>(1), *result = device_array<int>(1);
    cudaStream_t stream = new_stream(), other = new_stream();
    cudaGraph_t graph;
    MUST(cudaStreamBeginCapture(other, cudaStreamCaptureModeGlobal));
    produce<<<1, 1, 0, other>>>(cell);
    MUST(cudaStreamEndCapture(other, &graph));
    MUST(cudaGraphLaunch(instantiate(graph), stream));
    consume<<<1, 1, 0, is_fixed ? stream : other>>>(cell, result);
    MUST(cudaDeviceSynchronize());
}

template <bool is_fixed> void before_allocation()
{
    cudaStream_t stream = new_stream(), other = new_stream();
    int *cell;
    MUST(cudaMallocAsync(&cell, 4, stream));
    if (is_fixed)
        order(stream, other);
    produce<<<1, 1, 0, other>>>(cell);
    MUST(cudaDeviceSynchronize());
}

template <bool is_fixed> void beside_free()
{
    cudaStream_t stream = new_stream(), other = new_stream();
    int *cell;
    MUST(cudaMallocAsync(&cell, 4, stream));
    order(stream, other);
    produce<<<1, 1, 0, stream>>>(cell);
    if (is_fixed)
        order(stream, other);
    MUST(cudaFreeAsync(cell, other));
    MUST(cudaDeviceSynchronize());
}

template <bool is_fixed> void after_free()
{
    int *cell;
    MUST(cudaMallocAsync(&cell, 4, 0));
    MUST(cudaFreeAsync(is_fixed ? nullptr : cell, 0));
    produce<<<1, 1>>>(cell);
    cudaDeviceSynchronize();
}

template <bool is_fixed> void graph_outlives_memory()
{
    int *cell = device_array<int>(1);
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaMemsetParams fill = {cell, 4, 0, 4, 1, 1};
    MUST(cudaGraphCreate(&graph, 0));
    MUST(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
    MUST(cudaFree(is_fixed ? nullptr : cell));
    MUST(cudaGraphLaunch(instantiate(graph), 0));
    cudaDeviceSynchronize();
}

template <bool is_fixed> void before_allocation_node()
{
    cudaMemAllocNodeParams memory = {
        {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}}, nullptr, 0, 4};
    void *arguments[] = {&memory.dptr};
    cudaKernelNodeParams kernel = {(void *)produce, 1, 1, 0, arguments};
    cudaGraph_t graph;
    cudaGraphNode_t nodes[2];
    MUST(cudaGraphCreate(&graph, 0));
    MUST(cudaGraphAddMemAllocNode(&nodes[0], graph, nullptr, 0, &memory));
    MUST(cudaGraphAddKernelNode(&nodes[1], graph, nullptr, 0, &kernel));
    MUST(cudaGraphAddDependencies(graph, &nodes[!is_fixed], &nodes[is_fixed], nullptr, 1));
    MUST(cudaGraphLaunch(instantiate(graph), 0));
    cudaDeviceSynchronize();
}

// Each launch of a graph gets memory that was never written.
template <bool is_fixed> void fresh_graph_memory()
{
    int *result = device_array<int>(1), *cell;
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    MUST(cudaMallocAsync(&cell, 4, stream));
    MUST(cudaMemsetAsync(cell, 0, is_fixed * 4, stream));
    consume<<<1, 1, 0, stream>>>(cell, result);
    produce<<<1, 1, 0, stream>>>(cell);
    MUST(cudaFreeAsync(cell, stream));
    MUST(cudaStreamEndCapture(stream, &graph));
    cudaGraphExec_t exec = instantiate(graph);
    launch_and_wait(exec, stream);
    launch_and_wait(exec, stream);
    fetch(result);
}

template <bool is_fixed> void held_lock()
{
    static std::mutex lock;
    lock.lock();
    MUST(cudaLaunchHostFunc(
        0, [](void *) { std::lock_guard hold(lock); }, nullptr));
    if (is_fixed)
        lock.unlock();
    cudaDeviceSynchronize();
}

template <bool is_fixed> void host_result()
{
    static volatile int answer;
    static std::mutex lock;
    static std::condition_variable answered;
    int *cell = device_array<int>(1);
    cudaStream_t stream = new_stream();
    produce<<<1, 1, 0, stream>>>(cell);
    MUST(cudaLaunchHostFunc(
        stream,
        [](void *) {
            std::lock_guard hold(lock);
            answer = 42;
            answered.notify_one();
        },
        nullptr));
    std::unique_lock hold(lock);
    answered.wait(hold, [] { return !is_fixed || answer; });
    VALUE(answer);
    hold.unlock();
    MUST(cudaDeviceSynchronize());
}

SCENARIOS(TWINS(built_edge), TWINS(beside_body), TWINS(captured_join), TWINS(beside_graph), TWINS(before_allocation),
          TWINS(beside_free), TWINS(after_free), TWINS(graph_outlives_memory),
          TWINS(before_allocation_node), TWINS(fresh_graph_memory), TWINS(held_lock), TWINS(host_result))
