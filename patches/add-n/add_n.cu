// The GPU entry points of AddN.

#include "tensorflow/core/kernels/deterministic/math/add_n_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(add_n_f16, ForEachKernel<AddPass<Half>>)
GPU_ENTRY(add_n_bf16, ForEachKernel<AddPass<BFloat16>>)
GPU_ENTRY(add_n_f32, ForEachKernel<AddPass<float>>)
GPU_ENTRY(add_n_f64, ForEachKernel<AddPass<double>>)

}  // namespace deterministic
}  // namespace tensorflow
