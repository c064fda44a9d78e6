#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

#include <string>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/op_kernel.h"

namespace tensorflow {
namespace deterministic {
namespace {

struct FunctionKernel : OpKernel {
  FunctionKernel(OpKernelConstruction* node, SyncCompute compute)
      : OpKernel(node), compute(std::move(compute)) {}

  void Compute(OpKernelContext* context) override { compute(context); }

  const SyncCompute compute;
};

struct AsyncFunctionKernel : AsyncOpKernel {
  AsyncFunctionKernel(OpKernelConstruction* node, AsyncCompute compute)
      : AsyncOpKernel(node), compute(std::move(compute)) {}

  void ComputeAsync(OpKernelContext* context, DoneCallback done) override {
    compute(context, std::move(done));
  }

  const AsyncCompute compute;
};

}  // namespace

template <typename T>
T Attribute(OpKernelConstruction* node, const char* name) {
  T value{};
  node->SetStatus(node->GetAttr(name, &value));
  return value;
}

template bool Attribute(OpKernelConstruction*, const char*);
template int32_t Attribute(OpKernelConstruction*, const char*);
template float Attribute(OpKernelConstruction*, const char*);
template std::string Attribute(OpKernelConstruction*, const char*);
template std::vector<int32_t> Attribute(OpKernelConstruction*, const char*);

bool IsInexact(OpKernelConstruction* node, const char* name) {
  const DataType type = Attribute<DataType>(node, name);
  return DataTypeIsFloating(type) || DataTypeIsComplex(type);
}

bool IsFloating(OpKernelConstruction* node, const char* name) {
  return DataTypeIsFloating(Attribute<DataType>(node, name));
}

bool IsType(OpKernelConstruction* node, const char* name, const char* type) {
  return DataTypeString(Attribute<DataType>(node, name)) == type;
}

bool HasChannelsFirst(OpKernelConstruction* node) {
  return Attribute<std::string>(node, "data_format").compare(0, 2, "NC") == 0;
}

OpKernel* NewKernel(OpKernelConstruction* node, SyncCompute compute) {
  return new FunctionKernel(node, std::move(compute));
}

OpKernel* NewAsyncKernel(OpKernelConstruction* node, AsyncCompute compute) {
  return new AsyncFunctionKernel(node, std::move(compute));
}

OpKernel* NewKernelAsyncOnGpu(OpKernelConstruction* node, SyncCompute compute) {
  if (node->device_type() == DeviceType(DEVICE_CPU)) {
    return NewKernel(node, std::move(compute));
  }
  return NewAsyncKernel(
      node, [compute](OpKernelContext* context, std::function<void()> done) {
        compute(context);
        done();
      });
}

}  // namespace deterministic
}  // namespace tensorflow
