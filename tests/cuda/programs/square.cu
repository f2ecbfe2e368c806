// The smallest user of CUDA. It is linked in many ways, as a program and as a library.
#include <cstdio>

__global__ void square(int *value)
{
    *value *= *value;
}

// It is named like the runtime's functions, but must be left alone.
extern "C" __attribute__((noinline)) int cudaSquare(int value)
{
    int *on_device;
    cudaMalloc(&on_device, sizeof value);
    cudaMemcpy(on_device, &value, sizeof value, cudaMemcpyHostToDevice);
    square<<<1, 1>>>(on_device);
    cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    return value;
}
