// Finds the variable behind a resource handle.

#pragma once

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_mgr.h"
#include "tensorflow/core/framework/resource_var.h"

namespace tensorflow {
namespace deterministic {

// The caller gets a reference, and must give it back.
Status VariableAt(OpKernelContext* context, int input, Var** variable);

}  // namespace deterministic
}  // namespace tensorflow
