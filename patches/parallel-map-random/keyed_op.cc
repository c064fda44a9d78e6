// The stateless twin of any random op that has none: stock's kernel, made for
// one call and seeded by one more input.

#include <string>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/kernels/deterministic/overlay/seeding.h"
#include "tensorflow/core/kernels/deterministic/random/stock_kernel.h"

namespace tensorflow {
namespace deterministic {
namespace {

NodeDef WrappedNode(OpKernelConstruction* construction) {
  NodeDef node;  // If it does not parse, making its kernel fails.
  if (!node.ParseFromString(Attribute<std::string>(construction, "node"))) {
    node.Clear();
  }
  return node;
}

class KeyedKernel : public OpKernel {
 public:
  explicit KeyedKernel(OpKernelConstruction* construction)
      : OpKernel(construction),
        stock_(construction, WrappedNode(construction)) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& seed = context->input(context->num_inputs() - 1);
    OP_REQUIRES(context, seed.NumElements() == 2,
                errors::InvalidArgument("seed must have two elements"));
    const auto parts = seed.flat<int32_t>();
    const auto kernel = stock_.Make(context, 1, Mix(parts(0), parts(1)));
    if (kernel) kernel->Compute(context);
  }

 private:
  const StockKernels stock_;
};

REGISTER_OP("SamebitsKeyed")
    .Input("inputs: Tin")
    .Input("seed: int32")
    .Output("outputs: Tout")
    .Attr("node: string")
    .Attr("Tin: list(type)")
    .Attr("Tout: list(type)")
    .SetShapeFn(shape_inference::UnknownShape);
REGISTER_KERNEL_BUILDER(Name("SamebitsKeyed").Device(DEVICE_CPU), KeyedKernel);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
