// Reverses 64 numbers through shared memory.
__global__ void flip(const float *in, float *out)
{
    __shared__ float tile[64];
    unsigned t = threadIdx.x;

    tile[t] = in[t];
    __syncthreads();
    out[t] = tile[63 - t];
}
