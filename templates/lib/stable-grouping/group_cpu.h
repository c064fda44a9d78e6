// Stable grouping on the CPU: a counting sort.

#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/group.h"

namespace tensorflow {
namespace deterministic {

inline Groups GroupByKey(Cpu& cpu, const Keyed* items, int64_t count,
                         int64_t key_count) {
  Keyed* sorted = cpu.Allocate<Keyed>(count);
  int64_t* bounds = cpu.Allocate<int64_t>(key_count + 1);
  if (!cpu.ok()) return {};

  // Each bound begins at its group's end, and walks back to its start.
  std::fill_n(bounds, key_count + 1, 0);
  for (int64_t i = 0; i < count; ++i) ++bounds[items[i].key];
  std::partial_sum(bounds, bounds + key_count + 1, bounds);
  for (int64_t i = count; i-- > 0;) sorted[--bounds[items[i].key]] = items[i];
  return {sorted, bounds};
}

// Its time and memory do not grow with keys that no item has. It may overwrite
// `items`.
inline const Keyed* SortByKey(Cpu& cpu, Keyed* items, int64_t count,
                              int64_t key_count) {
  constexpr int64_t kMostKeysPerItem = 16;
  if (!cpu.ok() || key_count <= kMostKeysPerItem * count) {
    return GroupByKey(cpu, items, count, key_count).items;
  }
  std::stable_sort(items, items + count, [](const Keyed& a, const Keyed& b) {
    return a.key < b.key;
  });
  return items;
}

}  // namespace deterministic
}  // namespace tensorflow
