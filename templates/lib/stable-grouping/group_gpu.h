// Stable grouping on the GPU: a radix sort, least significant digit first. It
// sorts only the bits that a key can have, and nothing that is in order.

#pragma once

#include <cstdint>
#include <utility>

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/group.h"
#include "tensorflow/core/kernels/deterministic/radix_pass.h"

namespace tensorflow {
namespace deterministic {

// Each KeyOf needs an entry point for this.
template <typename KeyOf>
struct ListItems {
  KeyOf key_of;
  Keyed* first_source;
  Keyed* last_target;  // Should no pass run, this is the result.
  int32_t* is_unsorted;

  HOST_AND_DEVICE void operator()(int64_t i) const {
    const Keyed own{key_of(i), i};
    if (i > 0 && key_of(i - 1) > own.key) *is_unsorted = 1;
    first_source[i] = own;
    if (last_target != first_source) last_target[i] = own;
  }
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

template <typename KeyOf>
const Keyed* SortByKey(Gpu& gpu, int64_t count, int64_t key_count,
                       const KeyOf& key_of) {
  const int key_bits = BitWidth(key_count);
  const int passes = CeilDiv(key_bits, kMostDigitBits);
  const int64_t tiles = CeilDiv(count, kSortTile);
  Keyed* from = gpu.Allocate<Keyed>(count);
  Keyed* to = gpu.Allocate<Keyed>(count);
  int64_t* counts = gpu.Allocate<int64_t>(kMostDigits * tiles);
  int64_t* totals = gpu.Allocate<int64_t>(kMostDigits);
  int32_t* is_unsorted = gpu.AllocateZeros<int32_t>(1);
  gpu.ForEach(count, ListItems<KeyOf>{key_of, from, passes % 2 ? to : from,
                                      is_unsorted});
  gpu.OnlyIf(is_unsorted, [&] {
    // Fewer digits make longer runs to write, so the passes share the bits.
    for (int left = passes, shift = 0; left > 0; --left) {
      const int bits = (key_bits - shift) / left;
      SortByDigit(gpu, {from, to, count, tiles, counts, totals, shift, bits});
      std::swap(from, to);
      shift += bits;
    }
  });
  return from;
}

template <typename KeyOf>
Groups GroupByKey(Gpu& gpu, int64_t count, int64_t key_count,
                  const KeyOf& key_of) {
  const Keyed* sorted = SortByKey(gpu, count, key_count, key_of);
  int64_t* starts = gpu.Allocate<int64_t>(key_count + 1);
  gpu.ForEach(key_count + 1, FindGroupStart{sorted, count, starts});
  return {sorted, starts};
}

}  // namespace deterministic
}  // namespace tensorflow
