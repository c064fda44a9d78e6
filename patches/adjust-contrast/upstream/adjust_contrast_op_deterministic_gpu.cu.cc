#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/framework/tensor_types.h"
#include "tensorflow/core/kernels/gpu_sum_terms.cu.h"
#include "tensorflow/core/kernels/image/adjust_contrast_op_deterministic.h"
#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/util/gpu_kernel_helper.h"

namespace tensorflow {
namespace functor {
namespace {

template <typename T>
struct AsFloat {
  __device__ float operator()(int index) const {
    return static_cast<float>(values[index]);
  }

  const T* values;
};

template <typename T, typename U>
__global__ void AdjustContrastKernel(int size, int pixels, int channels,
                                     const T* __restrict__ input,
                                     const float* __restrict__ sums,
                                     const float* __restrict__ factor,
                                     const float* __restrict__ min_value,
                                     const float* __restrict__ max_value,
                                     U* __restrict__ output) {
  GPU_1D_KERNEL_LOOP(index, size) {
    const int image = index / channels / pixels;
    const float mean = sums[image * channels + index % channels] / pixels;
    float value = (static_cast<float>(input[index]) - mean) * *factor + mean;
    if (max_value != nullptr && value > *max_value) value = *max_value;
    if (min_value != nullptr && value < *min_value) value = *min_value;
    output[index] = static_cast<U>(value);
  }
}

}  // namespace

template <typename T, typename U>
absl::Status DeterministicAdjustContrast<T, U>::operator()(
    OpKernelContext* context, typename TTypes<T, 4>::ConstTensor input,
    const float* factor, const float* min_value, const float* max_value,
    typename TTypes<U, 4>::Tensor output) {
  const int64_t batch = input.dimension(0);
  const int64_t pixels = input.dimension(1) * input.dimension(2);
  const int64_t channels = input.dimension(3);

  Tensor sums_tensor;
  TF_RETURN_IF_ERROR(context->allocate_temp(
      DT_FLOAT, TensorShape({batch, channels}), &sums_tensor));
  float* sums = sums_tensor.flat<float>().data();
  TF_RETURN_IF_ERROR(GpuSumTerms(context, batch, pixels, channels,
                                 AsFloat<T>{input.data()}, sums));

  const Eigen::GpuDevice& d = context->eigen_gpu_device();
  const GpuLaunchConfig config = GetGpuLaunchConfig(input.size(), d);
  return GpuLaunchKernel(AdjustContrastKernel<T, U>, config.block_count,
                         config.thread_per_block, 0, d.stream(), input.size(),
                         pixels, channels, input.data(), sums, factor,
                         min_value, max_value, output.data());
}

template struct DeterministicAdjustContrast<Eigen::half, Eigen::half>;
template struct DeterministicAdjustContrast<float, float>;
template struct DeterministicAdjustContrast<double, float>;
template struct DeterministicAdjustContrast<uint8_t, float>;
template struct DeterministicAdjustContrast<int8_t, float>;
template struct DeterministicAdjustContrast<int16_t, float>;
template struct DeterministicAdjustContrast<int32_t, float>;

}  // namespace functor
}  // namespace tensorflow

#endif  // GOOGLE_CUDA
