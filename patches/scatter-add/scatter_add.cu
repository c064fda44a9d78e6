// The GPU entry points of ScatterNd, TensorScatterAdd and ResourceScatterAdd.

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/math/scatter_nd.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(scatter_flatten_indices, ForEachCellKernel<FlattenIndices>)
GPU_ENTRY(scatter_repeat_words, ForEachCellKernel<RepeatWords>)

}  // namespace deterministic
}  // namespace tensorflow
