// The GPU entry points of ResizeNearestNeighborGrad.

#include "tensorflow/core/kernels/deterministic/gather_gpu.h"
#include "tensorflow/core/kernels/deterministic/image/resize_grad.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(resize_nearest_layout, ForEachKernel<FillResizeLayout<Nearest>>)
GPU_GATHER_ENTRIES(resize_nearest_f16, Nearest, ResizeLayout, Half, Half)
GPU_GATHER_ENTRIES(resize_nearest_bf16, Nearest, ResizeLayout, BFloat16,
                   BFloat16)
GPU_GATHER_ENTRIES(resize_nearest_f32, Nearest, ResizeLayout, float, float)
GPU_GATHER_ENTRIES(resize_nearest_f64, Nearest, ResizeLayout, double, double)

}  // namespace deterministic
}  // namespace tensorflow
