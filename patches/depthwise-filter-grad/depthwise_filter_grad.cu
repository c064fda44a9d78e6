// The GPU entry points of DepthwiseConv2dNativeBackpropFilter.

#include "tensorflow/core/kernels/deterministic/nn/depthwise_filter_grad_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(depthwise_filter_f16, TreeKernel<SeveralTaps<Half>>)
GPU_ENTRY(depthwise_filter_bf16, TreeKernel<SeveralTaps<BFloat16>>)
GPU_ENTRY(depthwise_filter_f32, TreeKernel<SeveralTaps<float>>)
GPU_ENTRY(depthwise_filter_f64, TreeKernel<SeveralTaps<double>>)

}  // namespace deterministic
}  // namespace tensorflow
