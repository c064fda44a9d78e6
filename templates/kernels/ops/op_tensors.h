// Checks TensorFlow's tensors, and shows them to the kernels as plain arrays.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_TENSORS_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_TENSORS_H_

#include <cstdint>
#include <limits>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/lib/gtl/inlined_vector.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
T* DataOf(const Tensor& tensor) {
  return reinterpret_cast<T*>(const_cast<char*>(tensor.tensor_data().data()));
}

template <typename T>
const T* Input(OpKernelContext* context, int index) {
  return DataOf<const T>(context->input(index));
}

// It must have been allocated.
template <typename T>
T* Output(OpKernelContext* context, int index) {
  return DataOf<T>(*context->mutable_output(index));
}

// Twice its number of elements, if they are complex and T is real.
template <typename T>
int64_t CountOf(const Tensor& tensor) {
  return tensor.tensor_data().size() / sizeof(T);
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

inline Status CheckShape(const char* name, const Tensor& tensor,
                         const TensorShape& shape) {
  if (tensor.shape() == shape) return Status();
  return WrongShape(name, tensor, "have shape ", shape.DebugString());
}

// The number in an int32 or int64 tensor that the host holds.
inline int64_t IntegerAt(const Tensor& tensor, int64_t i) {
  return tensor.dtype() == DT_INT64 ? DataOf<const int64_t>(tensor)[i]
                                    : DataOf<const int32_t>(tensor)[i];
}

using Dims = gtl::InlinedVector<int64_t, 6>;

// Allocates output 0. TensorShape would abort the process on what this refuses.
// The op's own validation may have allocated it already, with the same shape.
inline Status AllocateOutput(OpKernelContext* context, const Dims& dims,
                             Tensor** output) {
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  if (dims.size() > static_cast<size_t>(TensorShape::MaxDimensions())) {
    return errors::InvalidArgument("The output has too many dimensions");
  }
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
