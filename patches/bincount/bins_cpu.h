// Counting on the CPU: a task owns a run of one table's items, and counts them
// into a part of its own.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/math/bins.h"

namespace tensorflow {
namespace deterministic {

template <typename Index>
Dropped CountRun(const Indices ids, int64_t begin, int64_t end, int64_t bins,
                 Count* counts) {
  std::fill_n(counts, bins, 0);
  Dropped dropped;
  for (int64_t i = begin; i < end; ++i) {
    const int64_t id = ids.As<Index>(i);
    if (__builtin_expect(IsIndex(id, bins), true)) {
      ++counts[id];
    } else {
      dropped.Note(id, bins);
    }
  }
  return dropped;
}

inline Dropped CountItems(Cpu& cpu, const Destinations& to, Counts* counts) {
  const int64_t items = to.items_per_table();
  const int workers = cpu.WorkersFor(to.tables * CeilDiv(items, to.rows),
                                     to.ids.count + to.total());
  const int parts = CeilDiv(workers, to.tables);
  const int64_t spacing = to.total() + 16;  // No two share a cache line.
  *counts = {cpu.Allocate<Count>(parts * spacing), parts, spacing};
  std::vector<Dropped> dropped(workers);
  cpu.ParallelFor(workers, to.tables * parts, [&](int worker, int64_t task) {
    const int64_t table = task / parts, part = task % parts;
    const int64_t begin = table * items + items * part / parts;
    const int64_t end = table * items + items * (part + 1) / parts;
    Count* own = counts->data + part * spacing + table * to.rows;
    dropped[worker].Note(
        to.ids.is_wide ? CountRun<int64_t>(to.ids, begin, end, to.rows, own)
                       : CountRun<int32_t>(to.ids, begin, end, to.rows, own));
  });
  for (const Dropped& own : dropped) dropped[0].Note(own);
  return dropped[0];
}

}  // namespace deterministic
}  // namespace tensorflow
