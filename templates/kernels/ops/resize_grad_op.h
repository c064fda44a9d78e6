// What the two resize gradients share as TensorFlow ops.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_RESIZE_GRAD_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_RESIZE_GRAD_OP_H_

#include <cstdint>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/gather_cpu.h"
#include "tensorflow/core/kernels/deterministic/gather_gpu.h"
#include "tensorflow/core/kernels/deterministic/image/resize_grad.h"
#include "tensorflow/core/kernels/deterministic/ops/op_images.h"

namespace tensorflow {
namespace deterministic {

// Gathers input 0, which CheckImages has passed, into the output.
template <typename Method, typename AnyDevice, typename In, typename Out>
void GatherResized(OpKernelContext* context, ResizeMode mode, int64_t height,
                   int64_t width) {
  const Tensor& grads = context->input(0);
  Tensor* output = nullptr;
  OP_REQUIRES_OK(context, AllocateOutput(context,
                                         {grads.dim_size(0), height, width,
                                          grads.dim_size(3)},
                                         &output));
  if (output->NumElements() == 0) return;
  AnyDevice device(context);
  ResizeGrad<Method>(device, mode, ImagesOf<const In>(grads),
                     ImagesOf<Out>(*output));
}

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_RESIZE_GRAD_OP_H_
