// Overrides Svd, for matrices of one column.

#include "tensorflow/core/kernels/deterministic/linalg/column_svd.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct Columns {
  static void Run(OpKernelContext* context, int64_t height, int64_t width) {
    AnyDevice device(context);
    Decompose(device,
              Decomposition<T>{Input<T>(context, 0),
                               context->input(0).NumElements() / height, height,
                               width, Output<T>(context, 0),
                               width ? Output<T>(context, 1) : nullptr,
                               width ? Output<T>(context, 2) : nullptr});
  }
};

Status Svd(OpKernelContext* context, bool compute_uv, bool full_matrices) {
  const Tensor& input = context->input(0);
  const int64_t height = input.dim_size(input.dims() - 2);
  const int64_t width = !compute_uv ? 0 : full_matrices ? height : 1;
  TensorShape s = input.shape(), u = s, v = s;
  s.RemoveDim(s.dims() - 2);
  TF_RETURN_IF_ERROR(u.SetDimWithStatus(u.dims() - 1, width));
  v.set_dim(v.dims() - 2, 1);
  // Stock's placeholders differ by device.
  if (!compute_uv) u = v = IsOnCpu(context) ? TensorShape() : TensorShape({0});
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, s, &output));
  TF_RETURN_IF_ERROR(context->allocate_output(1, u, &output));
  TF_RETURN_IF_ERROR(context->allocate_output(2, v, &output));
  Dispatch<Columns, Types<DT_FLOAT, DT_DOUBLE>>(context, input.dtype(), height,
                                                width);
  return Status();
}

OpKernel* Make(OpKernelConstruction* node) {
  if (!IsType(node, "T", "float") && !IsType(node, "T", "double")) {
    return nullptr;
  }
  const bool compute_uv = Attribute<bool>(node, "compute_uv");
  const bool full_matrices = Attribute<bool>(node, "full_matrices");
  return NewKernelAsyncOnGpu(node, [=](OpKernelContext* context) {
    context->SetStatus(Svd(context, compute_uv, full_matrices));
  });
}

bool HasOneColumn(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  return input.dims() >= 2 && input.dim_size(input.dims() - 1) == 1 &&
         input.NumElements() > 0;
}

KernelOverride ours("Svd", Make, HasOneColumn);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
