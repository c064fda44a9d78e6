// Runs portable loops with the widest vectors that this processor has.

#pragma once

#include <xmmintrin.h>

#include <atomic>

namespace tensorflow {
namespace deterministic {

enum class InstructionSet { kSse2, kAvx2, kAvx512 };

inline InstructionSet WidestInstructionSet() {
  if (__builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    return InstructionSet::kAvx512;
  }
  return __builtin_cpu_supports("avx2") ? InstructionSet::kAvx2
                                        : InstructionSet::kSse2;
}

// Tests narrow this, to show that the bits do not depend on it.
inline std::atomic<InstructionSet>& ActiveInstructionSet() {
  static std::atomic<InstructionSet> active(WidestInstructionSet());
  return active;
}

// `flatten` inlines the whole of `work`, so each of these compiles it afresh
// and no wide instruction leaks into a function that another target shares.
template <typename Work>
__attribute__((flatten, noinline)) void RunWithSse2(const Work& work) {
  work();
}

template <typename Work>
__attribute__((flatten, target("avx2"))) void RunWithAvx2(const Work& work) {
  work();
}

template <typename Work>
__attribute__((flatten, target("avx512vl,avx512bw,avx512dq"))) void
RunWithAvx512(const Work& work) {
  work();
}

// Runs `work` vectorized, rounding to nearest and keeping subnormals.
// TensorFlow flushes them in its pools but not always in the calling thread,
// which would make the bits depend on which thread took which row.
template <typename Work>
void RunExactly(const Work& work) {
  const unsigned saved = _mm_getcsr();
  _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_NEAREST);
  switch (ActiveInstructionSet().load(std::memory_order_relaxed)) {
    case InstructionSet::kSse2:
      RunWithSse2(work);
      break;
    case InstructionSet::kAvx2:
      RunWithAvx2(work);
      break;
    case InstructionSet::kAvx512:
      RunWithAvx512(work);
      break;
  }
  _mm_setcsr(saved);
}

}  // namespace deterministic
}  // namespace tensorflow
