// The GPU entry points of the gradients of fake quantization.

#include "tensorflow/core/kernels/deterministic/nn/fake_quant.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/tree_gpu.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(fake_quant_nudge, ForEachKernel<NudgeRanges>)
GPU_ENTRY(fake_quant_f32, TreeKernel<QuantTerms>)

}  // namespace deterministic
}  // namespace tensorflow
