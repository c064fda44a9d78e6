// Cast from floats to integers. Out of range, stock's vector body saturates
// while its scalar tail wraps. This one saturates, and gives 0 for NaN.

#include <limits>

#include "tensorflow/core/kernels/deterministic/portable/call.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename From, typename To>
void Convert(Call& call) {
  constexpr To kLowest = std::numeric_limits<To>::min();
  constexpr To kHighest = std::numeric_limits<To>::max();
  const From* x = call.Input<From>(0);
  To* y = call.Output<To>(0, DimsOf(call[0]));
  call.cpu.ForEachCell(1, call[0].NumElements(), [=](int64_t, int64_t i) {
    const bool fits = (x[i] > From(kLowest)) & (x[i] < From(kHighest));
    const To edge = x[i] > 0 ? kHighest : x[i] < 0 ? kLowest : 0;
    y[i] = fits ? static_cast<To>(fits ? x[i] : 0) : edge;
  });
}

template <typename... To>
OpKernel* NewCast(OpKernelConstruction* node, To...) {
  const DataType from = node->input_type(0), to = node->output_type(0);
  if (!DataTypeIsFloating(from) || DataTypeSize(from) < 2) return nullptr;
  using Converter = std::pair<DataType, void (*)(Call&)>;
  for (const Converter& one : {Converter(
           DataTypeToEnum<To>::v(),
           from == DT_DOUBLE ? Convert<double, To> : Convert<float, To>)...}) {
    if (one.first != to) continue;
    return NewKernel(node, [one](OpKernelContext* context) {
      Call call(context);
      one.second(call);
    });
  }
  return nullptr;
}

OpKernel* Make(OpKernelConstruction* node) {
  if (node->device_type() != DeviceType(DEVICE_CPU)) return nullptr;
  return NewCast(node, int8{}, uint8{}, int16{}, uint16{}, int32{}, uint32{},
                 int64{}, uint64{});
}

const bool is_offered = PortableOps().emplace("Cast", Make).second;

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
