// The library's C interface. Only the wheel's own loader may call it.

#include <string>

#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/kernels/deterministic/overlay/registry.h"
#include "tensorflow/core/kernels/deterministic/overlay/seeding.h"
#include "tensorflow/core/kernels/deterministic/x86.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace tensorflow {
namespace deterministic {

// Wraps the stock kernels, once. Returns the first failure, or "".
EXPORT const char* samebits_install() {
  static const std::string* failure = new std::string([] {
    for (KernelOverride* ours : KernelOverride::All()) {
      const std::string problem = WrapStockKernels(*ours);
      if (!problem.empty()) return problem;
    }
    return std::string();
  }());
  return failure->c_str();
}

EXPORT void samebits_skip(const char* name) {
  for (KernelOverride* ours : KernelOverride::All()) {
    if (ours->name == std::string(name)) ours->skipped = true;
  }
}

EXPORT void samebits_tallies(void (*report)(const char* op, const char* device,
                                            int registrations, int64_t calls)) {
  for (const KernelOverride* ours : KernelOverride::All()) {
    if (ours->wrap) continue;
    for (const Tally& tally : ours->tallies) {
      report(ours->op, tally.device, tally.registrations, tally.calls);
    }
  }
}

EXPORT void samebits_set_seed(uint64_t seed) {
  GlobalSeed().Set(seed);
  if (GlobalStep().value != 0) GlobalStep().Set(0);
}

EXPORT void samebits_set_step(uint64_t digest, int unread_iterators) {
  UnreadIterators() = unread_iterators;
  GlobalStep().Set(digest);
}

EXPORT InstructionSet samebits_widest_instruction_set() {
  return WidestInstructionSet();
}

// Returns false, and changes nothing, if the processor lacks that set.
EXPORT bool samebits_use_instruction_set(InstructionSet set) {
  if (set > WidestInstructionSet()) return false;
  ActiveInstructionSet() = set;
  return true;
}

}  // namespace deterministic
}  // namespace tensorflow
