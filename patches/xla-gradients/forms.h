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

// The values of a vector that is known while compiling. They are read from the
// shape of a tensor that nothing uses.
inline std::vector<int32_t> ValuesOf(const Steps& run, const Tensor& vector) {
  const auto sizes =
      run("Fill", {vector, run.Constant(Tensor(0.0f))}).shape().dim_sizes();
  return {sizes.begin(), sizes.end()};
}

inline Tensor Scalar(const Steps& run, int32_t value) {
  return run.Constant(HostInts({value}, {}));
}

// `indices` are on the host. A matrix of them puts two axes in the place of
// one.
inline Tensor Take(const Steps& run, const Tensor& from, const Tensor& indices,
                   int axis) {
  return run("GatherV2", {from, run.Constant(indices), Scalar(run, axis)});
}

}  // namespace deterministic
}  // namespace tensorflow
