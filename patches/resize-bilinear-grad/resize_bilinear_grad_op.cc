#include "tensorflow/core/kernels/deterministic/ops/resize_bilinear_grad_op.h"

#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/ops/resize_grad_op.h"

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
struct BilinearGrad {
  static void Run(OpKernelContext* context, ResizeMode mode, int64_t height,
                  int64_t width) {
    GatherResized<Bilinear, AnyDevice, float, T>(context, mode, height, width);
  }
};

using GpuTypes = Types<DT_HALF, DT_FLOAT, DT_DOUBLE>;

}  // namespace

void ResizeBilinearGrad(OpKernelContext* context, bool align_corners,
                        bool half_pixel_centers) {
  const ResizeMode mode{align_corners, half_pixel_centers};
  const Tensor& image = context->input(1);
  OP_REQUIRES_OK(context, CheckInputs(mode, context->input(0), image));
  const auto run = Find<BilinearGrad, Floats, GpuTypes>(context, image.dtype());
  if (run != nullptr) run(context, mode, image.dim_size(1), image.dim_size(2));
}

}  // namespace deterministic
}  // namespace tensorflow
