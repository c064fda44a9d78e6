// Checks NHWC tensors, and shows them to the kernels as Images.

#pragma once

#include <cstdint>
#include <limits>

#include "tensorflow/core/kernels/deterministic/gather.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"

namespace tensorflow {
namespace deterministic {

inline Status CheckImages(const char* name, const Tensor& tensor) {
  if (tensor.dims() != 4) return WrongShape(name, tensor, "be 4-D");
  if (tensor.NumElements() > 0 && Max(tensor.dim_size(1), tensor.dim_size(2)) >
                                      std::numeric_limits<int32_t>::max()) {
    return WrongShape(name, tensor, "have a height and width below 2^31");
  }
  return Status();
}

// An empty tensor has no rows or columns here, whatever its shape claims, so
// nothing is sized by the other dimensions of an empty tensor.
template <typename T>
Images<T> ImagesOf(const Tensor& tensor) {
  const auto extent = [&](int axis) -> int32_t {
    return tensor.NumElements() == 0 ? 0 : tensor.dim_size(axis);
  };
  return {DataOf<T>(tensor),
          {tensor.dim_size(0), extent(1), extent(2), tensor.dim_size(3)}};
}

}  // namespace deterministic
}  // namespace tensorflow
