#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/fake_quant_ops_deterministic.h"
#include "tensorflow/core/kernels/fake_quant_ops_functor.h"
#include "tensorflow/core/kernels/gpu_sum_terms.cu.h"
#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/util/gpu_kernel_helper.h"

namespace tensorflow {
namespace functor {
namespace {

struct Range {
  float min;
  float max;
  bool is_unused;  // Then all of the gradient goes to the input.
};

enum class Side { kBelow, kInside, kAbove };

// The gradient, where the input is on one side of its channel's range.
struct GradientOnSide {
  __device__ float operator()(int index) const {
    const Range range = ranges[index % depth];
    if (range.is_unused) return side == Side::kInside ? gradient[index] : 0;
    const float x = input[index];
    if (side == Side::kBelow) return gradient[index] * (x < range.min);
    if (side == Side::kAbove) return gradient[index] * (x > range.max);
    return gradient[index] * (x >= range.min && x <= range.max);
  }

  Side side;
  int depth;
  const float* gradient;
  const float* input;
  const Range* ranges;
};

__global__ void InputGradientKernel(int size, GradientOnSide gradient,
                                    float* __restrict__ output) {
  GPU_1D_KERNEL_LOOP(index, size) { output[index] = gradient(index); }
}

}  // namespace

absl::Status DeterministicFakeQuantGradient(
    OpKernelContext* context, const Tensor& gradient, const Tensor& input,
    const Tensor& min, const Tensor& max, int quant_min, int quant_max,
    Tensor* grad_wrt_input, Tensor* grad_wrt_min, Tensor* grad_wrt_max) {
  const int depth = min.NumElements();
  if (depth == 0) return absl::OkStatus();
  std::vector<Range> ranges(depth);
  for (int i = 0; i < depth; ++i) {
    const float low = min.flat<float>()(i), high = max.flat<float>()(i);
    ranges[i].is_unused = low == 0 && high == 0;
    if (ranges[i].is_unused) continue;
    float scale, inv_scale;
    Nudge(low, high, quant_min, quant_max, &ranges[i].min, &ranges[i].max,
          &scale, &inv_scale);
  }

  const int64_t bytes = depth * sizeof(Range);
  Tensor storage;
  TF_RETURN_IF_ERROR(
      context->allocate_temp(DT_INT8, TensorShape({bytes}), &storage));
  // A copy from pageable memory has read its source by the time it returns.
  const Eigen::GpuDevice& d = context->eigen_gpu_device();
  d.memcpyHostToDevice(storage.data(), ranges.data(), bytes);

  auto on = [&](Side side) {
    return GradientOnSide{side, depth, gradient.flat<float>().data(),
                          input.flat<float>().data(),
                          static_cast<const Range*>(storage.data())};
  };
  const int64_t size = input.NumElements();
  TF_RETURN_IF_ERROR(GpuSumTerms(context, 1, size / depth, depth,
                                 on(Side::kBelow),
                                 grad_wrt_min->flat<float>().data()));
  TF_RETURN_IF_ERROR(GpuSumTerms(context, 1, size / depth, depth,
                                 on(Side::kAbove),
                                 grad_wrt_max->flat<float>().data()));
  if (size == 0) return absl::OkStatus();
  const GpuLaunchConfig config = GetGpuLaunchConfig(size, d);
  return GpuLaunchKernel(InputGradientKernel, config.block_count,
                         config.thread_per_block, 0, d.stream(), size,
                         on(Side::kInside),
                         grad_wrt_input->flat<float>().data());
}

}  // namespace functor
}  // namespace tensorflow

#endif  // GOOGLE_CUDA
