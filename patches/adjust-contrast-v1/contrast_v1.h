// What the first AdjustContrast does before and after the second.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/exact.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
struct ToFloats {
  const T* from;
  float* to;

  HOST_AND_DEVICE void operator()(int64_t, int64_t i) const {
    to[i] = Float(from[i]);
  }
};

// The limits are on the device.
struct Clip {
  const float* least;
  const float* most;
  float* values;

  HOST_AND_DEVICE void operator()(int64_t, int64_t i) const {
    values[i] = Max<Float>(Min<Float>(values[i], *most), *least);
  }
};

}  // namespace deterministic
}  // namespace tensorflow
