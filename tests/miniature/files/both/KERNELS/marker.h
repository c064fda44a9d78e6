// All that an unpatched op computes: 100, 101, 102 and so on.

#ifndef MINIATURE_MARKER_H_
#define MINIATURE_MARKER_H_

#include <algorithm>

#include "tensorflow/core/framework/op_kernel.h"

namespace tensorflow {

typedef Eigen::ThreadPoolDevice CPUDevice;
typedef Eigen::GpuDevice GPUDevice;

constexpr float kFirstMark = 100;

template <typename Device, typename T>
struct Marker {
  // Weak, since an official wheel has TensorFlow's own GPU code but not this.
  __attribute__((weak)) static Status Fill(OpKernelContext*, Tensor* output);
};

template <typename T>
struct Marker<CPUDevice, T> {
  static Status Fill(OpKernelContext*, Tensor* output) {
    T* values = static_cast<T*>(output->data());
    for (int i = 0; i < output->NumElements(); ++i) {
      values[i] = static_cast<T>(kFirstMark + i);
    }
    return Status();
  }
};

// Outranks the stock kernel. Doing so on both devices keeps their order.
#define OUTRANKING(op, device, T) \
  Name(op).Device(DEVICE_##device).TypeConstraint<T>("T").Priority(1)

// The ops that have no marker: unpatched, they fail.
#define DOES_NOT_COMPUTE(context) \
  context->SetStatus(errors::Internal("The miniature lacks this op."))

#define LACKS(name)                                                  \
  template <typename...>                                             \
  struct name {                                                      \
    void operator()(OpKernelContext* ctx) { DOES_NOT_COMPUTE(ctx); } \
  }

// Calls `work` with a zero of whichever type is that of the input.
template <typename... Types, typename Work>
void WithTypeOf(OpKernelContext* context, int input, const Work& work) {
  const DataType type = context->input_dtype(input);
  const bool is_one[] = {
      (type == DataTypeToEnum<Types>::value && (work(Types()), true))...};
  if (std::count(std::begin(is_one), std::end(is_one), true) == 0) {
    DOES_NOT_COMPUTE(context);
  }
}

inline Tensor* Output(OpKernelContext* context, int index,
                      const TensorShape& shape) {
  Tensor* output = nullptr;
  TF_CHECK_OK(context->allocate_output(index, shape, &output));
  return output;
}

template <typename T>
T Attribute(OpKernelConstruction* context, const char* name) {
  T value{};
  context->SetStatus(context->GetAttr(name, &value));
  return value;
}

// For every type. `more` continues the builder.
#define REGISTER_ON(device, op, more, ...)                                   \
  REGISTER_KERNEL_BUILDER(Name(op).Device(DEVICE_##device).Priority(1) more, \
                          __VA_ARGS__)
#define REGISTER_BOTH(op, Class, more)          \
  REGISTER_ON(CPU, op, more, Class<CPUDevice>); \
  REGISTER_ON(GPU, op, more, Class<GPUDevice>)

}  // namespace tensorflow

#endif  // MINIATURE_MARKER_H_
