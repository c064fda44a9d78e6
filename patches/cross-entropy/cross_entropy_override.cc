// Overrides softmax cross-entropy, sparse and dense.

#include "tensorflow/core/kernels/deterministic/nn/cross_entropy.h"
#include "tensorflow/core/kernels/deterministic/ops/op_scatter.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {
namespace {

Status AllocateOutputs(OpKernelContext* context, int64_t rows,
                       int64_t classes) {
  Tensor* output = nullptr;
  if (classes > 0 && rows > kNoMost / 8 / classes) {
    return errors::InvalidArgument("The output's size in bytes overflows");
  }
  TF_RETURN_IF_ERROR(AllocateOutput(context, {rows}, &output));
  return context->allocate_output(1, {rows, classes}, &output);
}

template <typename AnyDevice, typename T>
struct Sparse {
  static void Run(OpKernelContext* context, int64_t rows, int64_t classes) {
    AnyDevice device(context);
    int32_t* labels = device.template Allocate<int32_t>(rows);
    device.ForEach(rows, NarrowLabels{IndicesOf(context->input(1)),
                                      static_cast<int32_t>(classes), labels});
    CrossEntropy(device, rows, classes, Input<T>(context, 0),
                 SparseLabels<T>{labels}, Output<T>(context, 0),
                 Output<T>(context, 1));
  }
};

void SparseCrossEntropy(OpKernelContext* context) {
  const Tensor& logits = context->input(0);
  const Tensor& labels = context->input(1);
  OP_REQUIRES(context, logits.dims() == 2 && logits.dim_size(1) > 0,
              WrongShape("logits", logits, "be 2-D, with at least one class"));
  const int64_t rows = logits.dim_size(0), classes = logits.dim_size(1);
  OP_REQUIRES(context, classes <= INT32_MAX || rows == 0,
              WrongShape("logits", logits, "have fewer than 2^31 classes"));
  OP_REQUIRES_OK(context, CheckVector("labels", labels, rows));
  OP_REQUIRES_OK(context, CheckIndices(context, "labels", IndicesOf(labels), 0,
                                       classes - 1));
  OP_REQUIRES_OK(context, AllocateOutputs(context, rows, classes));
  Dispatch<Sparse, Types<DT_HALF, DT_BFLOAT16, DT_FLOAT>, Floats>(
      context, logits.dtype(), rows, classes);
}

KernelOverride sparse("SparseSoftmaxCrossEntropyWithLogits",
                      [](OpKernelConstruction* node) {
                        return NewKernel(node, SparseCrossEntropy);
                      });

// A tensor's size along an axis that is counted from its last, as broadcast.
int64_t SizeFromEnd(const Tensor& tensor, int axis) {
  return axis < tensor.dims() ? tensor.dim_size(tensor.dims() - 1 - axis) : 1;
}

template <typename AnyDevice, typename T>
struct Dense {
  static const T* Whole(AnyDevice& device, const Tensor& tensor, int64_t rows,
                        int64_t classes) {
    if (tensor.NumElements() == rows * classes) return DataOf<const T>(tensor);
    const int64_t columns = SizeFromEnd(tensor, 0);
    T* whole = device.template Allocate<T>(rows * classes);
    device.ForEachCell(rows, classes,
                       Broadcast<T>{DataOf<const T>(tensor),
                                    SizeFromEnd(tensor, 1) == 1 ? 0 : columns,
                                    columns == 1 ? 0 : 1, classes, whole});
    return whole;
  }

  static void Run(OpKernelContext* context, int64_t rows, int64_t classes) {
    AnyDevice device(context);
    const T* logits = Whole(device, context->input(0), rows, classes);
    const T* labels = Whole(device, context->input(1), rows, classes);
    CrossEntropy(device, rows, classes, logits, DenseLabels<T>{labels},
                 Output<T>(context, 0), Output<T>(context, 1));
  }
};

void DenseCrossEntropy(OpKernelContext* context) {
  const Tensor& logits = context->input(0);
  const Tensor& labels = context->input(1);
  bool fit = Max(logits.dims(), labels.dims()) == 2;
  int64_t sizes[2];
  for (int axis : {0, 1}) {
    const int64_t a = SizeFromEnd(logits, axis), b = SizeFromEnd(labels, axis);
    fit = fit && (a == b || a == 1 || b == 1);
    sizes[axis] = a == 1 ? b : a;
  }
  OP_REQUIRES(context, fit,
              WrongShape("labels", labels, "broadcast to 2-D with logits of ",
                         logits.shape().DebugString()));
  OP_REQUIRES_OK(context, AllocateOutputs(context, sizes[1], sizes[0]));
  Dispatch<Dense, Floats>(context, logits.dtype(), sizes[1], sizes[0]);
}

KernelOverride dense("SoftmaxCrossEntropyWithLogits",
                     [](OpKernelConstruction* node) {
                       return NewKernel(node, DenseCrossEntropy);
                     });

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
