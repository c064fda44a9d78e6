// The deterministic MaxPoolGradWithArgmax.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_MAX_POOL_ARGMAX_GRAD_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_MAX_POOL_ARGMAX_GRAD_OP_H_

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void MaxPoolGradWithArgmax(OpKernelContext* context,
                           bool include_batch_in_index);

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_MAX_POOL_ARGMAX_GRAD_OP_H_
