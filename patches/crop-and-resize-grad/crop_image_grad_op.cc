// The deterministic CropAndResizeGradImage.

#include <string>
#include <utility>

#include "tensorflow/core/kernels/deterministic/gather_cpu.h"
#include "tensorflow/core/kernels/deterministic/gather_gpu.h"
#include "tensorflow/core/kernels/deterministic/group_cpu.h"
#include "tensorflow/core/kernels/deterministic/group_gpu.h"
#include "tensorflow/core/kernels/deterministic/image/crop_image_grad.h"
#include "tensorflow/core/kernels/deterministic/ops/crop_and_resize_grad_op.h"
#include "tensorflow/core/kernels/deterministic/ops/crop_grad_op.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"

namespace tensorflow {
namespace deterministic {
namespace {

Status Prepare(OpKernelContext* context, Boxes* boxes, Tensor** output) {
  const Tensor& grads = context->input(0);
  TF_RETURN_IF_ERROR(
      ReadBoxes(grads, context->input(1), context->input(2), boxes));
  TF_RETURN_IF_ERROR(CheckVector("image_size", context->input(3), 4));
  const int32_t* size = DataOf<const int32_t>(context->input(3));
  const ImageShape image{size[0], size[1], size[2], size[3]};
  if (image.height <= 0 || image.width <= 0) {
    return errors::InvalidArgument(
        "image_size must have a positive height and width, but has ",
        image.height, " and ", image.width);
  }
  if (image.channels != grads.dim_size(3)) {
    return WrongShape("grads", grads, "have the ", image.channels,
                      " channels of image_size");
  }
  return AllocateOutput(
      context, {image.batch, image.height, image.width, image.channels},
      output);
}

template <typename AnyDevice, typename T>
struct ImageGrad {
  static void Run(OpKernelContext* context, Boxes boxes, bool nearest,
                  const Tensor& output, AsyncOpKernel::DoneCallback done) {
    const auto grads = ImagesOf<const float>(context->input(0));
    const auto image = ImagesOf<T>(output);
    const auto compute = [&](AnyDevice& device) {
      if (image.shape.size() == 0) return;
      if (nearest) {
        CropImageGrad<Nearest>(device, boxes, grads, image);
      } else {
        CropImageGrad<Bilinear>(device, boxes, grads, image);
      }
    };
    AnyDevice device(context);
    ComputeWithBoxes(device, context, boxes, image.shape.batch, compute,
                     std::move(done));
  }
};

using ImageTypes = Types<DT_HALF, DT_FLOAT, DT_DOUBLE>;

}  // namespace

void CropAndResizeGradImage(OpKernelContext* context, const std::string& method,
                            std::function<void()> done) {
  Boxes boxes;
  Tensor* output = nullptr;
  OP_REQUIRES_OK_ASYNC(context, Prepare(context, &boxes, &output), done);
  const auto run =
      Find<ImageGrad, ImageTypes, ImageTypes>(context, output->dtype());
  if (run == nullptr) return done();
  run(context, boxes, method == "nearest", *output, std::move(done));
}

}  // namespace deterministic
}  // namespace tensorflow
