// The GPU entry points of softmax cross-entropy.

#include "tensorflow/core/kernels/deterministic/nn/cross_entropy.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/tree_gpu.h"

namespace tensorflow {
namespace deterministic {

#define ENTRIES(name, T)                                       \
  GPU_ENTRY(name##_broadcast, ForEachCellKernel<Broadcast<T>>) \
  GPU_ENTRY(name##_largest, TreeKernel<Stored<T, Largest>>)    \
  GPU_ENTRY(name##_exponentials, TreeKernel<Exponentials<T>>)  \
  GPU_ENTRY(name##_dense, TreeKernel<LossTerms<T, DenseLabels<T>>>)

ENTRIES(entropy_f16, Half)
ENTRIES(entropy_bf16, BFloat16)
ENTRIES(entropy_f32, float)
ENTRIES(entropy_f64, double)
GPU_ENTRY(entropy_f16_sparse, TreeKernel<LossTerms<Half, SparseLabels<Half>>>)
GPU_ENTRY(entropy_bf16_sparse,
          TreeKernel<LossTerms<BFloat16, SparseLabels<BFloat16>>>)
GPU_ENTRY(entropy_f32_sparse, TreeKernel<LossTerms<float, SparseLabels<float>>>)
GPU_ENTRY(entropy_labels, ForEachKernel<NarrowLabels>)
GPU_ENTRY(entropy_f32_logs, ForEachCellKernel<TakeLogs<float>>)
GPU_ENTRY(entropy_f64_logs, ForEachCellKernel<TakeLogs<double>>)

}  // namespace deterministic
}  // namespace tensorflow
