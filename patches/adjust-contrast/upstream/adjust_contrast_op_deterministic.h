#pragma once

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor_types.h"

namespace tensorflow {
namespace functor {

// Like AdjustContrast and AdjustContrastv2 on the GPU, but deterministic. The
// scalars are in device memory. AdjustContrastv2 has no limits, and passes
// null.
template <typename T, typename U>
struct DeterministicAdjustContrast {
  absl::Status operator()(OpKernelContext* context,
                          typename TTypes<T, 4>::ConstTensor input,
                          const float* factor, const float* min_value,
                          const float* max_value,
                          typename TTypes<U, 4>::Tensor output);
};

}  // namespace functor
}  // namespace tensorflow
