// The GPU entry points of Bincount and DenseBincount.

#include "tensorflow/core/kernels/deterministic/math/bins_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(bincount_count, CountTile)
GPU_ENTRY(bincount_store_i32, ForEachCellKernel<StoreCounts<int32_t>>)
GPU_ENTRY(bincount_store_f32, ForEachCellKernel<StoreCounts<float>>)

}  // namespace deterministic
}  // namespace tensorflow
