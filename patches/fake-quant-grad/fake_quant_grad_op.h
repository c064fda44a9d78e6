// The deterministic gradients of FakeQuantWithMinMaxVars, whole and by channel.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_FAKE_QUANT_GRAD_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_FAKE_QUANT_GRAD_OP_H_

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its outputs, on the op's device.
void FakeQuantGradient(OpKernelContext* context, int first_level,
                       int last_level, bool per_channel);

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_FAKE_QUANT_GRAD_OP_H_
