#include "tensorflow/core/kernels/deterministic/ops/adjust_contrast_op.h"

#include "tensorflow/core/kernels/deterministic/image/contrast.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct Contrast {
  static void Run(OpKernelContext* context, ContrastShape shape) {
    AnyDevice device(context);
    AdjustContrast(device, shape, Input<T>(context, 0),
                   Input<float>(context, 1), Output<T>(context, 0));
  }
};

}  // namespace

void AdjustContrastv2(OpKernelContext* context) {
  const Tensor& images = context->input(0);
  const int rank = images.dims();
  OP_REQUIRES(context, rank >= 3,
              WrongShape("images", images, "be at least 3-D"));
  OP_REQUIRES_OK(context, CheckShape("contrast_factor", context->input(1), {}));
  Tensor* output = nullptr;
  const auto dims = images.shape().dim_sizes();
  OP_REQUIRES_OK(context,
                 AllocateOutput(context, {dims.begin(), dims.end()}, &output));
  if (images.NumElements() == 0) return;

  ContrastShape shape{0, images.dim_size(rank - 3), images.dim_size(rank - 2),
                      images.dim_size(rank - 1)};
  shape.images = images.NumElements() / (shape.height * shape.row_size());
  Dispatch<Contrast, Types<DT_HALF, DT_FLOAT>>(context, images.dtype(), shape);
}

}  // namespace deterministic
}  // namespace tensorflow
