// XLA's kernels enter the ordinary registry when it first needs them, so that
// is when ours are put in their place.

#include <mutex>

#include "tensorflow/core/framework/kernel_def.pb.h"
#include "tensorflow/core/framework/kernel_def_builder.h"
#include "tensorflow/core/kernels/deterministic/ops/determinism.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/kernels/deterministic/overlay/redirect.h"
#include "tensorflow/core/kernels/deterministic/overlay/registry.h"
#include "tensorflow/core/kernels/deterministic/xla/forms.h"

namespace tensorflow {
namespace deterministic {
namespace {

constexpr char kNearestGrad[] = "ResizeNearestNeighborGrad";
constexpr const char* kDevices[] = {"XLA_CPU_JIT", "XLA_GPU_JIT"};

// XLA makes a kernel each time that it compiles.
OpKernel* MaxPoolGrad(OpKernelConstruction* node,
                      const std::function<OpKernel*()>& stock) {
  OpKernel* ours = OpDeterminismRequired() ? NewXlaMaxPoolGrad(node) : nullptr;
  return ours != nullptr ? ours : stock();
}

// Old versions refuse all but aligned corners.
OpKernel* Nearest(OpKernelConstruction* node,
                  const std::function<OpKernel*()>& stock) {
  OpKernel* kernel = stock();
  const bool is_refused =
      static_cast<int>(node->status().code()) == error::UNIMPLEMENTED;
  if (!is_refused || !OpDeterminismRequired()) return kernel;
  delete kernel;
  const_cast<Status&>(node->status()) = Status();
  return NewXlaNearest(node);
}

void Wrap(const char* op, KernelWrapper wrapper) {
  auto* ours = new KernelOverride(op, "xla-gradients", wrapper);
  for (int i : {0, 1}) ours->tallies[i].device = kDevices[i];
  const std::string problem = WrapStockKernels(*ours);
  if (!problem.empty()) LOG(ERROR) << "XLA may not repeat: " << problem;
}

void Install() {
  for (const char* op : {"MaxPoolGrad", "MaxPoolGradV2", "MaxPool3DGrad"}) {
    Wrap(op, MaxPoolGrad);
  }
  Wrap("ResizeNearestNeighbor", Nearest);
  for (const char* device : kDevices) {
    const KernelDef* def =
        KernelDefBuilder(kNearestGrad).Device(device).Build();
    kernel_factory::OpKernelRegistrar(def, "XlaNearestGrad", NewXlaNearestGrad);
  }
}

void (*stock_register)();

void RegisterCompilationKernels() {
  stock_register();
  static std::once_flag once;
  if (OpDeterminismRequired()) std::call_once(once, Install);
}

using ListConstants = Status(const NodeDef&, const OpKernel*, const OpDef*,
                             std::vector<int>* inputs);
ListConstants* stock_list_constants;

// XLA keeps this in a registry of its own. Without it, the size could come from
// outside a cluster, and be unknown while compiling.
Status CompileTimeConstantInputs(const NodeDef& node, const OpKernel* kernel,
                                 const OpDef* op, std::vector<int>* inputs) {
  const Status status = stock_list_constants(node, kernel, op, inputs);
  if (node.op() == kNearestGrad) *inputs = {1};
  return status;
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void samebits_mend_xla() {
  static std::once_flag once;
  std::call_once(once, [] {
    Redirect({{"_ZN10tensorflow13XlaOpRegistry26RegisterCompilationKernelsEv",
               RegisterCompilationKernels, &stock_register},
              {"_ZN10tensorflow13XlaOpRegistry25CompileTimeConstantInputsERKNS_"
               "7NodeDefEPKNS_8OpKernelE",
               CompileTimeConstantInputs, &stock_list_constants}});
  });
}

}  // namespace deterministic
}  // namespace tensorflow
