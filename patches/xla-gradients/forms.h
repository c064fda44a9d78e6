// Kernels for XLA's compiler. Their tensors have shapes, and no values.

#pragma once

#include <cstdint>
#include <vector>

#include "tensorflow/core/kernels/deterministic/overlay/steps.h"

namespace tensorflow {
namespace deterministic {

// Null for a node that is left to stock.
OpKernel* NewXlaMaxPoolGrad(OpKernelConstruction* node);

OpKernel* NewXlaNearest(OpKernelConstruction* node);
OpKernel* NewXlaNearestGrad(OpKernelConstruction* node);

inline Tensor Scalar(const Steps& run, int32_t value) {
  return run.Constant(HostInts({value}, {}));
}

// The values of a short vector, which must be known while compiling. They are
// read from the shape of a tensor that nothing uses. Fill would take a dynamic
// size for its bound.
inline std::vector<int32_t> ValuesOf(const Steps& run, const Tensor& vector) {
  const std::vector<int32_t> zeros(vector.NumElements());
  TensorShape empty;
  for (const int32_t zero : zeros) empty.AddDim(zero);
  const Tensor none = run.Constant(HostInts(zeros));
  const auto sizes = run("XlaPad", {run.Constant(HostInts({}, empty)),
                                    Scalar(run, 0), vector, none, none})
                         .shape()
                         .dim_sizes();
  return {sizes.begin(), sizes.end()};
}

// A matrix of indices puts two axes in the place of one.
inline Tensor Take(const Steps& run, const Tensor& from, const Tensor& indices,
                   int axis) {
  return run("GatherV2", {from, indices, Scalar(run, axis)});
}

}  // namespace deterministic
}  // namespace tensorflow
