// Adds tensors from the first to the last on the CPU, and narrows the sum once.
// A task owns a run of elements, and sums a vector of them at a time.

#pragma once

#include <cstdint>
#include <vector>

#include "tensorflow/core/kernels/deterministic/cpu.h"

namespace tensorflow {
namespace deterministic {

template <int kLanes, typename T>
void AddLanesInOrder(const T* const* addends, int count, int64_t first,
                     T* out) {
  SumOf<T> sums[kLanes];
  const T* from = addends[0] + first;
  RunLanes<kLanes>(0, [&](int64_t i) { sums[i] = Widen(from[i]); });
  for (int k = 1; k < count; ++k) {
    from = addends[k] + first;
    RunLanes<kLanes>(0, [&](int64_t i) { sums[i] += Widen(from[i]); });
  }
  RunLanes<kLanes>(0, [&](int64_t i) { out[first + i] = Narrow<T>(sums[i]); });
}

// `out` may be one of the addends.
template <typename T>
void AddInOrder(Cpu& cpu, const std::vector<const T*>& addends, int64_t size,
                T* out) {
  constexpr int64_t kRun = 1 << 12;
  constexpr int kLanes = 64;
  const int64_t runs = CeilDiv(size, kRun);
  const int workers = cpu.WorkersFor(runs, size * addends.size());
  cpu.ExpectToFill(out, size * sizeof(T));
  cpu.ParallelFor(workers, runs, [&](int, int64_t run) {
    const T* const* from = addends.data();
    const int count = addends.size();
    const int64_t end = Min((run + 1) * kRun, size);
    int64_t i = run * kRun;
    for (; i + kLanes <= end; i += kLanes) {
      AddLanesInOrder<kLanes>(from, count, i, out);
    }
    for (; i < end; ++i) AddLanesInOrder<1>(from, count, i, out);
  });
}

}  // namespace deterministic
}  // namespace tensorflow
