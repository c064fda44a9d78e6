// The GPU entry points of the fixed tree.

#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/tree_gpu.h"

namespace tensorflow {
namespace deterministic {

#define ENTRIES(name, T)                 \
  GPU_ENTRY(name, TreeKernel<Stored<T>>) \
  GPU_ENTRY(name##_narrow, ForEachKernel<NarrowSums<T>>)

ENTRIES(tree_f16, Half)
ENTRIES(tree_f32, float)
ENTRIES(tree_f64, double)
GPU_ENTRY(tree_bf16_narrow, ForEachKernel<NarrowSums<BFloat16>>)

}  // namespace deterministic
}  // namespace tensorflow
