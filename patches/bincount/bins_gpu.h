// Counting on the GPU, with integer atomics. Where the bins are few, a block
// first counts its tile of items in shared memory.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/math/bins.h"

namespace tensorflow {
namespace deterministic {

constexpr int kCountTile = kBlockSize * kCountItemsPerThread;

struct CountTile {
  RowOfItem bin_of;
  Count* counts;
};

inline Dropped CountItems(Gpu& gpu, const Destinations& to, Counts* counts) {
  *counts = {gpu.AllocateZeros<Count>(to.total()), 1, 0};
  gpu.Launch(CeilDiv(to.ids.count, kCountTile),
             CountTile{{to, Divisor(to.items_per_table())}, counts->data});
  return {};
}

#ifdef __CUDACC__

__device__ inline void RunKernel(const CountTile& kernel) {
  const int64_t bins = kernel.bin_of.to.total();
  const int shared_bins = bins <= kCountTile ? bins : 0;
  __shared__ uint32_t in_tile[kCountTile];
  for (int bin = threadIdx.x; bin < shared_bins; bin += kBlockSize) {
    in_tile[bin] = 0;
  }
  __syncthreads();
  const int64_t first = int64_t{blockIdx.x} * kCountTile;
  const int size = Min<int64_t>(kCountTile, kernel.bin_of.to.ids.count - first);
  for (int i = threadIdx.x; i < size; i += kBlockSize) {
    const int64_t bin = kernel.bin_of(first + i);
    if (bin < shared_bins) {
      atomicAdd(&in_tile[bin], 1);
    } else if (bin < bins) {
      atomicAdd(&kernel.counts[bin], 1);
    }
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < shared_bins; bin += kBlockSize) {
    if (in_tile[bin] > 0) atomicAdd(&kernel.counts[bin], in_tile[bin]);
  }
}

#endif  // __CUDACC__

}  // namespace deterministic
}  // namespace tensorflow
