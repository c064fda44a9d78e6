// The deterministic FusedBatchNormGrad, V1 to V3, with is_training=False.

#pragma once

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its outputs, on the op's device.
void FrozenBatchNormGrad(OpKernelContext* context, float epsilon,
                         bool channels_first);

}  // namespace deterministic
}  // namespace tensorflow
