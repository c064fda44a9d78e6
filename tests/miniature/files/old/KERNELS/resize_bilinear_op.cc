#define EIGEN_USE_THREADS

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/image_resizer_state.h"
#include "tensorflow/core/kernels/marker.h"
#include "tensorflow/core/lib/core/status.h"
#include "tensorflow/core/platform/logging.h"

namespace tensorflow {

// Never registered: it is here for an anchor to match by mistake.
template <typename Device, typename T>
class ResizeBilinearOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    ImageResizerState state(false, false);
    state.ValidateAndCreateOutput(context, context->input(0));
    if (!context->status().ok()) return;
  }
};

template <typename Device, typename T>
class ResizeBilinearOpGrad : public OpKernel {
 public:
  explicit ResizeBilinearOpGrad(OpKernelConstruction* context)
      : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("align_corners", &align_corners_));
    OP_REQUIRES_OK(
        context, context->GetAttr("half_pixel_centers", &half_pixel_centers_));
  }

  void Compute(OpKernelContext* context) override {
    ImageResizerGradientState state(align_corners_, half_pixel_centers_);
    state.ValidateAndCreateOutput(context, context->input(0),
                                  context->input(1));

    if (!context->status().ok()) return;

    context->SetStatus(Marker<Device, T>::Fill(context, state.output));
  }

 private:
  bool align_corners_;
  bool half_pixel_centers_;
};

#define REGISTER(device, T)                                            \
  REGISTER_KERNEL_BUILDER(OUTRANKING("ResizeBilinearGrad", device, T), \
                          ResizeBilinearOpGrad<device##Device, T>);

REGISTER(CPU, Eigen::half)
REGISTER(CPU, float)
REGISTER(CPU, double)

#if GOOGLE_CUDA
REGISTER(GPU, float)
REGISTER(GPU, double)
#endif

}  // namespace tensorflow
