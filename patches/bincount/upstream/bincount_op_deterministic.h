#pragma once

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"

namespace tensorflow {
namespace functor {

// Counts on the GPU with an unsorted segment sum, which is deterministic when
// that is required. `output` has a row of bins for each row of `values`, or is
// a vector. `weights` may be empty.
template <typename Tidx, typename T>
struct DeterministicBincount {
  absl::Status operator()(OpKernelContext* context, const Tensor& values,
                          const Tensor& weights, Tensor* output);
};

}  // namespace functor
}  // namespace tensorflow
