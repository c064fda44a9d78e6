// Overrides MaxPoolGrad and MaxPoolGradV2.

#include <string>
#include <vector>

#include "tensorflow/core/kernels/deterministic/nn/max_pool_grad.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/ops/op_windows.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {
namespace {

using Numbers = std::vector<int32_t>;

template <typename AnyDevice, typename T>
struct PoolGrad {
  static void Run(OpKernelContext* context, const Windows& windows) {
    AnyDevice device(context);
    const int32_t* winners =
        WinnersOf(device, windows, PoolScore<T>{Input<T>(context, 0)});
    AddWins(device, windows, winners, Input<T>(context, 2),
            Output<T>(context, 0));
  }
};

// V2 has its window and strides as inputs. Stock's constructor checks V1's.
void MaxPoolGrad(OpKernelContext* context, Numbers size, Sliding sliding) {
  if (context->num_inputs() == 5) {
    OP_REQUIRES(context,
                context->input(3).NumElements() == 4 &&
                    context->input(4).NumElements() == 4,
                errors::InvalidArgument("ksize and strides need four numbers"));
    size.assign(Input<int32_t>(context, 3), Input<int32_t>(context, 3) + 4);
    sliding.strides.assign(Input<int32_t>(context, 4),
                           Input<int32_t>(context, 4) + 4);
  }
  const Tensor& input = context->input(0);
  const int y = sliding.y_axis();
  Windows windows;
  for (int axis : {0, sliding.channel_axis()}) {
    OP_REQUIRES(context, size[axis] == 1 && sliding.strides[axis] == 1,
                errors::Unimplemented("A pool cannot span images or channels"));
  }
  OP_REQUIRES_OK(context, CheckShape("orig_output", context->input(1),
                                     context->input(2).shape()));
  OP_REQUIRES_OK(context, Slide(sliding, input, size[y], size[y + 1],
                                context->input(2), 1, &windows));
  OP_REQUIRES_OK(context, CheckWinnersFit(windows));
  Tensor* output = nullptr;
  OP_REQUIRES_OK(context, context->allocate_output(0, input.shape(), &output));
  if (output->NumElements() == 0) return;
  if (sliding.channels_first) {  // Each plane is then an image.
    windows.images *= windows.channels;
    windows.channels = 1;
  }
  Dispatch<PoolGrad, Floats>(context, input.dtype(), windows);
}

template <bool kIsV2>
OpKernel* Make(OpKernelConstruction* node) {
  if (!IsInexact(node, "T")) return nullptr;
  const Numbers size = kIsV2 ? Numbers() : Attribute<Numbers>(node, "ksize");
  const Sliding sliding{kIsV2 ? Numbers() : Attribute<Numbers>(node, "strides"),
                        {1, 1, 1, 1},
                        Attribute<std::string>(node, "padding") == "SAME",
                        {},
                        HasChannelsFirst(node)};
  return NewKernel(node, [=](OpKernelContext* context) {
    MaxPoolGrad(context, size, sliding);
  });
}

KernelOverride v1("MaxPoolGrad", Make<false>);
KernelOverride v2("MaxPoolGradV2", Make<true>);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
