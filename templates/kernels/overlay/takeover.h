// How a patch claims an op: it defines one Takeover, at namespace scope.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_TAKEOVER_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_TAKEOVER_H_

#include <atomic>
#include <cstdint>
#include <vector>

namespace tensorflow {

class OpKernel;
class OpKernelConstruction;

namespace deterministic {

// Makes our kernel for a node, or returns null to leave that node to stock.
using KernelMaker = OpKernel* (*)(OpKernelConstruction*);

// The evidence, for one op on one type of device.
struct Tally {
  const char* device;
  int registrations;           // Stock registrations that were wrapped.
  std::atomic<int64_t> calls;  // Calls that went to our kernel.
};

struct Takeover {
  Takeover(const char* op, KernelMaker make) : op(op), make(make) {
    All().push_back(this);
  }

  static std::vector<Takeover*>& All() {
    static auto* all = new std::vector<Takeover*>;
    return *all;
  }

  const char* const op;
  const KernelMaker make;
  Tally tallies[2] = {{"CPU", 0, {0}}, {"GPU", 0, {0}}};
};

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_TAKEOVER_H_
