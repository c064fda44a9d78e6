// What counting needs besides the ordered scatter.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/exact.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
struct SetToOne {
  T* value;

  HOST_AND_DEVICE void operator()(int64_t) const { *value = 1; }
};

template <typename T>
struct CapAtOne {
  T* counts;

  HOST_AND_DEVICE void operator()(int64_t, int64_t bin) const {
    counts[bin] = Exactly(counts[bin]) > 0.0f ? 1 : 0;
  }
};

}  // namespace deterministic
}  // namespace tensorflow
