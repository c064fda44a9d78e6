// The ordered fold, for tensors.

#pragma once

#include "tensorflow/core/kernels/deterministic/fold.h"
#include "tensorflow/core/kernels/deterministic/ops/op_scatter.h"

namespace tensorflow {
namespace deterministic {

// Updates rows of `output` in place, on the op's device. `data` has one row for
// each item, or one for them all. A complex number counts as two real ones.
void FoldRows(OpKernelContext* context, Update update, const Destinations& to,
              const Tensor& data, Tensor* output);

void SetToOnes(OpKernelContext* context, Tensor* output);

}  // namespace deterministic
}  // namespace tensorflow
