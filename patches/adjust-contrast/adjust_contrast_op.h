// The deterministic AdjustContrastv2.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_ADJUST_CONTRAST_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_ADJUST_CONTRAST_OP_H_

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void AdjustContrastv2(OpKernelContext* context);

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_ADJUST_CONTRAST_OP_H_
