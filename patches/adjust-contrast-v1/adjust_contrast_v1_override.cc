// Overrides AdjustContrast.

#include "tensorflow/core/kernels/deterministic/image/contrast_v1.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/kernels/deterministic/overlay/steps.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct Contrast {
  static void Run(OpKernelContext* context) {
    const Tensor& images = context->input(0);
    Tensor floats;
    OP_REQUIRES_OK(context,
                   context->allocate_temp(DT_FLOAT, images.shape(), &floats));
    AnyDevice device(context);
    device.ForEachCell(
        1, images.NumElements(),
        ToFloats<T>{DataOf<const T>(images), DataOf<float>(floats)});
    const Tensor output =
        Steps(context)("AdjustContrastv2", {floats, context->input(1)});
    device.ForEachCell(1, images.NumElements(),
                       Clip{Input<float>(context, 2), Input<float>(context, 3),
                            DataOf<float>(output)});
    context->set_output(0, output);
  }
};

void AdjustContrast(OpKernelContext* context) {
  OP_REQUIRES_OK(context, CheckRank("min_value", context->input(2), 0));
  OP_REQUIRES_OK(context, CheckRank("max_value", context->input(3), 0));
  using Pixels =
      Types<DT_UINT8, DT_INT8, DT_INT16, DT_INT32, DT_FLOAT, DT_DOUBLE>;
  Dispatch<Contrast, Pixels>(context, context->input(0).dtype());
}

KernelOverride ours("AdjustContrast", [](OpKernelConstruction* node) {
  return NewKernel(node, AdjustContrast);
});

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
