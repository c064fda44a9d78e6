// The deterministic AddN, for real and complex floating-point types.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_ADD_N_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_ADD_N_OP_H_

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void AddN(OpKernelContext* context);

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_ADD_N_OP_H_
