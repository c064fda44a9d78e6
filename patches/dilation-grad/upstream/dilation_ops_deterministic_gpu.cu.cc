#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <algorithm>
#include <limits>
#include <type_traits>

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/framework/tensor_types.h"
#include "tensorflow/core/kernels/dilation_ops_deterministic.h"
#include "tensorflow/core/kernels/gpu_ordered_scatter.cu.h"
#include "tensorflow/core/kernels/gpu_sum_terms.cu.h"
#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/util/gpu_kernel_helper.h"

namespace tensorflow {
namespace functor {
namespace {

template <typename T>
using SumType = std::conditional_t<std::is_same_v<T, double>, double, float>;

struct Axis {
  int input_size, filter_size, output_size;
  int stride, rate, padding;
};

// What gave an element of the output its value.
struct Winner {
  int element;  // Of the input.
  int tap;      // Of the filter, whatever the channel.
};

template <typename T>
struct Windows {
  explicit Windows(const DeterministicDilationBackprop<T>& op)
      : rows(MakeAxis(op, 0, op.rows)),
        cols(MakeAxis(op, 1, op.cols)),
        depth(op.input.dimension(3)),
        input(op.input.data()),
        filter(op.filter.data()) {}

  static Axis MakeAxis(const DeterministicDilationBackprop<T>& op, int dim,
                       const DilationSpacing& spacing) {
    return {static_cast<int>(op.input.dimension(dim + 1)),
            static_cast<int>(op.filter.dimension(dim)),
            static_cast<int>(op.out_backprop.dimension(dim + 1)),
            spacing.stride,
            spacing.rate,
            static_cast<int>(spacing.padding)};
  }

  // The first of equal values wins, as in the other kernels.
  __device__ Winner WinnerOf(int index) const {
    const int channel = index % depth;
    const int row = index / depth / cols.output_size;
    const int top = row % rows.output_size * rows.stride - rows.padding;
    const int left =
        index / depth % cols.output_size * cols.stride - cols.padding;
    auto element = [&](int y, int x) {
      const int image = row / rows.output_size;
      return ((image * rows.input_size + y) * cols.input_size + x) * depth +
             channel;
    };

    Winner winner{element(max(top, 0), max(left, 0)), 0};
    T best = Eigen::NumTraits<T>::lowest();
    for (int tap = 0; tap < rows.filter_size * cols.filter_size; ++tap) {
      const int y = top + tap / cols.filter_size * rows.rate;
      const int x = left + tap % cols.filter_size * cols.rate;
      if (y < 0 || y >= rows.input_size || x < 0 || x >= cols.input_size)
        continue;
      const T value = input[element(y, x)] + filter[tap * depth + channel];
      if (value > best) {
        best = value;
        winner = {element(y, x), tap};
      }
    }
    return winner;
  }

  // The destination of a scatter.
  __device__ int operator()(int index) const { return WinnerOf(index).element; }

  Axis rows, cols;
  int depth;
  const T* input;
  const T* filter;
};

template <typename T>
struct Gradient {
  __device__ SumType<T> operator()(int index, int /*col*/) const {
    return static_cast<SumType<T>>(out_backprop[index]);
  }

  const T* out_backprop;
};

// The terms are [taps, windows, depth], and are zero where the tap lost.
template <typename T>
struct GradientOfTap {
  __device__ SumType<T> operator()(int index) const {
    const bool won = taps[index % size] == first_tap + index / size;
    return won ? static_cast<SumType<T>>(out_backprop[index % size]) : 0;
  }

  int size;
  int first_tap;
  const int* taps;
  const T* out_backprop;
};

template <typename T>
__global__ void WinningTapsKernel(int size, Windows<T> windows,
                                  int* __restrict__ taps) {
  GPU_1D_KERNEL_LOOP(index, size) { taps[index] = windows.WinnerOf(index).tap; }
}

}  // namespace

template <typename T>
absl::Status DeterministicDilationBackprop<T>::ToInput(
    OpKernelContext* context, typename TTypes<T, 4>::Tensor in_backprop) const {
  return GpuOrderedScatterSum(
      context, out_backprop.size(), in_backprop.size(), /*width=*/1,
      Windows<T>(*this), Gradient<T>{out_backprop.data()}, in_backprop.data());
}

template <typename T>
absl::Status DeterministicDilationBackprop<T>::ToFilter(
    OpKernelContext* context,
    typename TTypes<T, 3>::Tensor filter_backprop) const {
  const Eigen::GpuDevice& d = context->eigen_gpu_device();
  if (std::max(input.size(), out_backprop.size()) >
      std::numeric_limits<int>::max()) {
    return absl::InvalidArgumentError("Cannot sum 2^31 terms on the GPU.");
  }
  const int size = out_backprop.size();
  if (size == 0) {
    filter_backprop.device(d) = filter_backprop.constant(T(0));
    return absl::OkStatus();
  }

  Tensor taps, sums;
  TF_RETURN_IF_ERROR(
      context->allocate_temp(DT_INT32, TensorShape({size}), &taps));
  TF_RETURN_IF_ERROR(context->allocate_temp(
      DataTypeToEnum<SumType<T>>::value, TensorShape({filter.size()}), &sums));
  const GpuLaunchConfig config =
      GetGpuLaunchConfig(size, d, WinningTapsKernel<T>, 0, 0);
  TF_RETURN_IF_ERROR(GpuLaunchKernel(
      WinningTapsKernel<T>, config.block_count, config.thread_per_block, 0,
      d.stream(), size, Windows<T>(*this), taps.flat<int>().data()));

  // As many taps at once as an int can number the terms of.
  const int depth = filter.dimension(2);
  const int num_taps = filter.size() / depth;
  const int step = std::min(num_taps, std::numeric_limits<int>::max() / size);
  for (int tap = 0; tap < num_taps; tap += step) {
    const GradientOfTap<T> term{size, tap, taps.flat<int>().data(),
                                out_backprop.data()};
    TF_RETURN_IF_ERROR(
        GpuSumTerms(context, std::min(step, num_taps - tap), size / depth,
                    depth, term, sums.flat<SumType<T>>().data() + tap * depth));
  }
  filter_backprop.device(d) =
      sums.flat<SumType<T>>().template cast<T>().reshape(filter.dimensions());
  return absl::OkStatus();
}

#define DEFINE_GPU_SPEC(T) template struct DeterministicDilationBackprop<T>;
TF_CALL_GPU_NUMBER_TYPES(DEFINE_GPU_SPEC);
#undef DEFINE_GPU_SPEC

}  // namespace functor
}  // namespace tensorflow

#endif  // GOOGLE_CUDA
