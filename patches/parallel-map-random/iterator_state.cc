// Looks into an iterator's state on its way to a checkpoint, and back.

#include <string>
#include <vector>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/variant.h"
#include "tensorflow/core/framework/variant_tensor_data.h"

namespace tensorflow {
namespace deterministic {
namespace {

std::vector<Tensor> PartsOf(const Variant& variant) {
  VariantTensorData data;
  variant.Encode(&data);
  return data.tensors();
}

// Old versions write such a state with no error, and abort when they read it.
bool HoldsDataset(const Tensor& tensor) {
  if (tensor.dtype() != DT_VARIANT) return false;
  for (int64_t i = 0; i < tensor.NumElements(); ++i) {
    const Variant& variant = tensor.flat<Variant>()(i);
    if (variant.TypeName() == "tensorflow::DatasetVariantWrapper") return true;
    for (const Tensor& part : PartsOf(variant)) {
      if (HoldsDataset(part)) return true;
    }
  }
  return false;
}

struct IteratorStateKernel : OpKernel {
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& saved = context->input(0);
    // +det.3 saved an eager iterator as the last of several in an optional.
    std::vector<Tensor> parts;
    if (saved.NumElements() == 1) {
      const Variant& only = saved.flat<Variant>()(0);
      if (only.TypeName() == "tensorflow::data::Optional")
        parts = PartsOf(only);
    }
    context->set_output(0, parts.empty() ? saved : parts.back());
  }
};

struct SavableKernel : OpKernel {
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES(context, !HoldsDataset(context->input(0)),
                errors::FailedPrecondition(
                    "This TensorFlow cannot save an iterator in the middle of "
                    "a dataset whose elements are datasets."));
    context->set_output(0, context->input(0));
  }
};

REGISTER_OP("SamebitsIteratorState")
    .Input("saved: variant")
    .Output("state: variant")
    .SetShapeFn(shape_inference::UnknownShape);
REGISTER_KERNEL_BUILDER(Name("SamebitsIteratorState").Device(DEVICE_CPU),
                        IteratorStateKernel);

REGISTER_OP("SamebitsSavable")
    .Input("state: variant")
    .Output("same: variant")
    .SetShapeFn(shape_inference::UnchangedShape);
REGISTER_KERNEL_BUILDER(Name("SamebitsSavable").Device(DEVICE_CPU),
                        SavableKernel);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
