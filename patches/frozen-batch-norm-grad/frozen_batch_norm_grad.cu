// The GPU entry points of FusedBatchNormGrad with is_training=False.

#include "tensorflow/core/kernels/deterministic/nn/frozen_batch_norm.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/tree_gpu.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(frozen_norm_gain, ForEachKernel<FindNormGain>)
GPU_ENTRY(frozen_norm_f16, TreeKernel<FrozenNormTerms<Half>>)
GPU_ENTRY(frozen_norm_bf16, TreeKernel<FrozenNormTerms<BFloat16>>)
GPU_ENTRY(frozen_norm_f32, TreeKernel<FrozenNormTerms<float>>)
GPU_ENTRY(frozen_norm_finish, ForEachKernel<FinishNormSums>)

}  // namespace deterministic
}  // namespace tensorflow
