// Takes over ResizeNearestNeighborGrad.

#include "tensorflow/core/kernels/deterministic/ops/resize_nearest_grad_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

Takeover takeover("ResizeNearestNeighborGrad", [](OpKernelConstruction* node) {
  const bool align_corners = Attribute<bool>(node, "align_corners");
  const bool half_pixel_centers = Attribute<bool>(node, "half_pixel_centers");
  return NewKernel(node, [=](OpKernelContext* context) {
    ResizeNearestNeighborGrad(context, align_corners, half_pixel_centers);
  });
});

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
