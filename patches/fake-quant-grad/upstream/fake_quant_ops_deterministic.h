#pragma once

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"

namespace tensorflow {
namespace functor {

// Like FakeQuantWithMinMaxVarsGradientFunctor and its per-channel form on the
// GPU, but deterministic. `min` and `max` are in host memory, and have one
// element, or one for each channel.
absl::Status DeterministicFakeQuantGradient(
    OpKernelContext* context, const Tensor& gradient, const Tensor& input,
    const Tensor& min, const Tensor& max, int quant_min, int quant_max,
    Tensor* grad_wrt_input, Tensor* grad_wrt_min, Tensor* grad_wrt_max);

}  // namespace functor
}  // namespace tensorflow
