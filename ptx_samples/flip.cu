// Reverses 64 numbers through shared memory. Racy: nothing makes a thread wait for the one it reads from.
__global__ void flip(const float *in, float *out)
{
    __shared__ float tile[64];
    unsigned t = threadIdx.x;

    tile[t] = in[t];
    out[t] = tile[63 - t];
}
