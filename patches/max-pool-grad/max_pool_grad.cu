// The GPU entry points of MaxPoolGrad.

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/nn/max_pool_grad.h"
#include "tensorflow/core/kernels/deterministic/nn/winner_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(max_pool_f16, ForEachCellKernel<FindWinners<PoolScore<Half>>>)
GPU_ENTRY(max_pool_bf16, ForEachCellKernel<FindWinners<PoolScore<BFloat16>>>)
GPU_ENTRY(max_pool_f32, ForEachCellKernel<FindWinners<PoolScore<float>>>)
GPU_ENTRY(max_pool_f64, ForEachCellKernel<FindWinners<PoolScore<double>>>)

}  // namespace deterministic
}  // namespace tensorflow
