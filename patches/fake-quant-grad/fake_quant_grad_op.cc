#include "tensorflow/core/kernels/deterministic/ops/fake_quant_grad_op.h"

#include "tensorflow/core/kernels/deterministic/nn/fake_quant_cpu.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct QuantGrad {
  static void Run(OpKernelContext* context, TreeShape shape,
                  QuantLimits limits) {
    AnyDevice device(context);
    FakeQuantGrad(device, shape, limits, Input<T>(context, 0),
                  Input<T>(context, 1), Output<T>(context, 0),
                  Output<T>(context, 1), Output<T>(context, 2));
  }
};

}  // namespace

void FakeQuantGradient(OpKernelContext* context, int first_level,
                       int last_level, bool per_channel) {
  const Tensor& x = context->input(1);
  OP_REQUIRES(context, 0 <= first_level && first_level < last_level,
              errors::InvalidArgument("num_bits must be between 2 and 16"));
  OP_REQUIRES(context, !per_channel || x.dims() > 0,
              WrongShape("inputs", x, "have an axis of channels"));
  const TreeShape shape = per_channel ? AlongAxis(x, x.dims() - 1)
                                      : TreeShape{1, x.NumElements(), 1, 1};
  const TensorShape limit =
      per_channel ? TensorShape({shape.channels}) : TensorShape();
  OP_REQUIRES_OK(context,
                 CheckShape("gradients", context->input(0), x.shape()));
  int input = 2;
  for (const char* name : {"min", "max"}) {
    const Tensor& own = context->input(input++);
    OP_REQUIRES_OK(context, per_channel ? CheckVector(name, own, shape.channels)
                                        : CheckElements(name, own, limit));
  }

  int index = 0;
  for (const TensorShape& own : {x.shape(), limit, limit}) {
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(index++, own, &output));
  }
  const QuantLimits limits{Input<float>(context, 2), Input<float>(context, 3),
                           first_level, last_level};
  Dispatch<QuantGrad, Types<DT_FLOAT>>(context, x.dtype(), shape, limits);
}

}  // namespace deterministic
}  // namespace tensorflow
