// The deterministic Bincount and DenseBincount.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_BINCOUNT_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_BINCOUNT_OP_H_

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Each checks its op's inputs and computes its output, on the op's device.
void Bincount(OpKernelContext* context);
void DenseBincount(OpKernelContext* context, bool binary_output);

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_BINCOUNT_OP_H_
