// The deterministic ResizeBilinearGrad.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_RESIZE_BILINEAR_GRAD_OP_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_RESIZE_BILINEAR_GRAD_OP_H_

namespace tensorflow {

class OpKernelContext;

namespace deterministic {

// Checks the op's inputs and computes its output, on the CPU or the GPU.
void ResizeBilinearGrad(OpKernelContext* context, bool align_corners,
                        bool half_pixel_centers);

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_RESIZE_BILINEAR_GRAD_OP_H_
