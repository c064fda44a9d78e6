// Overrides SegmentSum, UnsortedSegmentSum and UnsortedSegmentProd.

#include "tensorflow/core/common_runtime/device.h"
#include "tensorflow/core/kernels/deterministic/ops/op_fold.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/lib/core/notification.h"

namespace tensorflow {
namespace deterministic {
namespace {

Status ReduceSegments(OpKernelContext* context, int64_t segments,
                      Update update = Update::kAdd) {
  const Tensor& data = context->input(0);
  const Tensor& ids = context->input(1);
  Dims dims{segments};
  for (int i = ids.dims(); i < data.dims(); ++i) {
    dims.push_back(data.dim_size(i));
  }
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(AllocateOutput(context, dims, &output));
  const Destinations to{IndicesOf(ids), 1, segments};
  Dropped dropped = Dropped::Any();
  if (update == Update::kAdd) {
    dropped = ScatterRows(context, to, data, nullptr, output);
  } else {
    SetToOnes(context, output);
    FoldRows(context, update, to, data, output);
  }
  if (!dropped.has_too_large()) return Status();
  return CheckIndices(context, "segment_ids", to.ids, kNoLeast, segments - 1);
}

Status Unsorted(OpKernelContext* context, Update update) {
  const Tensor& data = context->input(0);
  const Tensor& ids = context->input(1);
  const Tensor& count = context->input(2);
  if (!TensorShapeUtils::StartsWith(data.shape(), ids.shape())) {
    return WrongShape("data", data, "start with the shape of segment_ids, ",
                      ids.shape().DebugString());
  }
  TF_RETURN_IF_ERROR(CheckRank("num_segments", count, 0));
  const int64_t segments = IntegerAt(count, 0);
  if (segments < 0) return errors::InvalidArgument("num_segments is negative");
  return ReduceSegments(context, segments, update);
}

// It gives the output's shape, so the host waits for it, as stock's kernel
// does.
Status ReadLastId(OpKernelContext* context, const Tensor& ids, int64_t* last) {
  if (IsOnCpu(context)) {
    *last = IntegerAt(ids, ids.dim_size(0) - 1);
    return Status();
  }
  const Tensor source = ids.Slice(ids.dim_size(0) - 1, ids.dim_size(0));
  Tensor copy;
  AllocatorAttributes pinned;
  pinned.set_on_host(true);
  pinned.set_gpu_compatible(true);
  TF_RETURN_IF_ERROR(context->allocate_temp(ids.dtype(), {1}, &copy, pinned));
  Status status;
  Notification copied;
  context->op_device_context()->CopyDeviceTensorToCPU(
      &source, "", static_cast<tensorflow::Device*>(context->device()), &copy,
      [&](const Status& result) {
        status = result;
        copied.Notify();
      });
  copied.WaitForNotification();
  *last = IntegerAt(copy, 0);
  return status;
}

Status SegmentSum(OpKernelContext* context) {
  const Tensor& data = context->input(0);
  const Tensor& tensor = context->input(1);
  if (data.dims() == 0) return WrongShape("data", data, "be at least 1-D");
  TF_RETURN_IF_ERROR(CheckVector("segment_ids", tensor, data.dim_size(0)));
  const Indices ids = IndicesOf(tensor);
  if (ids.count == 0) return ReduceSegments(context, 0);

  TF_RETURN_IF_ERROR(CheckIndices(context, "segment_ids", ids, 0, kNoMost));
  for (int64_t i = IsOnCpu(context) ? ids.count - 1 : 0; i > 0; --i) {
    if (ids[i] < ids[i - 1]) {
      return errors::InvalidArgument("segment ids are not increasing");
    }
  }
  int64_t last = 0;
  TF_RETURN_IF_ERROR(ReadLastId(context, tensor, &last));
  if (last < 0) return errors::InvalidArgument("segment ids must be >= 0");
  return ReduceSegments(context, last + 1);
}

template <Update kUpdate>
OpKernel* MakeUnsorted(OpKernelConstruction* node) {
  // Only the CPU multiplies complex numbers, and it does so in order.
  const auto is_ours = kUpdate == Update::kAdd ? IsInexact : IsFloating;
  if (!is_ours(node, "T")) return nullptr;
  return NewKernel(node, [](OpKernelContext* context) {
    context->SetStatus(Unsorted(context, kUpdate));
  });
}

OpKernel* MakeSorted(OpKernelConstruction* node) {
  if (!IsInexact(node, "T")) return nullptr;
  return NewKernelAsyncOnGpu(node, [](OpKernelContext* context) {
    context->SetStatus(SegmentSum(context));
  });
}

KernelOverride sum("UnsortedSegmentSum", MakeUnsorted<Update::kAdd>);
KernelOverride product("UnsortedSegmentProd", MakeUnsorted<Update::kMul>);
KernelOverride sorted("SegmentSum", MakeSorted);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
