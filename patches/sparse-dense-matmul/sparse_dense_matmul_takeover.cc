// Takes over SparseTensorDenseMatMul.

#include "tensorflow/core/kernels/deterministic/ops/sparse_dense_matmul_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

OpKernel* Make(OpKernelConstruction* node) {
  if (!IsInexact(node, "T")) return nullptr;
  const bool adjoint_a = Attribute<bool>(node, "adjoint_a");
  const bool adjoint_b = Attribute<bool>(node, "adjoint_b");
  return NewKernel(node, [=](OpKernelContext* context) {
    SparseTensorDenseMatMul(context, adjoint_a, adjoint_b);
  });
}

Takeover matmul("SparseTensorDenseMatMul", Make);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
