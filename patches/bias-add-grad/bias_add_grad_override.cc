// Overrides BiasAddGrad.

#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct SumChannels {
  static void Run(OpKernelContext* context, TreeShape shape) {
    AnyDevice device(context);
    const SumOf<T>* sums =
        Reduce(device, shape, Stored<T>{Input<T>(context, 0), 0});
    device.ForEach(shape.channels, NarrowSums<T>{sums, Output<T>(context, 0)});
  }
};

void BiasAddGrad(OpKernelContext* context, bool channels_first) {
  const Tensor& grad = context->input(0);
  OP_REQUIRES(context, grad.dims() >= 2,
              WrongShape("out_backprop", grad, "be at least 2-D"));
  const TreeShape shape = AlongAxis(grad, channels_first ? 1 : grad.dims() - 1);
  Tensor* output = nullptr;
  OP_REQUIRES_OK(context, AllocateOutput(context, {shape.channels}, &output));
  Dispatch<SumChannels, Types<DT_HALF, DT_FLOAT, DT_DOUBLE>>(
      context, grad.dtype(), shape);
}

// Only the CPU has other types, and its kernel repeats.
OpKernel* Make(OpKernelConstruction* node) {
  const bool channels_first = HasChannelsFirst(node);
  for (const char* type : {"half", "float", "double"}) {
    if (!IsType(node, "T", type)) continue;
    return NewKernel(node, [=](OpKernelContext* context) {
      BiasAddGrad(context, channels_first);
    });
  }
  return nullptr;
}

KernelOverride bias("BiasAddGrad", Make);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
