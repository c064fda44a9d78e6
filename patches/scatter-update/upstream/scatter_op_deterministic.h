#pragma once

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/framework/tensor_types.h"
#include "tensorflow/core/kernels/scatter_functor.h"

namespace tensorflow {
namespace functor {

// Like ScatterFunctor and ScatterScalarFunctor on the GPU, but deterministic:
// each element of `params` takes its updates in the order of `indices`.
template <typename T, typename Index, scatter_op::UpdateOp op>
struct DeterministicScatter {
  absl::Status operator()(OpKernelContext* context, const Tensor& indices,
                          const Tensor& updates,
                          typename TTypes<T>::Matrix params);
};

}  // namespace functor
}  // namespace tensorflow
