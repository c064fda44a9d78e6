// Stable grouping on the CPU: a counting sort.

#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/group.h"

namespace tensorflow {
namespace deterministic {

template <typename KeyOf>
Groups GroupByKey(Cpu& cpu, int64_t count, int64_t key_count,
                  const KeyOf key_of) {
  Keyed* sorted = cpu.Allocate<Keyed>(count);
  int64_t* bounds = cpu.Allocate<int64_t>(key_count + 1);
  if (!cpu.ok()) return {};

  // Each bound begins at its group's end, and walks back to its start.
  std::fill_n(bounds, key_count + 1, 0);
  for (int64_t i = 0; i < count; ++i) ++bounds[key_of(i)];
  std::partial_sum(bounds, bounds + key_count + 1, bounds);
  for (int64_t i = count; i-- > 0;) {
    const int64_t key = key_of(i);
    sorted[--bounds[key]] = {key, i};
  }
  return {sorted, bounds};
}

// Its time and memory do not grow with keys that no item has.
template <typename KeyOf>
const Keyed* SortByKey(Cpu& cpu, int64_t count, int64_t key_count,
                       const KeyOf& key_of) {
  constexpr int64_t kMostKeysPerItem = 16;
  if (key_count <= kMostKeysPerItem * count) {
    return GroupByKey(cpu, count, key_count, key_of).items;
  }
  Keyed* items = cpu.Allocate<Keyed>(count);
  if (!cpu.ok()) return nullptr;
  for (int64_t i = 0; i < count; ++i) items[i] = {key_of(i), i};
  std::stable_sort(items, items + count, [](const Keyed& a, const Keyed& b) {
    return a.key < b.key;
  });
  return items;
}

}  // namespace deterministic
}  // namespace tensorflow
