#include "tensorflow/core/kernels/deterministic/ops/resize_nearest_grad_op.h"

#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/ops/resize_grad_op.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct NearestGrad {
  static void Run(OpKernelContext* context, ResizeMode mode, int64_t height,
                  int64_t width) {
    GatherResized<Nearest, AnyDevice, T, T>(context, mode, height, width);
  }
};

// Integer sums repeat already. They are here so that bad input is refused.
using CpuTypes = Types<DT_HALF, DT_BFLOAT16, DT_FLOAT, DT_DOUBLE, DT_UINT8,
                       DT_INT8, DT_INT32>;
using GpuTypes = Types<DT_HALF, DT_BFLOAT16, DT_FLOAT, DT_DOUBLE>;

}  // namespace

void ResizeNearestNeighborGrad(OpKernelContext* context, bool align_corners,
                               bool half_pixel_centers) {
  const Tensor& grads = context->input(0);
  OP_REQUIRES_OK(context, CheckImages("grads", grads));
  OP_REQUIRES_OK(context, CheckVector("size", context->input(1), 2));
  const int32_t* size = DataOf<const int32_t>(context->input(1));
  const int32_t height = size[0], width = size[1];
  OP_REQUIRES(context, height > 0 && width > 0,
              errors::InvalidArgument("size must be positive, but is [", height,
                                      ",", width, "]"));
  const auto run =
      Find<NearestGrad, CpuTypes, GpuTypes>(context, grads.dtype());
  if (run == nullptr) return;
  run(context, {align_corners, half_pixel_centers}, height, width);
}

}  // namespace deterministic
}  // namespace tensorflow
