// The GPU entry points of the gradient of a window's maximum.

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/nn/winner_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(gather_wins_f16, ForEachCellKernel<GatherWins<Half>>)
GPU_ENTRY(gather_wins_bf16, ForEachCellKernel<GatherWins<BFloat16>>)
GPU_ENTRY(gather_wins_f32, ForEachCellKernel<GatherWins<float>>)
GPU_ENTRY(gather_wins_f64, ForEachCellKernel<GatherWins<double>>)

}  // namespace deterministic
}  // namespace tensorflow
