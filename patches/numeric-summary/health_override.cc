// Overrides DebugNumericSummaryV2, in the two modes that count.

#include <limits>

#include "tensorflow/core/kernels/deterministic/math/health.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {
namespace {

constexpr int kConciseHealth = 3, kFullHealth = 4;

template <typename Word, typename AnyDevice>
const int32_t* CountAs(AnyDevice& device, const Tensor& input, Word infinity) {
  return Reduce(device, TreeShape{1, 1, 1, input.NumElements()},
                Kinds<Word>{DataOf<const Word>(input), infinity});
}

template <typename AnyDevice>
const int32_t* CountKinds(AnyDevice& device, const Tensor& input) {
  switch (input.dtype()) {
    case DT_INT16:
      return CountAs<int16_t>(device, input, 0);
    case DT_HALF:
      return CountAs<int16_t>(device, input, 0x7c00);
    case DT_BFLOAT16:
      return CountAs<int16_t>(device, input, 0x7f80);
    case DT_INT32:
      return CountAs<int32_t>(device, input, 0);
    case DT_FLOAT:
      return CountAs<int32_t>(device, input, 0x7f800000);
    default:
      return CountAs<int64_t>(device, input, 0x7ff0000000000000);
  }
}

template <typename AnyDevice, typename T>
struct Summary {
  static void Run(OpKernelContext* context, bool is_full, int64_t id) {
    constexpr int kDigits = std::numeric_limits<T>::digits;
    if (id > int64_t{1} << kDigits) {
      return context->SetStatus(errors::InvalidArgument(
          "tensor_id must be less than or equal to 2^", kDigits));
    }
    const Tensor& input = context->input(0);
    const T size = input.NumElements();
    WriteSummary<T> write{{T(id), size}, 2};
    // No version fills in the second, which is for the device.
    if (is_full)
      write = {{T(id), -1, T(input.dtype()), T(input.dims()), size}, 5};
    const int64_t length = write.known_count + (is_full ? kKinds : 3);
    Tensor* output = nullptr;
    context->SetStatus(context->allocate_output(0, {length}, &output));
    if (output == nullptr) return;
    AnyDevice device(context);
    write.counts = CountKinds(device, input);
    write.out = DataOf<T>(*output);
    device.ForEach(length, write);
  }
};

OpKernel* Make(OpKernelConstruction* node) {
  const int32_t mode = Attribute<int32_t>(node, "tensor_debug_mode");
  const DataType type = node->input_type(0);
  if ((mode != kConciseHealth && mode != kFullHealth) ||
      !(DataTypeIsFloating(type) || type == DT_INT16 || type == DT_INT32)) {
    return nullptr;
  }
  const int64_t id = node->def().attr().at("tensor_id").i();
  return NewKernelAsyncOnGpu(node, [=](OpKernelContext* context) {
    Dispatch<Summary, Types<DT_FLOAT, DT_DOUBLE>>(
        context, context->expected_output_dtype(0), mode == kFullHealth, id);
  });
}

// Stock's GPU kernel cannot count past this either.
bool FitsInt32(OpKernelContext* context) {
  return context->input(0).NumElements() <= std::numeric_limits<int32_t>::max();
}

KernelOverride ours("DebugNumericSummaryV2", Make, FitsInt32);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
