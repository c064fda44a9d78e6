// Takes over Dilation2DBackpropInput and Dilation2DBackpropFilter.

#include <string>
#include <vector>

#include "tensorflow/core/kernels/deterministic/ops/dilation_grad_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <DilationGradientOf kWhich>
OpKernel* Make(OpKernelConstruction* node) {
  if (!IsInexact(node, "T")) return nullptr;
  const auto strides = Attribute<std::vector<int32_t>>(node, "strides");
  const auto rates = Attribute<std::vector<int32_t>>(node, "rates");
  const bool is_same = Attribute<std::string>(node, "padding") == "SAME";
  return NewKernel(node, [=](OpKernelContext* context) {
    Dilation2DBackprop(context, kWhich, strides, rates, is_same);
  });
}

Takeover input("Dilation2DBackpropInput", Make<DilationGradientOf::kInput>);
Takeover filter("Dilation2DBackpropFilter", Make<DilationGradientOf::kFilter>);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
