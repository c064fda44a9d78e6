// The GPU entry points of the first AdjustContrast.

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/image/contrast_v1.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(contrast_v1_u8, ForEachCellKernel<ToFloats<uint8_t>>)
GPU_ENTRY(contrast_v1_i8, ForEachCellKernel<ToFloats<int8_t>>)
GPU_ENTRY(contrast_v1_i16, ForEachCellKernel<ToFloats<int16_t>>)
GPU_ENTRY(contrast_v1_i32, ForEachCellKernel<ToFloats<int32_t>>)
GPU_ENTRY(contrast_v1_f32, ForEachCellKernel<ToFloats<float>>)
GPU_ENTRY(contrast_v1_f64, ForEachCellKernel<ToFloats<double>>)
GPU_ENTRY(contrast_v1_clip, ForEachCellKernel<Clip>)

}  // namespace deterministic
}  // namespace tensorflow
