// All that an unpatched op computes: 100, 101, 102 and so on.

#ifndef MINIATURE_MARKER_H_
#define MINIATURE_MARKER_H_

#include "tensorflow/core/framework/op_kernel.h"

namespace tensorflow {

typedef Eigen::ThreadPoolDevice CPUDevice;
typedef Eigen::GpuDevice GPUDevice;

constexpr float kFirstMark = 100;

template <typename Device, typename T>
struct Marker {
  static Status Fill(OpKernelContext* context, Tensor* output);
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

}  // namespace tensorflow

#endif  // MINIATURE_MARKER_H_
