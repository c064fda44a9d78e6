// The deterministic AdjustContrastv2.

#pragma once

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void AdjustContrastv2(OpKernelContext* context);

}  // namespace deterministic
}  // namespace tensorflow
