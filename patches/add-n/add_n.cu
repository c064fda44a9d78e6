// The GPU entry points of AddN.

#include "tensorflow/core/kernels/deterministic/math/add_n_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

#define ENTRIES(name, T)                             \
  GPU_ENTRY(name, ForEachShareKernel<AddPass<T, 1>>) \
  GPU_ENTRY(name##_wide, ForEachShareKernel<AddPass<T, kPackLanes>>)

ENTRIES(add_n_f16, Half)
ENTRIES(add_n_bf16, BFloat16)
ENTRIES(add_n_f32, float)
ENTRIES(add_n_f64, double)

}  // namespace deterministic
}  // namespace tensorflow
