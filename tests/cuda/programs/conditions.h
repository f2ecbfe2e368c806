// Graphs whose kernels choose what runs next.
#pragma once

#include "graph_shape.h"

__global__ void append_digit(int *number, int digit)
{
    *number = *number * 10 + digit;
}

__global__ void count_down(int *count, cudaGraphConditionalHandle condition)
{
    cudaGraphSetConditional(condition, --*count);
}

// A chain of nodes.
struct Chain {
    cudaGraph_t graph;
    cudaGraphNode_t last = nullptr;

    explicit Chain(cudaGraph_t given = nullptr) : graph(given)
    {
        if (!given)
            MUST(cudaGraphCreate(&graph, 0));
    }

    cudaError_t add(cudaGraphNodeParams &node)
    {
        cudaGraphNode_t before = last;
        return cudaGraphAddNode(&last, graph, &before, nullptr, !!before, &node);
    }

    template <typename Second> void add_kernel(void (*kernel)(int *, Second), int *cell, Second second)
    {
        void *arguments[] = {&cell, &second};
        cudaGraphNodeParams node = {cudaGraphNodeTypeKernel};
        node.kernel.func = (void *)kernel;
        node.kernel.gridDim = node.kernel.blockDim = {1, 1, 1};
        node.kernel.kernelParams = arguments;
        MUST(add(node));
    }

    cudaGraphConditionalHandle new_condition(unsigned value = 0, unsigned flags = cudaGraphCondAssignDefault)
    {
        cudaGraphConditionalHandle condition = 0;
        MUST(cudaGraphConditionalHandleCreate(&condition, graph, value, flags));
        return condition;
    }

    cudaGraph_t *bodies = nullptr;
    cudaError_t add_choice(cudaGraphConditionalHandle condition, int type, unsigned size = 1)
    {
        cudaGraphNodeParams node = {cudaGraphNodeTypeConditional};
        node.conditional = {condition, (cudaGraphConditionalNodeType)type, size};
        cudaError_t error = add(node);
        bodies = node.conditional.phGraph_out;
        return error;
    }
};
