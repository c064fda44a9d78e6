// The deterministic gradients of Dilation2D.

#pragma once

#include <cstdint>
#include <vector>

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

enum class DilationGradientOf { kInput, kFilter };

// Checks the op's inputs and computes its output, on the op's device.
void Dilation2DBackprop(OpKernelContext* context, DilationGradientOf which,
                        const std::vector<int32_t>& strides,
                        const std::vector<int32_t>& rates,
                        bool padding_is_same);

}  // namespace deterministic
}  // namespace tensorflow
