// The GPU entry points of the gradients of Dilation2D.

#include "tensorflow/core/kernels/deterministic/nn/dilation.h"
#include "tensorflow/core/kernels/deterministic/nn/winner_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/tree_gpu.h"

namespace tensorflow {
namespace deterministic {

#define ENTRIES(name, T)                                                      \
  GPU_ENTRY(name##_winners, ForEachCellKernel<FindWinners<DilationScore<T>>>) \
  GPU_ENTRY(name##_filter, TreeKernel<DilationFilterTerms<T>>)

ENTRIES(dilation_f16, Half)
ENTRIES(dilation_bf16, BFloat16)
ENTRIES(dilation_f32, float)
ENTRIES(dilation_f64, double)

}  // namespace deterministic
}  // namespace tensorflow
