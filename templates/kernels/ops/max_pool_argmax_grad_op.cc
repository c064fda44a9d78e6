#include "tensorflow/core/kernels/deterministic/ops/max_pool_argmax_grad_op.h"

#include "tensorflow/core/kernels/deterministic/ops/op_scatter.h"

namespace tensorflow {
namespace deterministic {

// The indices say where each gradient goes, so the window plays no part.
void MaxPoolGradWithArgmax(OpKernelContext* context,
                           bool include_batch_in_index) {
  const Tensor& input = context->input(0);
  const Tensor& grad = context->input(1);
  const Tensor& argmax = context->input(2);
  OP_REQUIRES(context, input.dims() == 4, WrongShape("input", input, "be 4-D"));
  OP_REQUIRES(context,
              grad.dims() == 4 && grad.dim_size(0) == input.dim_size(0) &&
                  grad.dim_size(3) == input.dim_size(3),
              WrongShape("grad", grad, "have the batch and channels of input"));
  OP_REQUIRES_OK(context, CheckShape("argmax", argmax, grad.shape()));
  Tensor* output = nullptr;
  OP_REQUIRES_OK(context, context->allocate_output(0, input.shape(), &output));
  if (output->NumElements() == 0) return;

  const int64_t tables = include_batch_in_index ? 1 : input.dim_size(0);
  const Destinations to{IndicesOf(argmax), tables,
                        input.NumElements() / tables};
  OP_REQUIRES_OK(context,
                 CheckIndices(context, "argmax", to.ids, 0, to.rows - 1));
  ScatterRows(context, to, grad, nullptr, output);
}

}  // namespace deterministic
}  // namespace tensorflow
