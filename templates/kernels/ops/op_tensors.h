// Checks TensorFlow's tensors, and shows them to the kernels as plain arrays.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_TENSORS_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_TENSORS_H_

#include <cstdint>
#include <initializer_list>
#include <limits>

#include "tensorflow/core/framework/op_kernel.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
T* DataOf(const Tensor& tensor) {
  return reinterpret_cast<T*>(const_cast<char*>(tensor.tensor_data().data()));
}

template <typename... Words>
Status WrongShape(const char* name, const Tensor& tensor,
                  const Words&... rule) {
  return errors::InvalidArgument(name, " must ", rule..., ", but has shape ",
                                 tensor.shape().DebugString());
}

inline Status CheckVector(const char* name, const Tensor& tensor,
                          int64_t length) {
  if (tensor.dims() == 1 && tensor.dim_size(0) == length) return Status();
  return WrongShape(name, tensor, "be a vector of length ", length);
}

// Allocates output 0. TensorShape would abort the process on what this refuses.
// The op's own validation may have allocated it already, with the same shape.
inline Status AllocateOutput(OpKernelContext* context,
                             std::initializer_list<int64_t> dims,
                             Tensor** output) {
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  TensorShape shape;
  for (const int64_t dim : dims) {
    if (dim < 0) {
      return errors::InvalidArgument("The output has a dimension of ", dim);
    }
    if (dim > 0 && shape.num_elements() > kLargest / dim) {
      return errors::InvalidArgument("The output's element count overflows");
    }
    shape.AddDim(dim);
  }
  const int element_size = DataTypeSize(context->expected_output_dtype(0));
  if (shape.num_elements() > kLargest / element_size) {
    return errors::InvalidArgument("The output's size in bytes overflows");
  }
  *output = context->mutable_output(0);
  if (*output != nullptr) return Status();
  return context->allocate_output(0, shape, output);
}

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_TENSORS_H_
