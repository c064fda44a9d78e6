// The ordered scatter, for tensors.

#pragma once

#include <cstdint>
#include <limits>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

inline Indices IndicesOf(const Tensor& tensor) {
  return {DataOf<const void>(tensor), tensor.NumElements(), 1,
          tensor.dtype() == DT_INT64};
}

// One column of a matrix.
inline Indices IndicesOf(const Tensor& matrix, int column) {
  const int size = DataTypeSize(matrix.dtype());
  return {DataOf<const char>(matrix) + column * size, matrix.dim_size(0),
          static_cast<int32_t>(matrix.dim_size(1)), matrix.dtype() == DT_INT64};
}

constexpr int64_t kNoLeast = std::numeric_limits<int64_t>::min();
constexpr int64_t kNoMost = std::numeric_limits<int64_t>::max();

// Where the first index outside [least, most] is, or -1. The GPU is not asked:
// its kernels skip such an index, so that the host need not wait for them.
int64_t FirstStray(OpKernelContext* context, Indices indices, int64_t least,
                   int64_t most);

// Refuses that index.
Status CheckIndices(OpKernelContext* context, const char* name, Indices indices,
                    int64_t least, int64_t most);

// Adds rows of `data` to rows of `output`, on the op's device. `data` has one
// row for each item, or one for them all. `start` is null for zeros.
Dropped ScatterRows(OpKernelContext* context, const Destinations& to,
                    const Tensor& data, const Tensor* start, Tensor* output);

}  // namespace deterministic
}  // namespace tensorflow
