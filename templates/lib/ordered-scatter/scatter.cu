// The GPU entry points of the ordered scatter.

#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/scatter_gpu.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(scatter_list_items, ForEachKernel<ListItems<RowOfItem>>)
GPU_SCATTER_ENTRIES(scatter_f16, Rows<Half>, Half)
GPU_SCATTER_ENTRIES(scatter_bf16, Rows<BFloat16>, BFloat16)
GPU_SCATTER_ENTRIES(scatter_f32, Rows<float>, float)
GPU_SCATTER_ENTRIES(scatter_f64, Rows<double>, double)
GPU_SCATTER_ENTRIES(scatter_i32, Rows<int32_t>, int32_t)

}  // namespace deterministic
}  // namespace tensorflow
