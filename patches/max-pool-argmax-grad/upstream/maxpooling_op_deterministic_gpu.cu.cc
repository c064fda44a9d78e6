#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>
#include <type_traits>

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/gpu_ordered_scatter.cu.h"
#include "tensorflow/core/kernels/maxpooling_op_deterministic.h"

namespace tensorflow {
namespace functor {
namespace {

struct WinnerOfWindow {
  __device__ int64_t operator()(int window) const {
    const int64_t index = argmax[window];
    if (image_stride > 0 && (index < 0 || index >= image_stride)) return -1;
    return window / windows_per_image * image_stride + index;
  }

  const int64_t* argmax;
  int64_t windows_per_image;
  int64_t image_stride;  // Zero if `argmax` includes the batch.
};

template <typename T>
struct GradientOfWindow {
  using Sum = std::conditional_t<std::is_same_v<T, double>, double, float>;
  __device__ Sum operator()(int window, int /*col*/) const {
    return static_cast<Sum>(grad_in[window]);
  }

  const T* grad_in;
};

}  // namespace

template <typename T>
absl::Status DeterministicMaxPoolBackwardWithArgmax<T>::operator()(
    OpKernelContext* context, const Tensor& grad_in, const Tensor& argmax,
    bool include_batch_in_index, Tensor* grad_out) {
  const int64_t batch = grad_out->dim_size(0);
  const WinnerOfWindow winner{
      argmax.flat<int64_t>().data(), grad_in.NumElements() / batch,
      include_batch_in_index ? 0 : grad_out->NumElements() / batch};
  return GpuOrderedScatterSum(context, grad_in.NumElements(),
                              grad_out->NumElements(), /*width=*/1, winner,
                              GradientOfWindow<T>{grad_in.flat<T>().data()},
                              grad_out->flat<T>().data());
}

#define DEFINE_GPU_SPEC(T) \
  template struct DeterministicMaxPoolBackwardWithArgmax<T>;
TF_CALL_GPU_NUMBER_TYPES(DEFINE_GPU_SPEC);
#undef DEFINE_GPU_SPEC

}  // namespace functor
}  // namespace tensorflow

#endif  // GOOGLE_CUDA
