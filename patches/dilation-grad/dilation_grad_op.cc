#include "tensorflow/core/kernels/deterministic/ops/dilation_grad_op.h"

#include "tensorflow/core/kernels/deterministic/nn/dilation.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/ops/op_windows.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct DilationGrad {
  static void Run(OpKernelContext* context, DilationGradientOf which,
                  const Windows& windows) {
    const DilationScore<T> score{Input<T>(context, 0), Input<T>(context, 1)};
    const T* grad = Input<T>(context, 2);
    AnyDevice device(context);
    if (which == DilationGradientOf::kInput) {
      DilationInputGrad(device, windows, score, grad, Output<T>(context, 0));
    } else {
      DilationFilterGrad(device, windows, score, grad, Output<T>(context, 0));
    }
  }
};

}  // namespace

void Dilation2DBackprop(OpKernelContext* context, DilationGradientOf which,
                        const std::vector<int32_t>& strides,
                        const std::vector<int32_t>& rates,
                        bool padding_is_same) {
  const Tensor& input = context->input(0);
  const Tensor& filter = context->input(1);
  OP_REQUIRES(context, filter.dims() == 3,
              WrongShape("filter", filter, "be 3-D"));
  Windows windows;
  OP_REQUIRES_OK(context, Slide({strides, rates, padding_is_same, {}, false},
                                input, filter.dim_size(0), filter.dim_size(1),
                                context->input(2), 1, &windows));
  OP_REQUIRES_OK(context, CheckWinnersFit(windows));
  OP_REQUIRES(context, filter.dim_size(2) == windows.channels,
              WrongShape("filter", filter, "have the ", windows.channels,
                         " channels of the input"));

  const Tensor& like = which == DilationGradientOf::kInput ? input : filter;
  Tensor* output = nullptr;
  OP_REQUIRES_OK(context, context->allocate_output(0, like.shape(), &output));
  if (output->NumElements() == 0) return;
  Dispatch<DilationGrad, Floats>(context, input.dtype(), which, windows);
}

}  // namespace deterministic
}  // namespace tensorflow
