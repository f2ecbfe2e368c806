// Correct uses of NVIDIA's headers that race by the letter of the PTX memory model. With an argument, it
// also misuses each of them.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <thrust/device_vector.h>
#include <thrust/remove.h>
#include <thrust/unique.h>

#include <cstdio>
#include <vector>

namespace cg = cooperative_groups;

__global__ void reduce_wide_tiles(int *out, bool misuse) {
  __shared__ cg::block_tile_memory<256> scratch;
  __shared__ int first[2];
  auto tile = cg::tiled_partition<128>(cg::this_thread_block(scratch));
  int value = 1;
  for (int i = 0; i < 3; i++) value = cg::reduce(tile, value, cg::plus<int>());
  if (threadIdx.x < 2) first[threadIdx.x] = value >> 19;
  __syncwarp();
  out[threadIdx.x] = value;
  if (misuse || threadIdx.x < 32) out[threadIdx.x] = first[threadIdx.x % 2];  // another warp has not met thread 0
}

__global__ void pass_through_short(unsigned short *flags, int *data, bool misuse) {
  cuda::atomic_ref<unsigned short, cuda::thread_scope_device> flag(flags[1]);
  if (blockIdx.x == 0) {
    data[0] = 7;
    flag.fetch_add(1, misuse ? cuda::memory_order_relaxed : cuda::memory_order_release);
  } else {
    while (flag.load(cuda::memory_order_acquire) == 0) {}
    data[1] = data[0];  // needs the release
  }
}

int main(int argc, char **) {
  thrust::device_vector<int> out(256);
  thrust::device_vector<unsigned short> flags(2);
  reduce_wide_tiles<<<1, 256>>>(out.data().get(), argc > 1);
  pass_through_short<<<2, 1>>>(flags.data().get(), out.data().get(), argc > 1);

  std::vector<int> values(30000);
  for (size_t i = 0; i < values.size(); i++) values[i] = i < 10000 ? i : i / 2 % 3;
  thrust::device_vector<int> a = values, b = values;
  long unique = thrust::unique(a.begin(), a.end()) - a.begin();
  long kept = thrust::remove(b.begin(), b.end(), 20000 % 3) - b.begin();
  printf("%d %d %ld %ld\n", int(out[1]), int(out[200]) >> 21, unique, kept);
}
