// Takes over CropAndResizeGradImage and CropAndResizeGradBoxes.

#include <functional>
#include <string>
#include <utility>

#include "tensorflow/core/kernels/deterministic/ops/crop_and_resize_grad_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

Takeover image("CropAndResizeGradImage", [](OpKernelConstruction* node) {
  const std::string method = Attribute<std::string>(node, "method");
  return NewAsyncKernel(
      node, [=](OpKernelContext* context, std::function<void()> done) {
        CropAndResizeGradImage(context, method, std::move(done));
      });
});

Takeover boxes("CropAndResizeGradBoxes", [](OpKernelConstruction* node) {
  return NewAsyncKernel(node, CropAndResizeGradBoxes);
});

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
