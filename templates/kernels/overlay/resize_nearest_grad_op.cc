// Takes over ResizeNearestNeighborGrad.

#include "tensorflow/core/kernels/deterministic/overlay/op_types.h"
#include "tensorflow/core/kernels/deterministic/overlay/resize_grad_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
class NearestGradOp : public ResizeGradOp {
 public:
  using ResizeGradOp::ResizeGradOp;

  void Compute(OpKernelContext* context) override {
    const Tensor& grads = context->input(0);
    OP_REQUIRES_OK(context, CheckImages("grads", grads));
    OP_REQUIRES_OK(context, CheckVector("size", context->input(1), 2));
    const int32_t* size = DataOf<const int32_t>(context->input(1));
    const int32_t height = size[0], width = size[1];
    OP_REQUIRES(context, height > 0 && width > 0,
                errors::InvalidArgument("size must be positive, but is [",
                                        height, ",", width, "]"));
    Run<Nearest, AnyDevice, T, T>(context, grads, height, width);
  }
};

// Integer sums repeat already. They are here so that bad input is refused.
using CpuTypes = Types<DT_HALF, DT_BFLOAT16, DT_FLOAT, DT_DOUBLE, DT_UINT8,
                       DT_INT8, DT_INT32>;
using GpuTypes = Types<DT_HALF, DT_BFLOAT16, DT_FLOAT, DT_DOUBLE>;

Takeover takeover("ResizeNearestNeighborGrad",
                  NewKernel<NearestGradOp, CpuTypes, GpuTypes>);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
