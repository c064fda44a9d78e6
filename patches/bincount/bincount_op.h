// The deterministic Bincount and DenseBincount.

#pragma once

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Each checks its op's inputs and computes its output, on the op's device.
void Bincount(OpKernelContext* context);
void DenseBincount(OpKernelContext* context, bool binary_output);

}  // namespace deterministic
}  // namespace tensorflow
