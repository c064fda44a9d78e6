// KernelOverride's earlier name and header, which private patches may use.

#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {

using Takeover = KernelOverride;

}  // namespace deterministic
}  // namespace tensorflow
