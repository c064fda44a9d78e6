// The deterministic ResizeNearestNeighborGrad.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_RESIZE_NEAREST_GRAD_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_RESIZE_NEAREST_GRAD_OP_H_

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the op's device.
void ResizeNearestNeighborGrad(OpKernelContext* context, bool align_corners,
                               bool half_pixel_centers);

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_RESIZE_NEAREST_GRAD_OP_H_
