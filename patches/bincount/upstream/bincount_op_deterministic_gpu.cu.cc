#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>
#include <limits>
#include <utility>

#include "absl/status/status.h"
#include "tensorflow/core/framework/bounds_check.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/bincount_op_deterministic.h"
#include "tensorflow/core/kernels/segment_reduction_ops.h"
#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/util/gpu_kernel_helper.h"

namespace tensorflow {
namespace functor {
namespace {

// A segment sum ignores negative ids.
template <typename Tidx>
__global__ void SegmentIdsKernel(int size, int row_size, int64_t num_bins,
                                 const Tidx* __restrict__ values,
                                 int64_t* __restrict__ ids) {
  GPU_1D_KERNEL_LOOP(index, size) {
    const int64_t bin = values[index];
    ids[index] =
        FastBoundsCheck(bin, num_bins) ? index / row_size * num_bins + bin : -1;
  }
}

}  // namespace

template <typename Tidx, typename T>
absl::Status DeterministicBincount<Tidx, T>::operator()(
    OpKernelContext* context, const Tensor& values, const Tensor& weights,
    Tensor* output) {
  const Eigen::GpuDevice& d = context->eigen_gpu_device();
  const int64_t size = values.NumElements();
  if (size > std::numeric_limits<int>::max()) {
    return absl::InvalidArgumentError("Cannot count 2^31 values on the GPU.");
  }
  if (size == 0 || output->NumElements() == 0) {
    d.memset(output->data(), 0, output->TotalBytes());
    return absl::OkStatus();
  }

  const int64_t num_bins = output->dim_size(output->dims() - 1);
  const int64_t num_rows = output->NumElements() / num_bins;
  Tensor ids;
  TF_RETURN_IF_ERROR(
      context->allocate_temp(DT_INT64, TensorShape({size}), &ids));
  const GpuLaunchConfig config = GetGpuLaunchConfig(size, d);
  TF_RETURN_IF_ERROR(GpuLaunchKernel(
      SegmentIdsKernel<Tidx>, config.block_count, config.thread_per_block, 0,
      d.stream(), size, size / num_rows, num_bins, values.flat<Tidx>().data(),
      ids.flat<int64_t>().data()));

  Tensor terms = weights;
  if (weights.NumElements() == 0) {
    TF_RETURN_IF_ERROR(
        context->allocate_temp(output->dtype(), ids.shape(), &terms));
    terms.flat<T>().device(d) = terms.flat<T>().constant(T(1));
  }
  UnsortedSegmentFunctor<GPUDevice, T, int64_t, Zero<T>, Sum>()(
      context, ids.shape(), std::as_const(ids).flat<int64_t>(),
      std::as_const(terms).shaped<T, 2>({size, 1}),
      output->shaped<T, 2>({output->NumElements(), 1}));
  return context->status();
}

template struct DeterministicBincount<int32_t, int32_t>;
template struct DeterministicBincount<int32_t, float>;
template struct DeterministicBincount<int64_t, int32_t>;
template struct DeterministicBincount<int64_t, float>;

}  // namespace functor
}  // namespace tensorflow

#endif  // GOOGLE_CUDA
