// Overrides SegmentSum and UnsortedSegmentSum.

#include <functional>

#include "tensorflow/core/common_runtime/device.h"
#include "tensorflow/core/kernels/deterministic/ops/op_scatter.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/lib/core/notification.h"

namespace tensorflow {
namespace deterministic {
namespace {

Status SumSegments(OpKernelContext* context, int64_t segments) {
  const Tensor& data = context->input(0);
  const Tensor& ids = context->input(1);
  Dims dims{segments};
  for (int i = ids.dims(); i < data.dims(); ++i) {
    dims.push_back(data.dim_size(i));
  }
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(AllocateOutput(context, dims, &output));
  ScatterRows(context, {IndicesOf(ids), 1, segments}, data, nullptr, output);
  return Status();
}

Status UnsortedSegmentSum(OpKernelContext* context) {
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
  TF_RETURN_IF_ERROR(CheckIndices(context, "segment_ids", IndicesOf(ids),
                                  kNoLeast, segments - 1));
  return SumSegments(context, segments);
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
  if (ids.count == 0) return SumSegments(context, 0);

  TF_RETURN_IF_ERROR(CheckIndices(context, "segment_ids", ids, 0, kNoMost));
  for (int64_t i = IsOnCpu(context) ? ids.count - 1 : 0; i > 0; --i) {
    if (ids[i] < ids[i - 1]) {
      return errors::InvalidArgument("segment ids are not increasing");
    }
  }
  int64_t last = 0;
  TF_RETURN_IF_ERROR(ReadLastId(context, tensor, &last));
  if (last < 0) return errors::InvalidArgument("segment ids must be >= 0");
  return SumSegments(context, last + 1);
}

KernelOverride unsorted("UnsortedSegmentSum", [](OpKernelConstruction* node) {
  const auto compute = [](OpKernelContext* context) {
    context->SetStatus(UnsortedSegmentSum(context));
  };
  return IsInexact(node, "T") ? NewKernel(node, compute) : nullptr;
});

KernelOverride sorted("SegmentSum",
                      [](OpKernelConstruction* node) -> OpKernel* {
                        if (!IsInexact(node, "T")) return nullptr;
                        const auto compute = [](OpKernelContext* context) {
                          context->SetStatus(SegmentSum(context));
                        };
                        if (node->device_type() == DeviceType(DEVICE_CPU))
                          return NewKernel(node, compute);
                        // Asynchronous in form, so that stock's GPU kernel
                        // stays so behind the switch.
                        return NewAsyncKernel(node,
                                              [=](OpKernelContext* context,
                                                  std::function<void()> done) {
                                                compute(context);
                                                done();
                                              });
                      });

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
