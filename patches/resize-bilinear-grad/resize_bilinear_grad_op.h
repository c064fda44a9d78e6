// The deterministic ResizeBilinearGrad.

#pragma once

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the CPU or the GPU.
void ResizeBilinearGrad(OpKernelContext* context, bool align_corners,
                        bool half_pixel_centers);

}  // namespace deterministic
}  // namespace tensorflow
