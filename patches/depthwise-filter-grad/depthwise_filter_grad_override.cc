// Overrides DepthwiseConv2dNativeBackpropFilter.

#include <string>
#include <vector>

#include "tensorflow/core/kernels/deterministic/nn/depthwise_filter_grad_cpu.h"
#include "tensorflow/core/kernels/deterministic/nn/depthwise_filter_grad_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/ops/op_windows.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct FilterGrad {
  static void Run(OpKernelContext* context, const Sliding& sliding,
                  const Windows& windows, int64_t multiplier) {
    TreeShape shape = AlongAxis(context->input(2), sliding.channel_axis());
    shape.groups = windows.y.taps * windows.x.taps;
    AnyDevice device(context);
    const SumOf<T>* sums =
        SumTaps(device, shape,
                DepthwiseTerms<T>{windows, multiplier, sliding.channels_first,
                                  Input<T>(context, 0), Input<T>(context, 2)});
    device.ForEach(shape.groups * shape.channels,
                   NarrowSums<T>{sums, Output<T>(context, 0)});
  }
};

void DepthwiseFilterGrad(OpKernelContext* context, const Sliding& sliding) {
  OP_REQUIRES_OK(context, CheckVector("filter_sizes", context->input(1), 4));
  const int32_t* size = Input<int32_t>(context, 1);
  Tensor* output = nullptr;
  OP_REQUIRES_OK(context, AllocateOutput(context, {size, size + 4}, &output));
  Windows windows;
  OP_REQUIRES_OK(context, Slide(sliding, context->input(0), size[0], size[1],
                                context->input(2), size[3], &windows));
  OP_REQUIRES(context, size[2] == windows.channels,
              WrongShape("The filter", *output, "have the ", windows.channels,
                         " channels of the input"));
  if (output->NumElements() == 0) return;
  Dispatch<FilterGrad, Floats>(context, output->dtype(), sliding, windows,
                               int64_t{size[3]});
}

OpKernel* Make(OpKernelConstruction* node) {
  using Numbers = std::vector<int32_t>;
  const std::string padding = Attribute<std::string>(node, "padding");
  // Stock's kernels take no notice of `dilations` on these versions.
  const Sliding sliding{Attribute<Numbers>(node, "strides"),
                        {1, 1, 1, 1},
                        padding == "SAME",
                        padding == "EXPLICIT"
                            ? Attribute<Numbers>(node, "explicit_paddings")
                            : Numbers(),
                        HasChannelsFirst(node)};
  return NewKernel(node, [=](OpKernelContext* context) {
    DepthwiseFilterGrad(context, sliding);
  });
}

KernelOverride filter("DepthwiseConv2dNativeBackpropFilter", Make);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
