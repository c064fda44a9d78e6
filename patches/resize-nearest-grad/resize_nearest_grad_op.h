// The deterministic ResizeNearestNeighborGrad.

#pragma once

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void ResizeNearestNeighborGrad(OpKernelContext* context, bool align_corners,
                               bool half_pixel_centers);

}  // namespace deterministic
}  // namespace tensorflow
