// Graphs that are built node by node.
#include "conditions.h"

__device__ int symbol[2];

__global__ void subtract(int *cell, int amount)
{
    *cell -= amount;
}

struct Call {
    int *cell, amount;
    void *arguments[2] = {&cell, &amount};
    cudaKernelNodeParams params = {(void *)add, 1, 1, 0, arguments};
};

static cudaGraph_t new_graph()
{
    cudaGraph_t graph;
    MUST(cudaGraphCreate(&graph, 0));
    return graph;
}

static cudaGraphNode_t add_kernel(cudaGraph_t graph, std::vector<cudaGraphNode_t> after, int *cell,
                                  int amount)
{
    cudaGraphNode_t node;
    Call call{cell, amount};
    MUST(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &call.params));
    return node;
}

static cudaMemAllocNodeParams allocation_of(size_t bytes)
{
    cudaMemAllocNodeParams params = {};
    params.poolProps.allocType = cudaMemAllocationTypePinned;
    params.poolProps.location.type = cudaMemLocationTypeDevice;
    params.bytesize = bytes;
    return params;
}

static void graph_nodes()
{
    int *cells = device_array<int>(8), host[8];
    cudaGraph_t graph = new_graph(), child = new_graph(), inner, clone;
    cudaGraphNode_t fill, nested, empty, to_symbol, from_symbol, record, copy, print, twin;
    cudaEvent_t event = new_event();
    cudaMemsetParams memset = {cells, 16, 0x102, 2, 4, 2};
    cudaHostNodeParams function = {[](void *p) {
                                       for (int i = 0; i < 8; i++)
                                           printf("%x%c", ((int *)p)[i], i < 7 ? ' ' : '\n');
                                   },
                                   host};
    add_kernel(child, {add_kernel(child, {}, cells + 1, 1)}, cells + 1, 2);
    MUST(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &memset));
    cudaGraphNode_t kernel = add_kernel(graph, {fill}, cells, 7);
    MUST(cudaGraphAddChildGraphNode(&nested, graph, &fill, 1, child));
    MUST(cudaGraphDestroy(child));
    MUST(cudaGraphAddEmptyNode(&empty, graph, &nested, 1));
    MUST(cudaGraphAddDependencies(graph, &kernel, &empty, nullptr, 1));
    MUST(
        cudaGraphAddMemcpyNodeToSymbol(&to_symbol, graph, &empty, 1, symbol, cells, 8, 0, cudaMemcpyDefault));
    MUST(cudaGraphAddMemcpyNodeFromSymbol(&from_symbol, graph, &to_symbol, 1, cells + 7, symbol, 4, 4,
                                          cudaMemcpyDefault));
    MUST(cudaGraphAddEventRecordNode(&record, graph, &from_symbol, 1, event));
    MUST(
        cudaGraphAddMemcpyNode1D(&copy, graph, &record, 1, host, cells, sizeof host, cudaMemcpyDeviceToHost));
    MUST(cudaGraphAddHostNode(&print, graph, &copy, 1, &function));
    print_shape(graph);
    launch_and_wait(instantiate(graph));
    SHOW(cudaEventQuery(event));

    size_t roots = 0, edges = 0, after = 8;
    cudaGraphNode_t listed[8];
    MUST(cudaGraphGetRootNodes(graph, nullptr, &roots));
    MUST(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    MUST(cudaGraphNodeGetDependentNodes(fill, listed, nullptr, &after));
    printf("%zu %zu %zu %d %d\n", roots, edges, after, listed[0] == kernel, !listed[7]);

    cudaKernelNodeParams launch;
    cudaMemcpy3DParms transfer;
    cudaKernelNodeAttrValue value = {};
    MUST(cudaGraphKernelNodeGetParams(kernel, &launch));
    printf("%d %u %d\n", launch.func == (void *)add, launch.gridDim.y, *(int *)launch.kernelParams[1]);
    MUST(cudaGraphMemcpyNodeGetParams(copy, &transfer));
    printf("%d %zu %zu %zu\n", transfer.kind, transfer.extent.width, transfer.extent.height,
           transfer.extent.depth);
    MUST(cudaGraphMemsetNodeGetParams(fill, &memset));
    printf("%zu %x %u %zu %zu\n", memset.pitch, memset.value, memset.elementSize, memset.width,
           memset.height);
    value.priority = -2;
    MUST(cudaGraphKernelNodeSetAttribute(kernel, cudaLaunchAttributePriority, &value));

    MUST(cudaGraphChildGraphNodeGetGraph(nested, &inner));
    add_kernel(inner, {}, cells + 2, 9);
    MUST(cudaGraphClone(&clone, graph));
    MUST(cudaGraphNodeFindInClone(&twin, kernel, clone));
    value = {};
    MUST(cudaGraphKernelNodeGetAttribute(twin, cudaLaunchAttributePriority, &value));
    VALUE(value.priority);
    MUST(cudaGraphDestroyNode(twin));
    print_shape(clone);
    cudaGraphExec_t exec = instantiate(clone);
    MUST(cudaGraphDestroy(clone));
    MUST(cudaGraphUpload(exec, 0));
    MUST(cudaGraphLaunch(exec, 0));
    MUST(cudaGraphExecDestroy(exec));
    MUST(cudaDeviceSynchronize());
}

