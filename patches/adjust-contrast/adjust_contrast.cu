// The GPU entry points of AdjustContrastv2.

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/image/contrast.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(contrast_means, ForEachCellKernel<SpreadMeans>)
GPU_ENTRY(contrast_f16, ForEachCellKernel<StretchContrast<Half>>)
GPU_ENTRY(contrast_f32, ForEachCellKernel<StretchContrast<float>>)

}  // namespace deterministic
}  // namespace tensorflow
