#pragma once

#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>
#include <limits>

#include "absl/status/status.h"
#include "tensorflow/core/framework/bounds_check.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/gpu_prim_helpers.h"
#include "tensorflow/core/lib/core/bits.h"
#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/util/gpu_kernel_helper.h"

namespace tensorflow {
namespace detail {

template <typename RowOf>
__global__ void FindRowsKernel(int num_items, int num_rows, RowOf row_of,
                               int* __restrict__ rows) {
  GPU_1D_KERNEL_LOOP(item, num_items) {
    const int64_t row = row_of(item);
    rows[item] = FastBoundsCheck(row, num_rows) ? row : num_rows;
  }
}

// `rows` is sorted. The threads at the start of each of its runs do the work.
template <typename Update>
__global__ void UpdateRowsKernel(int num_items, int num_rows, int width,
                                 const int* __restrict__ rows,
                                 const int* __restrict__ items, Update update) {
  GPU_1D_KERNEL_LOOP(index, num_items * width) {
    const int first = index / width;
    const int row = rows[first];
    if (row == num_rows || (first > 0 && rows[first - 1] == row)) continue;
    int end = first + 1;
    while (end < num_items && rows[end] == row) ++end;
    update(row, index % width, items + first, items + end);
  }
}

template <typename T, typename Term>
struct StoreSum {
  __device__ void operator()(int64_t row, int col, const int* item,
                             const int* end) const {
    auto sum = term(*item, col);
    while (++item != end) sum = sum + term(*item, col);
    output[row * width + col] = static_cast<T>(sum);
  }

  Term term;
  int64_t width;
  T* output;
};

}  // namespace detail

// Scatters items to the rows of a [num_rows, width] matrix, deterministically.
// The device functor `row_of(item)` gives an item's row. An item whose row is
// out of range is dropped.
//
// The device functor `update(row, col, first, end)` is called once for each
// element of each row that has items. [first, end) lists them in ascending
// order. One thread takes that whole list, so where a few rows get most of the
// items, UnsortedSegmentFunctor is faster.
template <typename RowOf, typename Update>
absl::Status GpuOrderedScatter(OpKernelContext* context, int64_t num_items,
                               int64_t num_rows, int64_t width,
                               const RowOf& row_of, const Update& update) {
  if (num_items == 0 || num_rows == 0 || width == 0) return absl::OkStatus();
  constexpr int kMaxInt = std::numeric_limits<int>::max();
  if (num_items * width > kMaxInt || num_rows > kMaxInt) {
    return absl::InvalidArgumentError("Cannot scatter 2^31 terms on the GPU.");
  }

  Tensor scratch;
  TF_RETURN_IF_ERROR(
      context->allocate_temp(DT_INT32, TensorShape({3, num_items}), &scratch));
  int* rows = scratch.flat<int>().data();
  int* sorted_rows = rows + num_items;
  int* sorted_items = sorted_rows + num_items;

  const Eigen::GpuDevice& d = context->eigen_gpu_device();
  auto find_rows = detail::FindRowsKernel<RowOf>;
  GpuLaunchConfig config = GetGpuLaunchConfig(num_items, d, find_rows, 0, 0);
  TF_RETURN_IF_ERROR(GpuLaunchKernel(find_rows, config.block_count,
                                     config.thread_per_block, 0, d.stream(),
                                     num_items, num_rows, row_of, rows));
  // The sort is stable.
  TF_RETURN_IF_ERROR(GpuRadixSort(context, num_items, rows, sorted_rows,
                                  static_cast<const int*>(nullptr),
                                  sorted_items, Log2Ceiling64(num_rows + 1)));
  auto update_rows = detail::UpdateRowsKernel<Update>;
  config = GetGpuLaunchConfig(num_items * width, d, update_rows, 0, 0);
  return GpuLaunchKernel(update_rows, config.block_count,
                         config.thread_per_block, 0, d.stream(), num_items,
                         num_rows, width, sorted_rows, sorted_items, update);
}

// Sets each element of `output`, which is [num_rows, width], to the sum of
// `term(item, col)` over its row's items. The sum has the type of the terms.
template <typename T, typename RowOf, typename Term>
absl::Status GpuOrderedScatterSum(OpKernelContext* context, int64_t num_items,
                                  int64_t num_rows, int64_t width,
                                  const RowOf& row_of, const Term& term,
                                  T* output) {
  context->eigen_gpu_device().memset(output, 0, num_rows * width * sizeof(T));
  return GpuOrderedScatter(context, num_items, num_rows, width, row_of,
                           detail::StoreSum<T, Term>{term, width, output});
}

}  // namespace tensorflow

#endif  // GOOGLE_CUDA
