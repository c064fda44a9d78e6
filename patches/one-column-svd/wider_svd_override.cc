// The GPU kernel of older versions refuses to be built under determinism,
// whatever the matrix. Later ones run the same code for all but one column. So
// it is told, on this thread and for that moment, that the switch is off.

#include <mutex>

#include "tensorflow/core/kernels/deterministic/ops/determinism.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/kernels/deterministic/overlay/redirect.h"

namespace tensorflow {
namespace deterministic {
namespace {

thread_local bool is_building = false;
bool (*stock_switch)();

bool Switch() { return !is_building && stock_switch(); }

OpKernel* Build(OpKernelConstruction*,
                const std::function<OpKernel*()>& stock) {
  if (!OpDeterminismRequired()) return stock();
  static std::once_flag once;
  std::call_once(once, [] {
    Redirect(
        {{"_ZN10tensorflow21OpDeterminismRequiredEv", Switch, &stock_switch},
         {"_ZN3tsl21OpDeterminismRequiredEv", Switch, &stock_switch}});
  });
  is_building = true;
  OpKernel* kernel = stock();
  is_building = false;
  return kernel;
}

KernelOverride wider("Svd", "one-column-svd", Build);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
