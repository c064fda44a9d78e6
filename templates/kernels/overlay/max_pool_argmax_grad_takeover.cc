// Takes over MaxPoolGradWithArgmax.

#include "tensorflow/core/kernels/deterministic/ops/max_pool_argmax_grad_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

OpKernel* Make(OpKernelConstruction* node) {
  if (!IsInexact(node, "T")) return nullptr;
  const bool include_batch = Attribute<bool>(node, "include_batch_in_index");
  return NewKernel(node, [=](OpKernelContext* context) {
    MaxPoolGradWithArgmax(context, include_batch);
  });
}

Takeover argmax("MaxPoolGradWithArgmax", Make);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
