#pragma once

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor_types.h"

namespace tensorflow {
namespace functor {

// Like CropAndResizeBackpropImage on the GPU, but deterministic: each pixel
// adds its gradients in the order of the CPU kernel.
template <typename T>
struct DeterministicCropAndResizeBackpropImage {
  absl::Status operator()(OpKernelContext* context,
                          typename TTypes<float, 4>::ConstTensor grads,
                          typename TTypes<float, 2>::ConstTensor boxes,
                          typename TTypes<int, 1>::ConstTensor box_index,
                          bool nearest,
                          typename TTypes<T, 4>::Tensor grads_image);
};

// Like CropAndResizeBackpropBoxes on the GPU, but deterministic.
template <typename T>
struct DeterministicCropAndResizeBackpropBoxes {
  absl::Status operator()(OpKernelContext* context,
                          typename TTypes<float, 4>::ConstTensor grads,
                          typename TTypes<T, 4>::ConstTensor image,
                          typename TTypes<float, 2>::ConstTensor boxes,
                          typename TTypes<int, 1>::ConstTensor box_index,
                          typename TTypes<float, 2>::Tensor grads_boxes);
};

}  // namespace functor
}  // namespace tensorflow
