// What the portable kernels share: they compute in float or double, on the CPU.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/ops/op_devices.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {

Dims DimsOf(const Tensor& tensor);

// One call of an op. Its half and bfloat16 tensors appear as floats, so each
// result is rounded to them once. After a failure, `cpu` runs nothing.
class Call {
 public:
  explicit Call(OpKernelContext* context) : cpu(context), context(context) {}
  ~Call() { Finish(); }

  // Rounds the results that are half or bfloat16.
  void Finish();

  const Tensor& operator[](int input) const { return context->input(input); }

  template <typename T>
  const T* Input(int index) {
    return static_cast<const T*>(Widened((*this)[index]));
  }

  template <typename T>
  T* Output(int index, const Dims& dims) {
    return static_cast<T*>(Allocate(index, dims));
  }

  // It has that input's shape, and may be that input's own memory.
  template <typename T>
  T* OutputOver(int input) {
    return static_cast<T*>(Forward(input));
  }

  // The tensor may be a variable's.
  template <typename T>
  T* Updating(const Tensor& tensor) {
    return static_cast<T*>(NarrowedLater(tensor, Widened(tensor)));
  }

  OpCpu cpu;
  OpKernelContext* const context;

 private:
  void* Widened(const Tensor& tensor);
  void* NarrowedLater(const Tensor& tensor, void* wide);
  void* Filling(const Tensor& tensor);
  void* Allocate(int index, const Dims& dims);
  void* Forward(int input);

  std::vector<std::pair<Tensor, const float*>> to_narrow_;
};

using Runner = std::function<Status(Call&)>;

// Null for integers, whose arithmetic has no order and no rounding.
OpKernel* NewPortableKernel(OpKernelConstruction* node, Runner with_floats,
                            Runner with_doubles);

std::map<std::string, KernelMaker>& PortableOps();

// Defining one of these offers Kernel for ops that build/portable.toml lists.
// It is made from the node, and has `template <typename T> Status Run(Call&)
// const`.
template <typename Kernel>
struct Portable {
  Portable(std::initializer_list<const char*> ops) {
    for (const char* op : ops) PortableOps()[op] = Make;
  }

  static OpKernel* Make(OpKernelConstruction* node) {
    const auto kernel = std::make_shared<const Kernel>(node);
    return NewPortableKernel(
        node,
        [kernel](Call& call) { return kernel->template Run<float>(call); },
        [kernel](Call& call) { return kernel->template Run<double>(call); });
  }
};

struct NoAttributes {
  explicit NoAttributes(OpKernelConstruction*) {}
};

// For an attribute that only some of a kernel's ops, or versions, have.
template <typename T>
T AttributeOr(OpKernelConstruction* node, const char* name, T otherwise) {
  return node->HasAttr(name) ? Attribute<T>(node, name) : otherwise;
}

Status NotPortable(const std::string& op);

bool NameHas(OpKernelConstruction* node, const char* part);

}  // namespace deterministic
}  // namespace tensorflow
