// What a pixel scores in max pooling.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/nn/winner.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
struct PoolScore {
  const T* image;

  HOST_AND_DEVICE Exact<SumOf<T>> operator()(int64_t pixel, int64_t) const {
    return Widen(image[pixel]);
  }
};

}  // namespace deterministic
}  // namespace tensorflow
