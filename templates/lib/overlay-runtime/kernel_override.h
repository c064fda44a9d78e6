// A patch sends an op to its kernel by defining one KernelOverride, at
// namespace scope. A manifest's [[overrides]] generate that definition.
// This includes no header of TensorFlow's, which take seconds to compile.

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

namespace tensorflow {

class OpKernel;
class OpKernelConstruction;
class OpKernelContext;

namespace deterministic {

// Makes our kernel for a node, or returns null to leave that node to stock.
using KernelMaker = OpKernel* (*)(OpKernelConstruction*);

// Whether a call is for our kernel, where that depends on its inputs.
using CallFilter = bool (*)(OpKernelContext*);

// Or else decides a node's kernel whatever the switch says. It may ask for
// stock's, to return as it is or to wrap.
using KernelWrapper = OpKernel* (*)(OpKernelConstruction*,
                                    const std::function<OpKernel*()>& stock);

// For a KernelMaker: a node's attribute, and kernels that call a function.
template <typename T>
T Attribute(OpKernelConstruction* node, const char* name);

// Whether that attribute is a real or complex floating-point type. Other sums
// do not depend on their order.
bool IsInexact(OpKernelConstruction* node, const char* name);

bool IsFloating(OpKernelConstruction* node, const char* name);

bool IsType(OpKernelConstruction* node, const char* name, const char* type);

// Whether its data_format is NCHW or NCDHW.
bool HasChannelsFirst(OpKernelConstruction* node);

using SyncCompute = std::function<void(OpKernelContext*)>;
using AsyncCompute =
    std::function<void(OpKernelContext*, std::function<void()> done)>;
OpKernel* NewKernel(OpKernelConstruction* node, SyncCompute compute);
OpKernel* NewAsyncKernel(OpKernelConstruction* node, AsyncCompute compute);

// For an op whose stock GPU kernel is asynchronous, so that it stays so behind
// the switch. `compute` must not use OP_REQUIRES, which would abort there.
OpKernel* NewKernelAsyncOnGpu(OpKernelConstruction* node, SyncCompute compute);

// For a kernel from NewKernel: hands this call to TensorFlow's own kernel.
void RunStockKernel(OpKernelContext* context);

// The evidence, for one op on one type of device.
struct Tally {
  const char* device;
  int registrations;           // Stock registrations that were wrapped.
  std::atomic<int64_t> calls;  // Calls that went to our kernel.
};

struct KernelOverride {
  KernelOverride(const char* op, KernelMaker make, CallFilter takes = nullptr)
      : op(op), name(op), make(make), takes(takes) {
    All().push_back(this);
  }

  // It changes no arithmetic, so it has no tally to show, and goes by its
  // patch.
  KernelOverride(const char* op, const char* patch, KernelWrapper wrap)
      : op(op), name(patch), wrap(wrap) {
    All().push_back(this);
  }

  static std::vector<KernelOverride*>& All() {
    static auto* all = new std::vector<KernelOverride*>;
    return *all;
  }

  const char* const op;
  const char* const name;  // What it is skipped by.
  const KernelMaker make = nullptr;
  const CallFilter takes = nullptr;
  const KernelWrapper wrap = nullptr;
  std::atomic<bool> skipped{false};  // Kernels made from now on are stock's.
  Tally tallies[2] = {{"CPU", 0, {0}}, {"GPU", 0, {0}}};
};

}  // namespace deterministic
}  // namespace tensorflow
