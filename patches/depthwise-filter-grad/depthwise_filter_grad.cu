// The GPU entry points of DepthwiseConv2dNativeBackpropFilter.

#include "tensorflow/core/kernels/deterministic/nn/depthwise_filter_grad.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/tree_gpu.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(depthwise_filter_f16, TreeKernel<DepthwiseTerms<Half>>)
GPU_ENTRY(depthwise_filter_bf16, TreeKernel<DepthwiseTerms<BFloat16>>)
GPU_ENTRY(depthwise_filter_f32, TreeKernel<DepthwiseTerms<float>>)
GPU_ENTRY(depthwise_filter_f64, TreeKernel<DepthwiseTerms<double>>)

}  // namespace deterministic
}  // namespace tensorflow
