#include "tensorflow/core/kernels/deterministic/portable/call.h"

#include <utility>

namespace tensorflow {
namespace deterministic {
namespace {

bool IsNarrow(DataType type) { return type == DT_HALF || type == DT_BFLOAT16; }

template <typename T>
void WidenAll(Cpu& cpu, const Tensor& tensor, float* wide) {
  const T* narrow = DataOf<const T>(tensor);
  cpu.ForEachCell(1, tensor.NumElements(),
                  [=](int64_t, int64_t i) { wide[i] = Widen(narrow[i]); });
}

template <typename T>
void NarrowAll(Cpu& cpu, const Tensor& tensor, const float* wide) {
  T* narrow = DataOf<T>(tensor);
  cpu.ForEachCell(1, tensor.NumElements(),
                  [=](int64_t, int64_t i) { narrow[i] = Narrow<T>(wide[i]); });
}

}  // namespace

Dims DimsOf(const Tensor& tensor) {
  Dims dims;
  for (int i = 0; i < tensor.dims(); ++i) dims.push_back(tensor.dim_size(i));
  return dims;
}

void Call::Finish() {
  for (const auto& one : to_narrow_) {
    const bool is_half = one.first.dtype() == DT_HALF;
    (is_half ? NarrowAll<Half> : NarrowAll<BFloat16>)(cpu, one.first,
                                                      one.second);
  }
  to_narrow_.clear();
}

void* Call::Widened(const Tensor& tensor) {
  const DataType type = tensor.dtype();
  if (type == DT_FLOAT || type == DT_DOUBLE) return DataOf<void>(tensor);
  float* wide = cpu.Allocate<float>(tensor.NumElements());
  // A batched product may have one operand of bytes.
  const auto widen = type == DT_HALF       ? WidenAll<Half>
                     : type == DT_BFLOAT16 ? WidenAll<BFloat16>
                     : type == DT_INT8     ? WidenAll<int8_t>
                     : type == DT_UINT8    ? WidenAll<uint8_t>
                                           : nullptr;
  if (widen == nullptr) {
    context->SetStatus(NotPortable(context->op_kernel().type_string()));
  } else {
    widen(cpu, tensor, wide);
  }
  return wide;
}

void* Call::NarrowedLater(const Tensor& tensor, void* wide) {
  if (IsNarrow(tensor.dtype())) {
    to_narrow_.emplace_back(tensor, static_cast<float*>(wide));
  }
  return wide;
}

void* Call::Filling(const Tensor& tensor) {
  cpu.ExpectToFill(DataOf<void>(tensor), tensor.TotalBytes());
  if (!IsNarrow(tensor.dtype())) return DataOf<void>(tensor);
  return NarrowedLater(tensor, cpu.Allocate<float>(tensor.NumElements()));
}

void* Call::Allocate(int index, const Dims& dims) {
  TensorShape shape;
  Tensor* output = nullptr;
  Status status = ShapeOf(dims, sizeof(double), &shape);
  if (status.ok()) status = context->allocate_output(index, shape, &output);
  context->SetStatus(status);
  return status.ok() ? Filling(*output) : nullptr;
}

void* Call::Forward(int input) {
  Tensor* output = nullptr;
  const Status status = context->forward_input_or_allocate_output(
      {input}, 0, (*this)[input].shape(), &output);
  context->SetStatus(status);
  return status.ok() ? Filling(*output) : nullptr;
}

OpKernel* NewPortableKernel(OpKernelConstruction* node, Runner with_floats,
                            Runner with_doubles) {
  const DataType type = node->num_outputs() > 0
                            ? node->output_type(0)
                            : Attribute<DataType>(node, "T");
  if (node->device_type() != DeviceType(DEVICE_CPU)) return nullptr;
  if (DataTypeIsInteger(type) || type == DT_BOOL) return nullptr;
  if (type != DT_FLOAT && type != DT_DOUBLE && !IsNarrow(type)) {
    node->SetStatus(errors::Unimplemented(
        node->def().op(), " has no portable kernel for ", DataTypeString(type),
        ". Use a real type, or turn portable mode off."));
  }
  const Runner run = type == DT_DOUBLE ? with_doubles : with_floats;
  return NewKernel(node, [run](OpKernelContext* context) {
    Call call(context);
    context->SetStatus(run(call));
  });
}

std::map<std::string, KernelMaker>& PortableOps() {
  static auto* ops = new std::map<std::string, KernelMaker>;
  return *ops;
}

Status NotPortable(const std::string& op) {
  return errors::Unimplemented(
      op, " is not known to give the same bits on every CPU. ",
      "Build it from other ops, or turn portable mode off.");
}

bool NameHas(OpKernelConstruction* node, const char* part) {
  return node->def().op().find(part) != std::string::npos;
}

}  // namespace deterministic
}  // namespace tensorflow
