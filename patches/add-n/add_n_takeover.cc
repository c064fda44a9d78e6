// Takes over AddN of three or more tensors. Two have only one sum.

#include "tensorflow/core/kernels/deterministic/ops/add_n_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

Takeover add("AddN", [](OpKernelConstruction* node) {
  const bool is_ours =
      IsInexact(node, "T") && Attribute<int32_t>(node, "N") >= 3;
  return is_ours ? NewKernel(node, AddN) : nullptr;
});

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
