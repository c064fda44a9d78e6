// The deterministic gradients of FakeQuantWithMinMaxVars, whole and by channel.

#pragma once

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its outputs, on the op's device.
void FakeQuantGradient(OpKernelContext* context, int first_level,
                       int last_level, bool per_channel);

}  // namespace deterministic
}  // namespace tensorflow
