// The deterministic FusedBatchNormGrad, V1 to V3, with is_training=False.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_FROZEN_BATCH_NORM_GRAD_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_FROZEN_BATCH_NORM_GRAD_OP_H_

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its outputs, on the op's device.
void FrozenBatchNormGrad(OpKernelContext* context, float epsilon,
                         bool channels_first);

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_FROZEN_BATCH_NORM_GRAD_OP_H_
