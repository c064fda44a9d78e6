// The GPU entry points of DebugNumericSummaryV2.

#include "tensorflow/core/kernels/deterministic/math/health.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/tree_gpu.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(health_16, TreeKernel<Kinds<int16_t>>)
GPU_ENTRY(health_32, TreeKernel<Kinds<int32_t>>)
GPU_ENTRY(health_64, TreeKernel<Kinds<int64_t>>)
GPU_ENTRY(health_sums, TreeKernel<Stored<int32_t>>)
GPU_ENTRY(health_write_f32, ForEachKernel<WriteSummary<float>>)
GPU_ENTRY(health_write_f64, ForEachKernel<WriteSummary<double>>)

}  // namespace deterministic
}  // namespace tensorflow
