// Takes over AdjustContrastv2.

#include "tensorflow/core/kernels/deterministic/ops/adjust_contrast_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

namespace tensorflow {
namespace deterministic {
namespace {

Takeover contrast("AdjustContrastv2", [](OpKernelConstruction* node) {
  return NewKernel(node, AdjustContrastv2);
});

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
