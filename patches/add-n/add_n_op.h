// The deterministic AddN, for real and complex floating-point types.

#pragma once

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void AddN(OpKernelContext* context);

}  // namespace deterministic
}  // namespace tensorflow
