#pragma once

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"

namespace tensorflow {
namespace functor {

// Like FusedBatchNormFreezeGrad on the GPU, but deterministic. The tensors are
// NHWC, and not empty.
template <typename T>
struct DeterministicFusedBatchNormFreezeGrad {
  absl::Status operator()(OpKernelContext* context, const Tensor& y_backprop,
                          const Tensor& x, const Tensor& scale,
                          const Tensor& mean, const Tensor& variance,
                          float epsilon, Tensor* x_backprop,
                          Tensor* scale_backprop, Tensor* offset_backprop);
};

}  // namespace functor
}  // namespace tensorflow
