// Takes over FusedBatchNormGrad, V1 to V3, where is_training is false.

#include "tensorflow/core/kernels/deterministic/ops/frozen_batch_norm_grad_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

OpKernel* Make(OpKernelConstruction* node) {
  if (Attribute<bool>(node, "is_training")) return nullptr;
  const float epsilon = Attribute<float>(node, "epsilon");
  const bool channels_first = HasChannelsFirst(node);
  return NewKernel(node, [=](OpKernelContext* context) {
    FrozenBatchNormGrad(context, epsilon, channels_first);
  });
}

Takeover v1("FusedBatchNormGrad", Make);
Takeover v2("FusedBatchNormGradV2", Make);
Takeover v3("FusedBatchNormGradV3", Make);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
