// The deterministic CropAndResizeGradBoxes.

#include <utility>

#include "tensorflow/core/kernels/deterministic/image/crop_boxes_grad_cpu.h"
#include "tensorflow/core/kernels/deterministic/image/crop_boxes_grad_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/crop_and_resize_grad_op.h"
#include "tensorflow/core/kernels/deterministic/ops/crop_grad_op.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"

namespace tensorflow {
namespace deterministic {
namespace {

Status Prepare(OpKernelContext* context, Boxes* boxes, Tensor** output) {
  const Tensor& grads = context->input(0);
  const Tensor& image = context->input(1);
  TF_RETURN_IF_ERROR(
      ReadBoxes(grads, context->input(2), context->input(3), boxes));
  TF_RETURN_IF_ERROR(CheckImages("image", image));
  if (image.dim_size(1) == 0 || image.dim_size(2) == 0) {
    return WrongShape("image", image, "have a positive height and width");
  }
  if (image.dim_size(3) != grads.dim_size(3)) {
    return WrongShape("image", image, "have the ", grads.dim_size(3),
                      " channels of grads");
  }
  return AllocateOutput(context, {boxes->count, 4}, output);
}

template <typename AnyDevice, typename T>
struct BoxesGrad {
  static void Run(OpKernelContext* context, Boxes boxes, const Tensor& output,
                  AsyncOpKernel::DoneCallback done) {
    const auto grads = ImagesOf<const float>(context->input(0));
    const auto image = ImagesOf<const T>(context->input(1));
    const auto compute = [&](AnyDevice& device) {
      CropBoxesGrad(device, boxes, grads, image, DataOf<float>(output));
    };
    AnyDevice device(context);
    ComputeWithBoxes(device, context, boxes, image.shape.batch, compute,
                     std::move(done));
  }
};

// T is the image's type. The gradient is float even where that is an integer.
using CpuTypes = Types<DT_HALF, DT_FLOAT, DT_DOUBLE, DT_UINT8, DT_UINT16,
                       DT_INT8, DT_INT16, DT_INT32, DT_INT64>;
using GpuTypes = Types<DT_HALF, DT_FLOAT, DT_DOUBLE>;

}  // namespace

void CropAndResizeGradBoxes(OpKernelContext* context,
                            std::function<void()> done) {
  Boxes boxes;
  Tensor* output = nullptr;
  OP_REQUIRES_OK_ASYNC(context, Prepare(context, &boxes, &output), done);
  const auto run =
      Find<BoxesGrad, CpuTypes, GpuTypes>(context, context->input_dtype(1));
  if (run == nullptr) return done();
  run(context, boxes, *output, std::move(done));
}

}  // namespace deterministic
}  // namespace tensorflow
