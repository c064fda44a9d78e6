// The GPU entry point of ResamplerGrad.

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/image/resampler.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(resampler_trace, ForEachKernel<TraceSample>)

}  // namespace deterministic
}  // namespace tensorflow
