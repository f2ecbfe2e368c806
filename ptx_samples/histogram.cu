// Counts values into bins. Racy: two threads with the same value update one bin at once.
__device__ void count(unsigned *bin)
{
    *bin += 1;
}

__global__ void histogram(const unsigned char *values, unsigned *bins)
{
    count(&bins[values[blockIdx.x * blockDim.x + threadIdx.x]]);
}
