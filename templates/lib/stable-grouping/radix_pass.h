// One pass of the GPU's radix sort: a stable counting sort by one digit.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/group.h"

namespace tensorflow {
namespace deterministic {

constexpr int kMostDigitBits = 8;
constexpr int kMostDigits = 1 << kMostDigitBits;
constexpr int kSortTile = kBlockSize * kSortItemsPerThread;
static_assert(kMostDigits == kBlockSize, "a block has a thread for each digit");
static_assert(kSortTile <= 1 << 16, "a place in a tile has 16 bits");

struct RadixPass {
  const Keyed* from;
  Keyed* to;
  int64_t count;
  int64_t tiles;
  int64_t* counts;  // [digit, tile]
  int64_t* totals;  // [digit]
  int shift;
  int bits;

  HOST_AND_DEVICE int digits() const { return 1 << bits; }
  HOST_AND_DEVICE int DigitOf(int64_t key) const {
    return static_cast<int>(key >> shift) & (digits() - 1);
  }
  HOST_AND_DEVICE int SizeOf(int64_t tile) const {
    return Min<int64_t>(kSortTile, count - tile * kSortTile);
  }
};

// A block for each tile: counts its digits.
struct CountDigits {
  RadixPass pass;
};

// A warp for each digit: turns its counts into the sum of those before.
struct ScanDigits {
  RadixPass pass;
};

// A block for each tile: moves its items to their places.
struct MoveByDigit {
  RadixPass pass;
};

inline void SortByDigit(Gpu& gpu, const RadixPass& pass) {
  if (pass.tiles > 1) {
    gpu.Launch(pass.tiles, CountDigits{pass});
    gpu.Launch(CeilDiv(pass.digits(), kWarps), ScanDigits{pass});
  }
  gpu.Launch(pass.tiles, MoveByDigit{pass});
}

#ifdef __CUDACC__

constexpr uint32_t kWholeWarp = 0xffffffff;

// The sum of `value` over this lane and those before it.
template <typename T>
__device__ inline T SumThroughLane(T value) {
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const T earlier = __shfl_up_sync(kWholeWarp, value, distance);
    if (threadIdx.x % kWarpSize >= distance) value += earlier;
  }
  return value;
}

// The sum of `value` over the threads before this one. A kernel may call it
// once for each type.
template <typename T>
__device__ inline T SumBeforeThread(T value) {
  __shared__ T warp_sums[kWarps];
  const int warp = threadIdx.x / kWarpSize;
  T sum = SumThroughLane(value);
  if (threadIdx.x % kWarpSize == kWarpSize - 1) warp_sums[warp] = sum;
  __syncthreads();
#pragma unroll
  for (int earlier = 0; earlier < kWarps - 1; ++earlier) {
    if (earlier < warp) sum += warp_sums[earlier];
  }
  return sum - value;
}

__device__ inline void RunKernel(const CountDigits& kernel) {
  const RadixPass& pass = kernel.pass;
  const Keyed* tile = pass.from + int64_t{blockIdx.x} * kSortTile;
  const int size = pass.SizeOf(blockIdx.x);
  __shared__ int counts[kMostDigits];
  counts[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kSortItemsPerThread; ++k) {
    const int i = k * kBlockSize + threadIdx.x;
    if (i < size) atomicAdd(&counts[pass.DigitOf(tile[i].key)], 1);
  }
  __syncthreads();
  if (threadIdx.x < pass.digits()) {
    pass.counts[threadIdx.x * pass.tiles + blockIdx.x] = counts[threadIdx.x];
  }
}

__device__ inline void RunKernel(const ScanDigits& kernel) {
  const RadixPass& pass = kernel.pass;
  const int digit = GlobalThreadIndex() / kWarpSize;
  if (digit >= pass.digits()) return;
  int64_t* counts = pass.counts + digit * pass.tiles;
  int64_t total = 0;
  for (int64_t first = 0; first < pass.tiles; first += kWarpSize) {
    const int64_t tile = first + threadIdx.x % kWarpSize;
    const int own = tile < pass.tiles ? counts[tile] : 0;
    const int sum = SumThroughLane(own);
    if (tile < pass.tiles) counts[tile] = total + (sum - own);
    total += __shfl_sync(kWholeWarp, sum, kWarpSize - 1);
  }
  if (threadIdx.x % kWarpSize == 0) pass.totals[digit] = total;
}

// A warp has a run of items, in rounds of one for each lane. This gives each
// its rank among the run's items of the same digit, and adds them to `seen`.
__device__ inline void RankInWarp(const int (&digits)[kSortItemsPerThread],
                                  int bits, int* seen,
                                  int (&ranks)[kSortItemsPerThread]) {
  uint32_t others[kSortItemsPerThread] = {};  // The lanes of another digit.
#pragma unroll 1
  for (int bit = 1; bit < 1 << bits; bit *= 2) {
#pragma unroll
    for (int k = 0; k < kSortItemsPerThread; ++k) {
      const bool is_set = digits[k] & bit;
      others[k] |= __ballot_sync(kWholeWarp, is_set) ^ (is_set ? ~0u : 0u);
    }
  }
  const uint32_t lanes_before = (1u << threadIdx.x % kWarpSize) - 1;
#pragma unroll
  for (int k = 0; k < kSortItemsPerThread; ++k) {
    const int in_round = __popc(~others[k] & lanes_before);
    ranks[k] = seen[digits[k]] + in_round;
    __syncwarp();
    if (in_round == 0) seen[digits[k]] = ranks[k] + __popc(~others[k]);
    __syncwarp();
  }
}

// The tile is first put in order in shared memory, so that each digit's items
// are written side by side.
__device__ inline void RunKernel(const MoveByDigit& kernel) {
  const RadixPass& pass = kernel.pass;
  const Keyed* tile = pass.from + int64_t{blockIdx.x} * kSortTile;
  const int size = pass.SizeOf(blockIdx.x);
  const int warp = threadIdx.x / kWarpSize, own_digit = threadIdx.x;
  const int first =
      warp * kWarpSize * kSortItemsPerThread + threadIdx.x % kWarpSize;
  __shared__ int places[kWarps][kMostDigits];  // At first, counts.
  __shared__ int64_t offsets[kMostDigits];     // From a place to a position.
  __shared__ uint16_t order[kSortTile];

  for (auto& of_warp : places) of_warp[own_digit] = 0;
  // What pads the last tile has the last digit, and so stays at its end.
  int digits[kSortItemsPerThread], ranks[kSortItemsPerThread];
#pragma unroll
  for (int k = 0; k < kSortItemsPerThread; ++k) {
    const int i = first + k * kWarpSize;
    digits[k] = pass.DigitOf(i < size ? tile[i].key : -1);
  }
  __syncthreads();
  RankInWarp(digits, pass.bits, places[warp], ranks);
  __syncthreads();

  int counts[kWarps], in_tile = 0;
  for (int w = 0; w < kWarps; ++w) in_tile += counts[w] = places[w][own_digit];
  int place = SumBeforeThread(in_tile);
  const bool is_counted = pass.tiles > 1 && own_digit < pass.digits();
  const int64_t smaller =
      SumBeforeThread<int64_t>(is_counted ? pass.totals[own_digit] : 0);
  offsets[own_digit] =
      is_counted
          ? smaller + pass.counts[own_digit * pass.tiles + blockIdx.x] - place
          : 0;
  for (int w = 0; w < kWarps; ++w) {
    places[w][own_digit] = place;
    place += counts[w];
  }
  __syncthreads();

#pragma unroll
  for (int k = 0; k < kSortItemsPerThread; ++k) {
    order[places[warp][digits[k]] + ranks[k]] = first + k * kWarpSize;
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kSortItemsPerThread; ++k) {
    const int i = k * kBlockSize + threadIdx.x;
    if (i >= size) break;
    const Keyed item = tile[order[i]];
    pass.to[offsets[pass.DigitOf(item.key)] + i] = item;
  }
}

#endif  // __CUDACC__

}  // namespace deterministic
}  // namespace tensorflow
