#include "tensorflow/core/kernels/image/marker.h"
#include "tensorflow/core/util/determinism.h"

namespace tensorflow {
namespace functor {

template <typename T>
struct FusedBatchNormFreezeGrad {
  void operator()(OpKernelContext* context, const Tensor& y_backprop_input,
                  const Tensor& x_input, const Tensor& scale_input,
                  const Tensor& pop_mean_input,
                  const Tensor& pop_variance_input, float epsilon,
                  Tensor* x_backprop_output, Tensor* scale_backprop_output,
                  Tensor* offset_backprop_output) {
    OP_REQUIRES(context, !OpDeterminismRequired(),
                errors::Unimplemented("No determinism in the miniature."));
    DOES_NOT_COMPUTE(context);
  }
};

}  // namespace functor

void FreezeGradOnGpu(OpKernelContext* c, float epsilon) {
  const TensorShape& depth = c->input(2).shape();
  for (int unused = 3; unused < c->num_outputs(); ++unused) {
    Output(c, unused, {0});
  }
  WithTypeOf<Eigen::half, float>(c, 0, [&](auto zero) {
    functor::FusedBatchNormFreezeGrad<decltype(zero)>()(
        c, c->input(0), c->input(1), c->input(2), c->input(3), c->input(4),
        epsilon, Output(c, 0, c->input(0).shape()), Output(c, 1, depth),
        Output(c, 2, depth));
  });
}

}  // namespace tensorflow