static void graph_updates()
{
    int *cell = device_array<int>(2);
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t first = add_kernel(graph, {}, cell, 1), second = add_kernel(graph, {first}, cell, 2),
                    node;
    cudaGraphExec_t exec = instantiate(graph);
    auto play = [&] { launch_and_wait(exec), VALUE(fetch(cell)); };
    auto update = [&](cudaGraph_t from) {
        cudaGraphExecUpdateResultInfo info;
        SHOW(cudaGraphExecUpdate(exec, from, &info));
        printf("  %d %d\n", info.result, info.errorNode != nullptr);
        play();
    };
    Call call{cell, 100};
    MUST(cudaGraphKernelNodeSetParams(first, &call.params));
    play();
    call.params.func = (void *)subtract;
    MUST(cudaGraphExecKernelNodeSetParams(exec, second, &call.params));
    play();
    MUST(cudaGraphNodeSetEnabled(exec, first, 0));
    play();
    update(graph);
    MUST(cudaGraphNodeSetEnabled(exec, first, 1));

    cudaGraph_t other = new_graph();
    cudaGraphNode_t root = add_kernel(other, {}, cell, 5);
    update(other);
    node = add_kernel(other, {}, cell, 6);
    update(other);
    MUST(cudaGraphAddDependencies(other, &root, &node, nullptr, 1));
    update(other);
    SHOW(cudaGraphExecKernelNodeSetParams(exec, second, &call.params));
    MUST(cudaGraphDestroyNode(node));
    cudaMemsetParams memset = {cell, 4, 0, 4, 1, 1};
    MUST(cudaGraphAddMemsetNode(&node, other, &root, 1, &memset));
    update(other);
}

static void graph_memory()
{
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = new_graph(), captured;
    cudaGraphNode_t allocate, fill;
    cudaMemAllocNodeParams params = allocation_of(64);
    MUST(cudaGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &params));
    int *kept = (int *)params.dptr, *scratch, result;
    cudaMemsetParams memset = {kept, 4, 3, 4, 1, 1};
    MUST(cudaGraphAddMemsetNode(&fill, graph, &allocate, 1, &memset));
    add_kernel(graph, {fill}, kept, 1);
    cudaGraphExec_t exec = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    for (int round = 0; round < 3; round++) {
        launch_and_wait(exec, stream);
        VALUE(fetch(kept));
        if (round)
            MUST(round == 1 ? cudaFreeAsync(kept, stream) : cudaFree(kept));
    }

    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    MUST(cudaMallocAsync(&scratch, 4, stream));
    MUST(cudaMemsetAsync(scratch, 0, 4, stream));
    add<<<1, 1, 0, stream>>>(scratch, 9);
    MUST(cudaMemcpyAsync(&result, scratch, 4, cudaMemcpyDeviceToHost, stream));
    MUST(cudaFreeAsync(scratch, stream));
    MUST(cudaStreamEndCapture(stream, &captured));
    print_shape(captured);
    exec = instantiate(captured);
    MUST(cudaGraphLaunch(exec, stream));
    launch_and_wait(exec, stream);
    VALUE(result);
    uint64_t reserved;
    MUST(cudaDeviceGraphMemTrim(0));
    MUST(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &reserved));
    VALUE(reserved);
}

