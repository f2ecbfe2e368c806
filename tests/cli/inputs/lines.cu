// Faults whose source lines are hard to tell. The argument chooses one.
#include <cooperative_groups.h>
#include <cstring>

__global__ void deserted() {
  if (blockIdx.x == 1) return;
  cooperative_groups::this_grid().sync();  // in the toolkit
}

__device__ __forceinline__ void put(int *to) {
  *to = threadIdx.x;  // in put
}

__global__ void inlined(int *out) {
  put(out);  // calls put
}

__global__ void merged(int *out) {
  __shared__ int flag;
  flag = 0;  // clears the flag
  if (threadIdx.x == 70)  // before the merged store
    flag = 1;
  __syncthreads();
  out[threadIdx.x] = flag;
}

int main(int, char **argv) {
  int *out;
  cudaMalloc(&out, 128 * sizeof *out);
  if (!strcmp(argv[1], "deserted")) cudaLaunchCooperativeKernel((void *)deserted, 2, 1, nullptr);
  if (!strcmp(argv[1], "inlined")) inlined<<<1, 64>>>(out);
  if (!strcmp(argv[1], "merged")) merged<<<1, 128>>>(out);
  cudaFree(out);
}
