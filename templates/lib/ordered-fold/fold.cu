// The GPU entry points of the ordered fold.

#include "tensorflow/core/kernels/deterministic/fold_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

#define ENTRIES(name, T)                          \
  GPU_ENTRY(name, ForEachShareKernel<FoldRow<T>>) \
  GPU_ENTRY(name##_ones, ForEachCellKernel<FillWithOnes<T>>)

ENTRIES(fold_f16, Half)
ENTRIES(fold_bf16, BFloat16)
ENTRIES(fold_f32, float)
ENTRIES(fold_f64, double)
GPU_ENTRY(fold_last_u8, ForEachShareKernel<KeepLast<uint8_t>>)
GPU_ENTRY(fold_last_u32, ForEachShareKernel<KeepLast<uint32_t>>)

}  // namespace deterministic
}  // namespace tensorflow
