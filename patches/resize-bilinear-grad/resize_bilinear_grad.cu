// The GPU entry points of ResizeBilinearGrad.

#include "tensorflow/core/kernels/deterministic/gather_gpu.h"
#include "tensorflow/core/kernels/deterministic/image/resize_grad.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(resize_bilinear_layout, ForEachKernel<FillResizeLayout<Bilinear>>)
GPU_GATHER_ENTRIES(resize_bilinear_f16, Bilinear, ResizeLayout, float, Half)
GPU_GATHER_ENTRIES(resize_bilinear_f32, Bilinear, ResizeLayout, float, float)
GPU_GATHER_ENTRIES(resize_bilinear_f64, Bilinear, ResizeLayout, float, double)

}  // namespace deterministic
}  // namespace tensorflow
