// The deterministic MaxPoolGradWithArgmax.

#pragma once

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void MaxPoolGradWithArgmax(OpKernelContext* context,
                           bool include_batch_in_index);

}  // namespace deterministic
}  // namespace tensorflow
