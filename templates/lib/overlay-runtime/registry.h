// Puts a switch in front of an op's stock kernels.

#pragma once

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
