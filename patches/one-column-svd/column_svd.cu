// The GPU entry points of the SVD of one column.

#include "tensorflow/core/kernels/deterministic/linalg/column_svd.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/tree_gpu.h"

namespace tensorflow {
namespace deterministic {

#define ENTRIES(name, T)                                   \
  GPU_ENTRY(name##_squares, TreeKernel<Squares<T>>)        \
  GPU_ENTRY(name##_lengths, ForEachKernel<TakeLengths<T>>) \
  GPU_ENTRY(name##_u, ForEachCellKernel<FillU<T>>)

ENTRIES(svd_f32, float)
ENTRIES(svd_f64, double)

}  // namespace deterministic
}  // namespace tensorflow
