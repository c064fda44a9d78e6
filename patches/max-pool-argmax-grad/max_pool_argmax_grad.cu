// The GPU entry points of MaxPoolGradWithArgmax.

#include "tensorflow/core/kernels/deterministic/nn/unpool_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(unpool_find_strays, ForEachShareKernel<FindStrays>)
GPU_ENTRY(unpool_f16, ForEachShareKernel<AskWindows<Half>>)
GPU_ENTRY(unpool_bf16, ForEachShareKernel<AskWindows<BFloat16>>)
GPU_ENTRY(unpool_f32, ForEachShareKernel<AskWindows<float>>)
GPU_ENTRY(unpool_f64, ForEachShareKernel<AskWindows<double>>)

}  // namespace deterministic
}  // namespace tensorflow
