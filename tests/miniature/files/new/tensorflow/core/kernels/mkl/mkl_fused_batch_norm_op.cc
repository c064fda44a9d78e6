#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/image/marker.h"
#include "tensorflow/core/util/tensor_format.h"

namespace tensorflow {

class MklFusedBatchNormGradOp : public OpKernel {
 public:
  static constexpr bool native_format = true;

  explicit MklFusedBatchNormGradOp(OpKernelConstruction* context)
      : OpKernel(context) {
    epsilon_ = Attribute<float>(context, "epsilon");
    is_training_ = Attribute<bool>(context, "is_training");
    tensor_format_ = Attribute<std::string>(context, "data_format") == "NCHW"
                         ? FORMAT_NCHW
                         : FORMAT_NHWC;
  }

  void Compute(OpKernelContext* context) override {
    // Only the patch computes anything.
    DOES_NOT_COMPUTE(context);
  }

 private:
  float epsilon_;
  bool is_training_;
  TensorFormat tensor_format_;
};

#define REGISTER_TWIN(op)                               \
  REGISTER_KERNEL_BUILDER(Name("_MklNative" op)         \
                              .Device(DEVICE_CPU)       \
                              .Label("MklNameChangeOp") \
                              .Priority(1),             \
                          MklFusedBatchNormGradOp)

REGISTER_TWIN("FusedBatchNormGrad");
REGISTER_TWIN("FusedBatchNormGradV2");
REGISTER_TWIN("FusedBatchNormGradV3");

}  // namespace tensorflow
