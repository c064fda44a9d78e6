// Adds tensors from the first to the last on the CPU, and narrows the sum once.
// A task owns a run of elements, whose sums stay in cache.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_MATH_ADD_N_CPU_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_MATH_ADD_N_CPU_H_

#include <cstdint>
#include <vector>

#include "tensorflow/core/kernels/deterministic/cpu.h"

namespace tensorflow {
namespace deterministic {

// `out` may be one of the addends.
template <typename T>
void AddInOrder(Cpu& cpu, const std::vector<const T*>& addends, int64_t size,
                T* out) {
  constexpr int64_t kRun = 256;
  const int64_t runs = CeilDiv(size, kRun);
  const int workers = cpu.WorkersFor(runs, size * addends.size());
  cpu.ParallelFor(workers, runs, [&](int, int64_t run) {
    const int64_t first = run * kRun, count = Min(size - first, +kRun);
    SumOf<T> sums[kRun];
    const T* from = addends[0] + first;
    VectorFor(count, [&](int64_t i) { sums[i] = Widen(from[i]); });
    for (size_t k = 1; k < addends.size(); ++k) {
      from = addends[k] + first;
      VectorFor(count, [&](int64_t i) { sums[i] += Widen(from[i]); });
    }
    T* to = out + first;
    VectorFor(count, [&](int64_t i) { to[i] = Narrow<T>(sums[i]); });
  });
}

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_MATH_ADD_N_CPU_H_
