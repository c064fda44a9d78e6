// The deterministic gradients of CropAndResize.

#pragma once

#include <functional>
#include <string>

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Each checks its op's inputs, computes its output on the op's device, and
// then calls `done`. `method` is "bilinear" or "nearest".
void CropAndResizeGradImage(OpKernelContext* context, const std::string& method,
                            std::function<void()> done);
void CropAndResizeGradBoxes(OpKernelContext* context,
                            std::function<void()> done);

}  // namespace deterministic
}  // namespace tensorflow
