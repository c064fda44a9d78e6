// Overrides both gradients of FakeQuantWithMinMaxVars.

#include "tensorflow/core/kernels/deterministic/ops/fake_quant_grad_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <bool kPerChannel>
OpKernel* Make(OpKernelConstruction* node) {
  const int32_t bits = Attribute<int32_t>(node, "num_bits");
  const int first = Attribute<bool>(node, "narrow_range");
  const int last = 2 <= bits && bits <= 16 ? (1 << bits) - 1 : 0;
  return NewKernel(node, [=](OpKernelContext* context) {
    FakeQuantGradient(context, first, last, kPerChannel);
  });
}

KernelOverride whole("FakeQuantWithMinMaxVarsGradient", Make<false>);
KernelOverride per_channel("FakeQuantWithMinMaxVarsPerChannelGradient",
                           Make<true>);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
