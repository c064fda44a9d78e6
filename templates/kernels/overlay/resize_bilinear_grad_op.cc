// Takes over ResizeBilinearGrad.

#include "tensorflow/core/kernels/deterministic/overlay/op_types.h"
#include "tensorflow/core/kernels/deterministic/overlay/resize_grad_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

Status CheckInputs(ResizeMode mode, const Tensor& grads, const Tensor& image) {
  if (mode.align_corners && mode.half_pixel_centers) {
    return errors::InvalidArgument(
        "align_corners and half_pixel_centers cannot both be true");
  }
  TF_RETURN_IF_ERROR(CheckImages("grads", grads));
  TF_RETURN_IF_ERROR(CheckImages("original_image", image));
  if (image.dim_size(0) != grads.dim_size(0) ||
      image.dim_size(3) != grads.dim_size(3)) {
    return WrongShape("original_image", image,
                      "have the batch size and channels of grads ",
                      grads.shape().DebugString());
  }
  if (image.NumElements() == 0 && grads.NumElements() > 0) {
    return WrongShape("original_image", image, "have pixels if grads has");
  }
  return Status();
}

template <typename AnyDevice, typename T>
class BilinearGradOp : public ResizeGradOp {
 public:
  using ResizeGradOp::ResizeGradOp;

  void Compute(OpKernelContext* context) override {
    const Tensor& grads = context->input(0);
    const Tensor& image = context->input(1);
    OP_REQUIRES_OK(context, CheckInputs(mode_, grads, image));
    Run<Bilinear, AnyDevice, float, T>(context, grads, image.dim_size(1),
                                       image.dim_size(2));
  }
};

Takeover takeover("ResizeBilinearGrad",
                  NewKernel<BilinearGradOp, Types<DT_HALF, DT_FLOAT, DT_DOUBLE>,
                            Types<DT_FLOAT, DT_DOUBLE>>);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
