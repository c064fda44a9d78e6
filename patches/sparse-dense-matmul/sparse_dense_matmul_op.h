// The deterministic SparseTensorDenseMatMul.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_SPARSE_DENSE_MATMUL_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_SPARSE_DENSE_MATMUL_OP_H_

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void SparseTensorDenseMatMul(OpKernelContext* context, bool adjoint_a,
                             bool adjoint_b);

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_SPARSE_DENSE_MATMUL_OP_H_
