// Stable grouping on the GPU: a radix sort, least significant digit first.
// It takes the same time however the keys are skewed.

#pragma once

#include <cstdint>
#include <utility>

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/group.h"

namespace tensorflow {
namespace deterministic {

constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;
static_assert(kDigits == kBlockSize, "a block has one thread for each digit");

// One pass, over tiles of kBlockSize items.
struct RadixPass {
  const Keyed* from;
  Keyed* to;
  int64_t count;
  int64_t tiles;
  int64_t* counts;  // [digit, tile]
  int64_t* totals;  // [digit]
  int shift;
};

// A block for each tile: counts its digits.
struct CountDigits {
  RadixPass pass;
};

// A block for each digit: turns its counts into the sum of those before.
struct ScanDigits {
  RadixPass pass;
};

// A block for each tile: moves its items to their places.
struct MoveByDigit {
  RadixPass pass;
};

struct FindGroupStart {
  const Keyed* sorted;
  int64_t count;
  int64_t* starts;

  HOST_AND_DEVICE void operator()(int64_t key) const {
    starts[key] =
        FirstWhere(count, [&](int64_t i) { return sorted[i].key >= key; });
  }
};

// Overwrites `items`.
inline const Keyed* SortByKey(Gpu& gpu, Keyed* items, int64_t count,
                              int64_t key_count) {
  const int64_t tiles = CeilDiv(count, kBlockSize);
  Keyed* spare = gpu.Allocate<Keyed>(count);
  int64_t* counts = gpu.Allocate<int64_t>(kDigits * tiles);
  int64_t* totals = gpu.Allocate<int64_t>(kDigits);
  int shift = 0;
  for (int64_t rest = key_count; count > 0 && rest > 0; rest >>= kDigitBits) {
    const RadixPass pass{items, spare, count, tiles, counts, totals, shift};
    gpu.Launch(tiles, CountDigits{pass});
    gpu.Launch(kDigits, ScanDigits{pass});
    gpu.Launch(tiles, MoveByDigit{pass});
    std::swap(items, spare);
    shift += kDigitBits;
  }
  return items;
}

// Overwrites `items`.
inline Groups GroupByKey(Gpu& gpu, Keyed* items, int64_t count,
                         int64_t key_count) {
  const Keyed* sorted = SortByKey(gpu, items, count, key_count);
  int64_t* starts = gpu.Allocate<int64_t>(key_count + 1);
  gpu.ForEach(key_count + 1, FindGroupStart{sorted, count, starts});
  return {sorted, starts};
}

#ifdef __CUDACC__

// This thread's digit, or -1 past the last item.
__device__ inline int OwnDigit(const RadixPass& pass) {
  const int64_t i = GlobalThreadIndex();
  return i < pass.count ? (pass.from[i].key >> pass.shift) & (kDigits - 1) : -1;
}

__device__ inline int CountEqual(const int* digits, int count, int digit) {
  int equal = 0;
  for (int i = 0; i < count; ++i) equal += digits[i] == digit;
  return equal;
}

// Leaves in sums[t] the total of `value` over threads 0 to t.
__device__ inline void InclusiveScan(int64_t value, int64_t* sums) {
  const int t = threadIdx.x;
  sums[t] = value;
  __syncthreads();
  for (int distance = 1; distance < kBlockSize; distance *= 2) {
    if (t >= distance) value += sums[t - distance];
    __syncthreads();
    sums[t] = value;
    __syncthreads();
  }
}

__device__ inline void RunKernel(const CountDigits& kernel) {
  const RadixPass& pass = kernel.pass;
  __shared__ int digits[kBlockSize];
  digits[threadIdx.x] = OwnDigit(pass);
  __syncthreads();
  pass.counts[threadIdx.x * pass.tiles + blockIdx.x] =
      CountEqual(digits, kBlockSize, threadIdx.x);
}

__device__ inline void RunKernel(const ScanDigits& kernel) {
  const RadixPass& pass = kernel.pass;
  __shared__ int64_t sums[kBlockSize];
  int64_t* counts = pass.counts + blockIdx.x * pass.tiles;
  const int64_t share = CeilDiv(pass.tiles, kBlockSize);
  const int64_t begin = threadIdx.x * share;
  const int64_t end = Min(begin + share, pass.tiles);

  int64_t own = 0;
  for (int64_t tile = begin; tile < end; ++tile) own += counts[tile];
  InclusiveScan(own, sums);
  int64_t before = sums[threadIdx.x] - own;
  for (int64_t tile = begin; tile < end; ++tile) {
    const int64_t count = counts[tile];
    counts[tile] = before;
    before += count;
  }
  if (threadIdx.x == 0) pass.totals[blockIdx.x] = sums[kBlockSize - 1];
}

__device__ inline void RunKernel(const MoveByDigit& kernel) {
  const RadixPass& pass = kernel.pass;
  __shared__ int digits[kBlockSize];
  __shared__ int64_t ends[kDigits];
  const int digit = digits[threadIdx.x] = OwnDigit(pass);
  InclusiveScan(pass.totals[threadIdx.x], ends);
  if (digit < 0) return;

  const int64_t smaller = digit > 0 ? ends[digit - 1] : 0;
  const int64_t in_earlier_tiles = pass.counts[digit * pass.tiles + blockIdx.x];
  const int in_this_tile = CountEqual(digits, threadIdx.x, digit);
  pass.to[smaller + in_earlier_tiles + in_this_tile] =
      pass.from[GlobalThreadIndex()];
}

#endif  // __CUDACC__

}  // namespace deterministic
}  // namespace tensorflow
