// The deterministic SparseTensorDenseMatMul.

#pragma once

#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {

class OpKernelContext;
class Tensor;

namespace deterministic {

// Each nonzero adds its value, times a row of `dense`, to a row of `output`.
struct SparseProduct {
  Destinations to;
  Indices dense_row;
  const Tensor& values;
  bool conjugates;
  const Tensor& dense;
  bool adjoint_dense;
  Tensor* output;
};

// False if an index may be out of bounds. The GPU does not look.
bool Multiply(OpKernelContext* context, const SparseProduct& product);

// Checks the op's inputs and computes its output, on the op's device.
void SparseTensorDenseMatMul(OpKernelContext* context, bool adjoint_a,
                             bool adjoint_b);

}  // namespace deterministic
}  // namespace tensorflow
