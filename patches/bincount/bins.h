// Counting with no weights. Integers add the same in any order, so it needs no
// ordered scatter. A count that is rounded once has that scatter's bits, since
// its whole chunks of ones add exactly.
//
// Each device has CountItems(device, to, counts).

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

// The type of CUDA's 64-bit atomics.
using Count = unsigned long long;

// A bin's count is the sum of its parts, which lie `spacing` apart.
struct Counts {
  Count* data;
  int parts;
  int64_t spacing;
};

template <typename T>
struct StoreCounts {
  Counts counts;
  bool is_binary;
  T* out;

  HOST_AND_DEVICE void operator()(int64_t, int64_t bin) const {
    Count count = 0;
    for (int part = 0; part < counts.parts; ++part) {
      count += counts.data[part * counts.spacing + bin];
    }
    out[bin] = static_cast<T>(is_binary ? Min<Count>(count, 1) : count);
  }
};

}  // namespace deterministic
}  // namespace tensorflow
