// Counts values into bins.
__device__ void count(unsigned *bin)
{
    atomicAdd(bin, 1);
}

__global__ void histogram(const unsigned char *values, unsigned *bins)
{
    count(&bins[values[blockIdx.x * blockDim.x + threadIdx.x]]);
}
