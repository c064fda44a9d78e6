// A kernel that holds stock's and ours, and chooses between them at each call.

#pragma once

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {

// Either kernel may be asynchronous, and either constructor may refuse.
// Where stock's is asynchronous ours should be too, or a call blocks a thread.
OpKernel* NewSwitchKernel(OpKernelConstruction* context,
                          kernel_factory::OpKernelFactory& stock_factory,
                          const KernelOverride& with, Tally* tally);

}  // namespace deterministic
}  // namespace tensorflow
