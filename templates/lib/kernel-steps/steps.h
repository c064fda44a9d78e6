// Runs other ops as steps of one op, on its device. A failure becomes that op's
// status, and each later step then returns an empty tensor.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/node_def.pb.h"
#include "tensorflow/core/framework/node_def_util.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace tensorflow {
namespace deterministic {

// A tensor in the host's memory, which is a vector unless `shape` is given.
Tensor HostInts(const std::vector<int32_t>& values);
Tensor HostInts(const std::vector<int32_t>& values, const TensorShape& shape);

class Steps {
 public:
  explicit Steps(OpKernelContext* context) : context_(context) {}

  // Returns the first output. The inputs decide the attributes that are types.
  Tensor operator()(const char* op, std::vector<Tensor> inputs) const {
    return Run(op, std::move(inputs), NodeDef());
  }

  template <typename Value>
  Tensor operator()(const char* op, std::vector<Tensor> inputs,
                    const char* attribute, const Value& value) const {
    NodeDef node;
    AddNodeAttr(attribute, value, &node);
    return Run(op, std::move(inputs), std::move(node));
  }

  Tensor Cast(const Tensor& tensor, DataType type) const {
    return (*this)("Cast", {tensor}, "DstT", type);
  }

  // Under XLA, a host's tensor must become this before it is an input.
  Tensor Constant(const Tensor& host) const;

 private:
  Tensor Run(const char* op, std::vector<Tensor> inputs, NodeDef node) const;

  OpKernelContext* const context_;
};

}  // namespace deterministic
}  // namespace tensorflow
