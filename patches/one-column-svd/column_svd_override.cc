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
    const auto count = [=](int output) -> int64_t {
      const Tensor& tensor = *context->mutable_output(output);
      return tensor.dims() > 0 ? tensor.NumElements() : 0;
    };
    const auto data = [=](int output) {
      return count(output) > 0 ? Output<T>(context, output) : nullptr;
    };
    AnyDevice device(context);
    Decompose(device,
              Decomposition<T>{Input<T>(context, 0), Max(count(0), count(2)),
                               height, width, data(0), data(1), data(2)});
  }
};

Status Svd(OpKernelContext* context, bool compute_uv, bool full_matrices) {
  const Tensor& input = context->input(0);
  const int last = input.dims() - 1;
  const int64_t height = input.dim_size(last - 1), rank = height > 0;
  const int64_t width = full_matrices ? height : rank;
  TensorShape s = input.shape(), u = s, v = s;
  s.RemoveDim(last - 1);
  s.set_dim(last - 1, rank);
  TF_RETURN_IF_ERROR(u.SetDimWithStatus(last, compute_uv ? width : 0));
  TF_RETURN_IF_ERROR(v.SetDimWithStatus(last - 1, 1));
  v.set_dim(last, full_matrices ? 1 : rank);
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
  return input.dims() >= 2 && input.dim_size(input.dims() - 1) == 1;
}

KernelOverride ours("Svd", Make, HasOneColumn);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
