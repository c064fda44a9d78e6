// What the two resize gradients share as TensorFlow ops.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_RESIZE_GRAD_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_RESIZE_GRAD_OP_H_

#include <cstdint>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/gather_cpu.h"
#include "tensorflow/core/kernels/deterministic/gather_gpu.h"
#include "tensorflow/core/kernels/deterministic/image/resize_grad.h"
#include "tensorflow/core/kernels/deterministic/overlay/op_images.h"

namespace tensorflow {
namespace deterministic {

class ResizeGradOp : public OpKernel {
 public:
  explicit ResizeGradOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context,
                   context->GetAttr("align_corners", &mode_.align_corners));
    OP_REQUIRES_OK(context, context->GetAttr("half_pixel_centers",
                                             &mode_.half_pixel_centers));
  }

 protected:
  // Gathers `grads`, which CheckImages has passed, into the output.
  template <typename Method, typename AnyDevice, typename In, typename Out>
  void Run(OpKernelContext* context, const Tensor& grads, int64_t height,
           int64_t width) const {
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, AllocateOutput(context,
                                           {grads.dim_size(0), height, width,
                                            grads.dim_size(3)},
                                           &output));
    if (output->NumElements() == 0) return;
    AnyDevice device(context);
    ResizeGrad<Method>(device, mode_, ImagesOf<const In>(grads),
                       ImagesOf<Out>(*output));
  }

  ResizeMode mode_;
};

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_RESIZE_GRAD_OP_H_
