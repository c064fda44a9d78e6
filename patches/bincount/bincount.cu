// The GPU entry points of Bincount and DenseBincount.

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/math/bins.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(bincount_one_i32, ForEachKernel<SetToOne<int32_t>>)
GPU_ENTRY(bincount_one_f32, ForEachKernel<SetToOne<float>>)
GPU_ENTRY(bincount_cap_i32, ForEachCellKernel<CapAtOne<int32_t>>)
GPU_ENTRY(bincount_cap_f32, ForEachCellKernel<CapAtOne<float>>)

}  // namespace deterministic
}  // namespace tensorflow
