// KernelMakers for any scatter op. The op's name says what it does.

#pragma once

#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {

// Adds in the order of scatter.h.
OpKernel* NewChunkedScatter(OpKernelConstruction* node);

// Updates in the order of fold.h.
OpKernel* NewPlainScatter(OpKernelConstruction* node);

}  // namespace deterministic
}  // namespace tensorflow
