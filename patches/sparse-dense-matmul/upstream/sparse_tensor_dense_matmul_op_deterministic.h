#pragma once

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor_types.h"

namespace tensorflow {
namespace functor {

// Like SparseTensorDenseMatMulFunctor on the GPU, but deterministic: each
// element of `out` adds its products in the order of `a_indices`.
template <typename T, typename Tindices>
struct DeterministicSparseTensorDenseMatMul {
  absl::Status operator()(OpKernelContext* ctx,
                          typename TTypes<Tindices>::ConstMatrix a_indices,
                          typename TTypes<T>::ConstVec a_values, bool adjoint_a,
                          typename TTypes<T>::ConstMatrix b, bool adjoint_b,
                          typename TTypes<T>::Matrix out);
};

}  // namespace functor
}  // namespace tensorflow
