#include "tensorflow/core/kernels/deterministic/overlay/steps.h"

#include <algorithm>
#include <memory>

#include "tensorflow/core/framework/device_attributes.pb.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_def.pb.h"

namespace tensorflow {
namespace deterministic {
namespace {

using Values = gtl::InlinedVector<TensorValue, 4>;

// Older versions point at the vector, and newer ones hold a span of it.
template <typename Vector>
void Show(Values& values, Vector** inputs) {
  *inputs = &values;
}

template <typename Span>
void Show(Values& values, Span* inputs) {
  *inputs = values;
}

}  // namespace

Tensor HostInts(const std::vector<int32_t>& values) {
  return HostInts(values, {static_cast<int64_t>(values.size())});
}

Tensor HostInts(const std::vector<int32_t>& values, const TensorShape& shape) {
  Tensor tensor(DT_INT32, shape);
  std::copy(values.begin(), values.end(), tensor.flat<int32_t>().data());
  return tensor;
}

Tensor Steps::Constant(const Tensor& host) const {
  NodeDef node;
  AddNodeAttr("value", host, &node);
  AddNodeAttr("dtype", host.dtype(), &node);
  return Run("Const", {}, std::move(node));
}

Tensor Steps::Run(const char* op, std::vector<Tensor> inputs,
                  NodeDef node) const {
  const auto fails = [this](const Status& status) {
    context_->SetStatus(status);
    return !context_->status().ok();
  };
  const OpDef* definition = nullptr;
  if (fails(OpRegistry::Global()->LookUpOpDef(op, &definition))) return {};
  node.set_op(op);
  node.set_name(context_->op_kernel().name());
  Values values;
  for (Tensor& input : inputs) {
    const auto& type = definition->input_arg(values.size()).type_attr();
    if (!type.empty()) AddNodeAttr(type, input.dtype(), &node);
    node.add_input("step");
    values.emplace_back(&input);
  }
  AddDefaultsToNodeDef(*definition, &node);

  DeviceBase* device = context_->device();
  Status status;
  const auto kernel =
      CreateOpKernel(DeviceType(device->attributes().device_type()), device,
                     device->GetAllocator({}), node, 0, &status);
  if (fails(status)) return {};

  const std::vector<AllocatorAttributes> outputs(kernel->num_outputs());
  OpKernelContext::Params params;
  params.op_kernel = kernel.get();
  params.device = device;
  params.op_device_context = context_->op_device_context();
  params.resource_manager = context_->resource_manager();
  params.step_container = context_->step_container();
  params.function_library = context_->function_library();
  params.output_attr_array = outputs.data();
  Show(values, &params.inputs);
  OpKernelContext step(&params);
  kernel->Compute(&step);
  if (fails(step.status())) return {};
  return *step.mutable_output(0);
}

}  // namespace deterministic
}  // namespace tensorflow