static void graph_user_objects()
{
    static volatile int destroyed;
    cudaUserObject_t object;
    cudaGraph_t graph = new_graph();
    MUST(cudaUserObjectCreate(
        &object, nullptr, [](void *) { destroyed = 1; }, 1, cudaUserObjectNoDestructorSync));
    MUST(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    cudaGraphExec_t exec = instantiate(graph);
    MUST(cudaGraphDestroy(graph));
    launch_and_wait(exec);
    VALUE(destroyed);
    MUST(cudaGraphExecDestroy(exec));
    MUST(cudaDeviceSynchronize());
    for (long tries = 0; !destroyed && tries < 2000000000; tries++) {
    }
    VALUE(destroyed);
}

static void bad_graphs()
{
    int *cell = device_array<int>(4);
    cudaGraph_t graph = new_graph(), other = new_graph(), made;
    cudaGraphNode_t a = add_kernel(graph, {}, cell, 1), b = add_kernel(graph, {a}, cell, 1), node;
    cudaGraphNode_t stranger = add_kernel(other, {}, cell, 1), twice[] = {a, a}, empty;
    cudaGraphExec_t exec = instantiate(graph), second;
    cudaMemsetParams memset = {cell, 0, 0, 3, 1, 1};
    cudaHostNodeParams host = {};
    Call call{cell, 1};
    SHOW(cudaGraphCreate(&made, 1));
    SHOW(cudaGraphDestroy(nullptr));
    SHOW(cudaGraphLaunch(nullptr, 0));
    SHOW(cudaGraphAddEmptyNode(&node, graph, &stranger, 1));
    SHOW(cudaGraphAddEmptyNode(&node, graph, twice, 2));
    SHOW(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &a, &b, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &a, &a, nullptr, 1));
    SHOW(cudaGraphRemoveDependencies(graph, &b, &a, nullptr, 1));
    SHOW(cudaGraphMemsetNodeGetParams(a, &memset));
    SHOW(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &memset));
    memset = {cell, 0, 0x100, 1, 1, 1};
    SHOW(cudaGraphAddMemsetNode(&node, other, nullptr, 0, &memset));
    memset = {cell, 0, 0, 1, 0, 1};
    SHOW(cudaGraphAddMemsetNode(&node, other, nullptr, 0, &memset));
    memset = {cell, 0, 0, 4, 1 << 28, 1};
    SHOW(cudaGraphAddMemsetNode(&node, other, nullptr, 0, &memset));
    SHOW(cudaGraphAddMemcpyNode1D(&node, other, nullptr, 0, cell, cell + 1, 0, cudaMemcpyDefault));
    SHOW(cudaGraphAddHostNode(&node, other, nullptr, 0, &host));
    SHOW(cudaGraphNodeFindInClone(&node, a, other));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, stranger, &call.params));
    MUST(cudaGraphAddEmptyNode(&empty, graph, nullptr, 0));
    SHOW(cudaGraphNodeSetEnabled(instantiate(graph), empty, 0));
    call.params.blockDim = 2000;
    SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &call.params));
    SHOW(cudaGraphInstantiate(&second, graph, 1 << 10));
    SHOW(cudaGraphAddDependencies(graph, &b, &a, nullptr, 1));
    SHOW(cudaGraphInstantiate(&second, graph));

    graph = new_graph();
    cudaMemAllocNodeParams params = allocation_of(64);
    MUST(cudaGraphAddMemAllocNode(&a, graph, nullptr, 0, &params));
    SHOW(cudaGraphAddMemFreeNode(&node, graph, &a, 1, cell));
    SHOW(cudaGraphClone(&made, graph));
    SHOW(cudaGraphDestroyNode(a));
    SHOW(cudaGraphAddChildGraphNode(&node, other, nullptr, 0, graph));
    exec = instantiate(graph);
    SHOW(cudaGraphInstantiate(&second, graph));
    SHOW(cudaFree(params.dptr));
    launch_and_wait(exec);
    SHOW(cudaGraphLaunch(exec, 0));
    SHOW(cudaFree(params.dptr));
    graph = new_graph();
    MUST(cudaGraphAddMemAllocNode(&a, graph, nullptr, 0, &params));
    SHOW(cudaGraphAddMemFreeNode(&node, graph, &a, 1, params.dptr));
    SHOW(cudaGraphAddMemFreeNode(&node, graph, &a, 1, params.dptr));
}

static void print_runs(cudaGraphExec_t exec, int *count, int *number)
{
    for (int start = 1; start <= 4; start++) {
        MUST(cudaMemcpy(count, &start, sizeof start, cudaMemcpyHostToDevice));
        MUST(cudaMemset(number, 0, sizeof *number));
        MUST(cudaGraphLaunch(exec, 0));
        printf("%d%c", fetch(number), start < 4 ? ' ' : '\n');
    }
}

