// The deterministic MaxPoolGradWithArgmax.

#pragma once

#include <cstdint>
#include <vector>

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void MaxPoolGradWithArgmax(OpKernelContext* context,
                           const std::vector<int32_t>& size,
                           const std::vector<int32_t>& strides,
                           bool include_batch_in_index);

}  // namespace deterministic
}  // namespace tensorflow
