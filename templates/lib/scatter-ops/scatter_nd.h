// What scattering into tensors and variables needs besides the ordered scatter.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

// Turns each index of `rank` coordinates into a row's number, or into -1.
struct FlattenIndices {
  static constexpr int kMostCoordinates = 7;

  Indices coordinates;
  int32_t rank;
  int64_t sizes[kMostCoordinates];
  int64_t* rows;

  HOST_AND_DEVICE void operator()(int64_t, int64_t item) const {
    uint64_t row = 0;
    bool is_inside = true;
    for (int axis = 0; axis < kMostCoordinates; ++axis) {
      if (axis >= rank) continue;
      const int64_t coordinate = coordinates[item * rank + axis];
      is_inside = is_inside && IsIndex(coordinate, sizes[axis]);
      row = row * sizes[axis] + coordinate;
    }
    rows[item] = is_inside ? static_cast<int64_t>(row) : -1;
  }
};

// Fills `to` with copies of `from`, which is `period` long, whatever its type.
struct RepeatBytes {
  const uint8_t* from;
  int64_t period;
  uint8_t* to;

  HOST_AND_DEVICE void operator()(int64_t copy, int64_t i) const {
    to[copy * period + i] = from[i];
  }
};

}  // namespace deterministic
}  // namespace tensorflow
