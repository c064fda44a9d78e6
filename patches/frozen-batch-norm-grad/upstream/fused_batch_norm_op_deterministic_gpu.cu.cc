#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/fused_batch_norm_op_deterministic.h"
#include "tensorflow/core/kernels/gpu_sum_terms.cu.h"
#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/util/gpu_kernel_helper.h"

namespace tensorflow {
namespace functor {
namespace {

// Without `x`, the terms are those of the offset's gradient.
template <typename T>
struct GradientTerm {
  __device__ float operator()(int index) const {
    const float grad = static_cast<float>(y_backprop[index]);
    if (x == nullptr) return grad;
    const int channel = index % depth;
    return grad * (static_cast<float>(x[index]) - mean[channel]) *
           rsqrtf(variance[channel] + epsilon);
  }

  const T* y_backprop;
  const T* x;
  const float* mean;
  const float* variance;
  float epsilon;
  int depth;
};

template <typename T>
__global__ void InputGradientKernel(int size, int depth,
                                    const T* __restrict__ y_backprop,
                                    const float* __restrict__ scale,
                                    const float* __restrict__ variance,
                                    float epsilon, T* __restrict__ x_backprop) {
  GPU_1D_KERNEL_LOOP(index, size) {
    const int channel = index % depth;
    const float factor = scale[channel] * rsqrtf(variance[channel] + epsilon);
    x_backprop[index] =
        static_cast<T>(static_cast<float>(y_backprop[index]) * factor);
  }
}

}  // namespace

template <typename T>
absl::Status DeterministicFusedBatchNormFreezeGrad<T>::operator()(
    OpKernelContext* context, const Tensor& y_backprop, const Tensor& x,
    const Tensor& scale, const Tensor& mean, const Tensor& variance,
    float epsilon, Tensor* x_backprop, Tensor* scale_backprop,
    Tensor* offset_backprop) {
  const int64_t size = x.NumElements();
  const int depth = mean.NumElements();
  GradientTerm<T> term{y_backprop.flat<T>().data(),
                       x.flat<T>().data(),
                       mean.flat<float>().data(),
                       variance.flat<float>().data(),
                       epsilon,
                       depth};
  TF_RETURN_IF_ERROR(GpuSumTerms(context, 1, size / depth, depth, term,
                                 scale_backprop->flat<float>().data()));
  term.x = nullptr;
  TF_RETURN_IF_ERROR(GpuSumTerms(context, 1, size / depth, depth, term,
                                 offset_backprop->flat<float>().data()));

  const Eigen::GpuDevice& d = context->eigen_gpu_device();
  const GpuLaunchConfig config = GetGpuLaunchConfig(size, d);
  return GpuLaunchKernel(InputGradientKernel<T>, config.block_count,
                         config.thread_per_block, 0, d.stream(), size, depth,
                         term.y_backprop, scale.flat<float>().data(),
                         term.variance, epsilon, x_backprop->flat<T>().data());
}

template struct DeterministicFusedBatchNormFreezeGrad<float>;
template struct DeterministicFusedBatchNormFreezeGrad<Eigen::half>;
template struct DeterministicFusedBatchNormFreezeGrad<Eigen::bfloat16>;

}  // namespace functor
}  // namespace tensorflow

#endif  // GOOGLE_CUDA
