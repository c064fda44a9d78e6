// The GPU entry points that the scatter ops need besides the scatter and fold.

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/math/scatter_nd.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(scatter_flatten_indices, ForEachCellKernel<FlattenIndices>)
GPU_ENTRY(scatter_repeat_bytes, ForEachCellKernel<RepeatBytes>)

}  // namespace deterministic
}  // namespace tensorflow