static Chain new_choice(int type, unsigned size, int *count, int *number, int first_digit)
{
    Chain chain;
    cudaGraphConditionalHandle condition = chain.new_condition();
    chain.add_kernel(count_down, count, condition);
    MUST(chain.add_choice(condition, type, size));
    for (unsigned i = 0; i < size; i++) {
        Chain body(chain.bodies[i]);
        body.add_kernel(append_digit, number, first_digit + (int)i);
        if (type == cudaGraphCondTypeWhile)
            body.add_kernel(count_down, count, condition);
    }
    chain.add_kernel(append_digit, number, 9);
    return chain;
}

static void graph_conditions()
{
    int *count = device_array<int>(1), *number = device_array<int>(1);
    const int kinds[][2] = {
        {cudaGraphCondTypeIf, 1}, {cudaGraphCondTypeIf, 2}, {cudaGraphCondTypeWhile, 1}, {cudaGraphCondTypeSwitch, 3}};
    for (auto [type, size] : kinds) {
        Chain chain = new_choice(type, size, count, number, 1);
        print_shape(chain.graph);
        cudaGraphExec_t exec = instantiate(chain.graph);
        MUST(cudaGraphDestroy(chain.graph));
        print_runs(exec, count, number);
        cudaGraphExecUpdateResultInfo result;
        SHOW(cudaGraphExecUpdate(exec, new_choice(type, size, count, number, 5).graph, &result));
        print_runs(exec, count, number);
    }

    // Each launch starts from the defaults, those of nested nodes too.
    Chain outer;
    cudaGraphConditionalHandle repeats = outer.new_condition(1), chooses = outer.new_condition(1);
    MUST(outer.add_choice(repeats, cudaGraphCondTypeWhile));
    Chain loop(outer.bodies[0]);
    MUST(loop.add_choice(chooses, cudaGraphCondTypeSwitch, 3));
    for (int i = 0; i < 3; i++)
        Chain(loop.bodies[i]).add_kernel(append_digit, number, i + 1);
    loop.add_kernel(count_down, count, repeats);
    print_runs(instantiate(outer.graph), count, number);
}

static void bad_conditions()
{
    Chain chain, other;
    cudaGraphConditionalHandle condition = chain.new_condition(), unused;
    cudaGraphExec_t exec;
    cudaGraphNode_t node;
    cudaGraph_t clone;
    SHOW(cudaGraphConditionalHandleCreate(&unused, chain.graph, 0, 2));
    SHOW(chain.add_choice(0, cudaGraphCondTypeIf));
    SHOW(chain.add_choice(condition, 3));
    SHOW(chain.add_choice(condition, cudaGraphCondTypeIf, 3));
    SHOW(chain.add_choice(condition, cudaGraphCondTypeWhile, 2));
    SHOW(chain.add_choice(condition, cudaGraphCondTypeSwitch, 0));
    SHOW(Chain().add_choice(Chain().new_condition(), cudaGraphCondTypeIf));
    SHOW(cudaGraphInstantiate(&exec, chain.graph));
    SHOW(chain.add_choice(condition, cudaGraphCondTypeIf));
    cudaGraph_t body = chain.bodies ? chain.bodies[0] : nullptr;
    SHOW(chain.add_choice(condition, cudaGraphCondTypeIf));
    SHOW(cudaGraphClone(&clone, chain.graph));
    SHOW(cudaGraphAddChildGraphNode(&node, other.graph, nullptr, 0, chain.graph));
    SHOW(cudaGraphDestroy(body));
    SHOW(cudaGraphInstantiate(&exec, chain.graph));
    SHOW(cudaGraphInstantiate(&exec, chain.graph));
    MUST(cudaGraphExecDestroy(exec));
    cudaHostNodeParams host = {[](void *) {}};
    SHOW(cudaGraphAddHostNode(&node, body, nullptr, 0, &host));
    SHOW(cudaGraphInstantiate(&exec, chain.graph));
}

SCENARIOS(SCENARIO(graph_nodes), SCENARIO(graph_updates), SCENARIO(graph_memory),
          SCENARIO(graph_user_objects), SCENARIO(bad_graphs), SCENARIO(graph_conditions),
 SCENARIO(bad_conditions))
