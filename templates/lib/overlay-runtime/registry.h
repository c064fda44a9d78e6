// Puts a switch in front of an op's stock kernels.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_REGISTRY_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_REGISTRY_H_

#include <string>

#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {

// Wraps the factory of each CPU and GPU registration of the op, and of its
// oneDNN twins. Placement and HostMemory stay stock's. Call it before any op
// runs: a kernel that already exists is not replaced. Returns why it failed, or
// else an empty string.
std::string WrapStockKernels(KernelOverride& ours);

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_REGISTRY_H_
