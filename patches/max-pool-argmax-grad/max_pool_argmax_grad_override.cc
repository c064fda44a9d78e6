// Overrides MaxPoolGradWithArgmax.

#include <string>
#include <vector>

#include "tensorflow/core/kernels/deterministic/ops/max_pool_argmax_grad_op.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {
namespace {

using Numbers = std::vector<int32_t>;

// In a checkout, the op's own checks come before our kernel instead.
Status CheckPooledShape(OpKernelContext* context, const Numbers& size,
                        const Numbers& strides, bool is_same) {
  TF_RETURN_IF_ERROR(CheckRank("input", context->input(0), 4));
  if (size.size() != 4 || strides.size() != 4) {
    return errors::InvalidArgument("ksize and strides need four numbers");
  }
  if (size[0] != 1 || strides[0] != 1 || size[3] != 1) {
    return errors::Unimplemented("A pool cannot span images or channels");
  }
  TensorShape pooled = context->input(0).shape();
  for (int axis : {1, 2}) {
    const int64_t stride = strides[axis];
    const int64_t span = pooled.dim_size(axis) - (is_same ? 1 : size[axis]);
    if (stride < 1 || size[axis] < 1 || (span + stride) / stride < 0) {
      return errors::InvalidArgument("ksize and strides do not fit the input");
    }
    pooled.set_dim(axis, (span + stride) / stride);
  }
  TF_RETURN_IF_ERROR(CheckElements("grad", context->input(1), pooled));
  return CheckElements("argmax", context->input(2), pooled);
}

OpKernel* Make(OpKernelConstruction* node) {
  if (!IsInexact(node, "T")) return nullptr;
  const bool include_batch = Attribute<bool>(node, "include_batch_in_index");
  const Numbers size = Attribute<Numbers>(node, "ksize");
  const Numbers strides = Attribute<Numbers>(node, "strides");
  const bool is_same = Attribute<std::string>(node, "padding") == "SAME";
  return NewKernel(node, [=](OpKernelContext* context) {
    OP_REQUIRES_OK(context, CheckPooledShape(context, size, strides, is_same));
    MaxPoolGradWithArgmax(context, size, strides, include_batch);
  });
}

KernelOverride argmax("MaxPoolGradWithArgmax", Make);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
