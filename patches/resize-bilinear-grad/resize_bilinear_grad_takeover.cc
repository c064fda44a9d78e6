// Takes over ResizeBilinearGrad.

#include "tensorflow/core/kernels/deterministic/ops/resize_bilinear_grad_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

Takeover takeover("ResizeBilinearGrad", [](OpKernelConstruction* node) {
  const bool align_corners = Attribute<bool>(node, "align_corners");
  const bool half_pixel_centers = Attribute<bool>(node, "half_pixel_centers");
  return NewKernel(node, [=](OpKernelContext* context) {
    ResizeBilinearGrad(context, align_corners, half_pixel_centers);
  });
});

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
