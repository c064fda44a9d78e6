#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"

#include <string>
#include <utility>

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

OpKernel* NewKernel(OpKernelConstruction* node, SyncCompute compute) {
  return new FunctionKernel(node, std::move(compute));
}

OpKernel* NewAsyncKernel(OpKernelConstruction* node, AsyncCompute compute) {
  return new AsyncFunctionKernel(node, std::move(compute));
}

}  // namespace deterministic
}  // namespace tensorflow
