#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor_types.h"

namespace tensorflow {
namespace functor {

struct DilationSpacing {
  int stride;
  int rate;
  int64_t padding;  // Before the first element.
};

// Like DilationBackpropInput and DilationBackpropFilter on the GPU, but
// deterministic.
template <typename T>
struct DeterministicDilationBackprop {
  absl::Status ToInput(OpKernelContext* context,
                       typename TTypes<T, 4>::Tensor in_backprop) const;
  absl::Status ToFilter(OpKernelContext* context,
                        typename TTypes<T, 3>::Tensor filter_backprop) const;

  typename TTypes<T, 4>::ConstTensor input;
  typename TTypes<T, 3>::ConstTensor filter;
  typename TTypes<T, 4>::ConstTensor out_backprop;
  DilationSpacing rows;
  DilationSpacing cols;
};

}  // namespace functor
}  // namespace tensorflow
