#include "tensorflow/core/kernels/deterministic/ops/frozen_batch_norm_grad_op.h"

#include "tensorflow/core/kernels/deterministic/nn/frozen_batch_norm.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct NormGrad {
  static void Run(OpKernelContext* context, TreeShape shape, float epsilon) {
    const FrozenNorm norm{Input<float>(context, 2), Input<float>(context, 3),
                          Input<float>(context, 4), epsilon};
    AnyDevice device(context);
    FrozenNormGrad(device, shape, norm, Input<T>(context, 0),
                   Input<T>(context, 1), Output<T>(context, 0),
                   Output<float>(context, 1), Output<float>(context, 2));
  }
};

}  // namespace

void FrozenBatchNormGrad(OpKernelContext* context, float epsilon,
                         bool channels_first) {
  const Tensor& x = context->input(1);
  OP_REQUIRES(context, x.dims() == 4 || x.dims() == 5,
              WrongShape("x", x, "be 4-D or 5-D"));
  OP_REQUIRES_OK(context,
                 CheckShape("y_backprop", context->input(0), x.shape()));
  const TreeShape shape = AlongAxis(x, channels_first ? 1 : x.dims() - 1);
  int input = 2;
  for (const char* name : {"scale", "reserve_space_1", "reserve_space_2"}) {
    OP_REQUIRES_OK(context,
                   CheckVector(name, context->input(input++), shape.channels));
  }

  // The last two are placeholders.
  const TensorShape vector({shape.channels}), empty({0});
  int index = 0;
  for (const TensorShape& own : {x.shape(), vector, vector, empty, empty}) {
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(index++, own, &output));
  }
  Dispatch<NormGrad, Types<DT_HALF, DT_BFLOAT16, DT_FLOAT>>(context, x.dtype(),
                                                            shape, epsilon);
}

}  // namespace deterministic
}  // namespace tensorflow
