#pragma once

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor_types.h"

namespace tensorflow {
namespace functor {

// Like ResizeNearestNeighborGrad on the GPU, but deterministic: each element of
// `output` gathers its gradients, in the order of the CPU kernel.
template <typename T>
struct DeterministicResizeNearestNeighborGrad {
  absl::Status operator()(OpKernelContext* context,
                          typename TTypes<T, 4>::ConstTensor input,
                          float height_scale, float width_scale,
                          bool half_pixel_centers, bool align_corners,
                          typename TTypes<T, 4>::Tensor output);
};

}  // namespace functor
}  // namespace tensorflow
