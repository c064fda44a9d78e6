#pragma once

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"

namespace tensorflow {
namespace functor {

// Like MaxPoolBackwardWithArgmax, but deterministic: a pixel that won several
// windows adds their gradients in order. `grad_out` is not empty.
template <typename T>
struct DeterministicMaxPoolBackwardWithArgmax {
  absl::Status operator()(OpKernelContext* context, const Tensor& grad_in,
                          const Tensor& argmax, bool include_batch_in_index,
                          Tensor* grad_out);
};

}  // namespace functor
}  // namespace tensorflow
