#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>
#include <limits>
#include <type_traits>

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"
#include "tensorflow/core/framework/tensor_types.h"
#include "tensorflow/core/kernels/image/resize_nearest_neighbor_op_deterministic.h"
#include "tensorflow/core/util/gpu_kernel_helper.h"

namespace tensorflow {
namespace functor {
namespace {

// Maps the resized image's rows, or its columns, to the original's.
struct Axis {
  // The one that `resized` was copied from. It never decreases.
  __device__ int Source(int resized) const {
    const float position =
        half_pixel_centers ? (resized + 0.5f) * scale : resized * scale;
    const bool rounds = align_corners && !half_pixel_centers;
    return min(static_cast<int>(rounds ? roundf(position) : floorf(position)),
               original_size - 1);
  }

  // The first one whose source is `original` or later. Searching with the
  // forward formula avoids the rounding errors of an inverse.
  __device__ int FirstCopy(int original) const {
    int low = 0, high = resized_size;
    while (low < high) {
      const int middle = low + (high - low) / 2;
      if (Source(middle) < original) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  int original_size;
  int resized_size;
  float scale;
  bool half_pixel_centers;
  bool align_corners;
};

template <typename T>
__global__ void GatherGradientsKernel(int size, Axis rows, Axis cols,
                                      int channels, const T* __restrict__ input,
                                      T* __restrict__ output) {
  using Sum = std::conditional_t<std::is_same_v<T, double>, double, float>;
  GPU_1D_KERNEL_LOOP(index, size) {
    const int channel = index % channels;
    const int x = index / channels % cols.original_size;
    const int row = index / channels / cols.original_size;
    const int y = row % rows.original_size;
    const int64_t image = row / rows.original_size;

    const int x_begin = cols.FirstCopy(x), x_end = cols.FirstCopy(x + 1);
    const int y_begin = rows.FirstCopy(y), y_end = rows.FirstCopy(y + 1);
    Sum sum = 0;
    for (int in_y = y_begin; in_y < y_end; ++in_y) {
      const int64_t start =
          (image * rows.resized_size + in_y) * cols.resized_size;
      for (int in_x = x_begin; in_x < x_end; ++in_x) {
        sum += static_cast<Sum>(input[(start + in_x) * channels + channel]);
      }
    }
    output[index] = static_cast<T>(sum);
  }
}

}  // namespace

template <typename T>
absl::Status DeterministicResizeNearestNeighborGrad<T>::operator()(
    OpKernelContext* context, typename TTypes<T, 4>::ConstTensor input,
    float height_scale, float width_scale, bool half_pixel_centers,
    bool align_corners, typename TTypes<T, 4>::Tensor output) {
  if (output.size() > std::numeric_limits<int>::max()) {
    return absl::InvalidArgumentError(
        "Cannot resize 2^31 elements on the GPU.");
  }
  auto axis = [&](int dim, float scale) {
    return Axis{static_cast<int>(output.dimension(dim)),
                static_cast<int>(input.dimension(dim)), scale,
                half_pixel_centers, align_corners};
  };
  const Eigen::GpuDevice& d = context->eigen_gpu_device();
  const GpuLaunchConfig config =
      GetGpuLaunchConfig(output.size(), d, GatherGradientsKernel<T>, 0, 0);
  return GpuLaunchKernel(GatherGradientsKernel<T>, config.block_count,
                         config.thread_per_block, 0, d.stream(), output.size(),
                         axis(1, height_scale), axis(2, width_scale),
                         output.dimension(3), input.data(), output.data());
}

#define DEFINE_GPU_SPEC(T) \
  template struct DeterministicResizeNearestNeighborGrad<T>;
TF_CALL_GPU_NUMBER_TYPES(DEFINE_GPU_SPEC);
#undef DEFINE_GPU_SPEC

}  // namespace functor
}  // namespace tensorflow

#endif  // GOOGLE_CUDA
