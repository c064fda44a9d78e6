// The deterministic SparseTensorDenseMatMul.

#pragma once

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void SparseTensorDenseMatMul(OpKernelContext* context, bool adjoint_a,
                             bool adjoint_b);

}  // namespace deterministic
}  // namespace tensorflow
