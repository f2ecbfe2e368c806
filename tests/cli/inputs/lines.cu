// Faults whose source lines are hard to tell.
#include <cooperative_groups.h>

__global__ void deserted(int *) {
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
