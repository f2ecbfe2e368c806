// What the scenarios about graphs share.
#pragma once

#include <algorithm>
#include <vector>

#include "scenario.h"

__global__ void add(int *cell, int amount)
{
    *cell = *cell * 2 + amount;
}

inline cudaStream_t new_stream()
{
    cudaStream_t stream;
    MUST(cudaDeviceSynchronize());
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

inline cudaEvent_t new_event()
{
    cudaEvent_t event;
    MUST(cudaEventCreate(&event));
    return event;
}

inline cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0)
{
    cudaGraphExec_t exec = nullptr;
    MUST(cudaGraphInstantiate(&exec, graph, flags));
    return exec;
}

inline void launch_and_wait(cudaGraphExec_t exec, cudaStream_t stream = 0)
{
    MUST(cudaGraphLaunch(exec, stream));
    MUST(cudaStreamSynchronize(stream));
}

inline std::vector<cudaGraphNode_t> nodes_of(cudaGraph_t graph)
{
    size_t count = 0;
    MUST(cudaGraphGetNodes(graph, nullptr, &count));
    std::vector<cudaGraphNode_t> nodes(count);
    MUST(cudaGraphGetNodes(graph, nodes.data(), &count));
    return nodes;
}

// Prints each node's type, and the numbers of the nodes that it depends on.
inline void print_shape(cudaGraph_t graph)
{
    std::vector<cudaGraphNode_t> nodes = nodes_of(graph);
    printf("  graph:");
    for (cudaGraphNode_t node : nodes) {
        cudaGraphNodeType type;
        cudaGraphNode_t before[8];
        size_t count = 8;
        MUST(cudaGraphNodeGetType(node, &type));
        MUST(cudaGraphNodeGetDependencies(node, before, nullptr, &count));
        printf(" %d(", type);
        for (size_t i = 0; i < count; i++)
            printf(i ? " %td" : "%td", std::find(nodes.begin(), nodes.end(), before[i]) - nodes.begin());
        printf(")");
    }
    printf("\n");
}
