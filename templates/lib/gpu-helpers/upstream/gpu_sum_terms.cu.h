#pragma once

#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>
#include <limits>

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/gpu_prim.h"
#include "tensorflow/core/kernels/reduction_gpu_kernels.cu.h"
#include "unsupported/Eigen/CXX11/Tensor"  // from @eigen_archive

namespace tensorflow {

// Sums a [planes, rows, cols] tensor over its rows, into `sums`, which is
// [planes, cols]. The tensor is never stored: `term` is a device functor that
// gives its element at a flat index.
//
// This runs the kernels of the Sum op, so unlike Eigen's GPU reductions it is
// deterministic.
template <typename T, typename Term>
absl::Status GpuSumTerms(OpKernelContext* context, int64_t planes, int64_t rows,
                         int64_t cols, const Term& term, T* sums) {
  if (planes * cols == 0) return absl::OkStatus();
  if (rows == 0) {
    context->eigen_gpu_device().memset(sums, 0, planes * cols * sizeof(T));
    return absl::OkStatus();
  }
  if (planes * rows * cols > std::numeric_limits<int>::max()) {
    return absl::InvalidArgumentError("Cannot sum 2^31 terms on the GPU.");
  }

  using Indices = gpuprim::CountingInputIterator<int>;
  const gpuprim::TransformInputIterator<T, Term, Indices> terms(Indices(0),
                                                                term);
  using Axes = Eigen::array<int, 1>;
  if (planes == 1) {
    functor::ReduceImpl<T>(context, sums, terms, /*in_rank=*/2, rows, cols, 1,
                           /*out_rank=*/cols == 1 ? 0 : 1, Axes{0},
                           functor::Sum<T>());
  } else {
    functor::ReduceImpl<T>(context, sums, terms, /*in_rank=*/3, planes, rows,
                           cols, /*out_rank=*/2, Axes{1}, functor::Sum<T>());
  }
  return context->status();
}

}  // namespace tensorflow

#endif  // GOOGLE_CUDA
