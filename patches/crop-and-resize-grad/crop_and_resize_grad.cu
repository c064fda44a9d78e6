// The GPU entry points of CropAndResizeGradImage and CropAndResizeGradBoxes.

#include "tensorflow/core/kernels/deterministic/gather_gpu.h"
#include "tensorflow/core/kernels/deterministic/group_gpu.h"
#include "tensorflow/core/kernels/deterministic/image/crop_boxes_grad_gpu.h"
#include "tensorflow/core/kernels/deterministic/image/crop_check.h"
#include "tensorflow/core/kernels/deterministic/image/crop_image_grad.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(crop_check_boxes, CheckBoxes)
GPU_ENTRY(crop_bilinear_taps, ForEachKernel<FillCropTaps<Bilinear>>)
GPU_ENTRY(crop_nearest_taps, ForEachKernel<FillCropTaps<Nearest>>)
GPU_ENTRY(crop_list_rows, ForEachKernel<ListItems<ImageRowOf>>)

GPU_GATHER_ENTRIES(crop_bilinear_f16, Bilinear, CropLayout, float, Half)
GPU_GATHER_ENTRIES(crop_bilinear_f32, Bilinear, CropLayout, float, float)
GPU_GATHER_ENTRIES(crop_bilinear_f64, Bilinear, CropLayout, float, double)
GPU_GATHER_ENTRIES(crop_nearest_f16, Nearest, CropLayout, float, Half)
GPU_GATHER_ENTRIES(crop_nearest_f32, Nearest, CropLayout, float, float)
GPU_GATHER_ENTRIES(crop_nearest_f64, Nearest, CropLayout, float, double)

GPU_ENTRY(crop_boxes_f16, SumBox<Half>)
GPU_ENTRY(crop_boxes_f32, SumBox<float>)
GPU_ENTRY(crop_boxes_f64, SumBox<double>)

}  // namespace deterministic
}  // namespace tensorflow
