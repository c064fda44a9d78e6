// The GPU entry points of the ordered scatter.

#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/scatter_gpu.h"

namespace tensorflow {
namespace deterministic {

#define ENTRIES(name, T)                                   \
  GPU_ENTRY(name##_start, ForEachCellKernel<StartRows<T>>) \
  GPU_SCATTER_ENTRIES(name, Rows<T>, T)

GPU_ENTRY(scatter_key_items, ForEachKernel<KeyItems>)
ENTRIES(scatter_f16, Half)
ENTRIES(scatter_bf16, BFloat16)
ENTRIES(scatter_f32, float)
ENTRIES(scatter_f64, double)
ENTRIES(scatter_i32, int32_t)

}  // namespace deterministic
}  // namespace tensorflow
