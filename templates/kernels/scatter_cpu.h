// The ordered scatter on the CPU. Wide rows are sorted, and a task owns a
// chunk. Single numbers are too cheap to sort, so a task streams a table's
// items.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_SCATTER_CPU_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_SCATTER_CPU_H_

#include <algorithm>
#include <cstdint>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/group_cpu.h"
#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

template <typename Terms, typename Sum>
void AddChunk(const Chunks& chunks, const Terms& terms, int64_t chunk,
              int64_t width, Sum* sums) {
  const int64_t key = chunks.items[chunk].key;
  for (int64_t i = chunk; i < chunk + kChunk && chunks.HasKey(i, key); ++i) {
    const auto row = terms.Of(chunks.items[i].value);
    VectorFor(width, [=](int64_t c) { sums[c] += row(c); });
  }
}

template <typename Terms, typename T>
void ScatterSorted(Cpu& cpu, const Destinations& to, const Terms& terms,
                   Target<T> out) {
  using Sum = SumOf<T>;
  const int64_t width = out.width;
  if (out.start != out.data) {
    cpu.ExpectToFill(out.data, to.total() * width * sizeof(T));
    cpu.ForEachCell(1, to.total() * width, StartRows<T>{out});
  }
  const Chunks chunks = SortIntoChunks(cpu, to);
  const int workers = cpu.WorkersFor(chunks.count, chunks.count * width);
  Sum* later = cpu.Allocate<Sum>(chunks.windows() * width);
  // A cache line apart, or workers would take it from each other at each item.
  const int64_t spacing = width + 64 / sizeof(Sum);
  Sum* scratch = cpu.Allocate<Sum>(workers * spacing);

  cpu.ParallelFor(workers, chunks.windows(), [&](int worker, int64_t window) {
    const int64_t chunk = chunks.LaterChunkIn(window);
    if (chunk == Chunks::kNone) return;
    Sum* sums = scratch + worker * spacing;
    std::fill_n(sums, width, Sum{0});
    AddChunk(chunks, terms, chunk, width, sums);
    std::copy_n(sums, width, later + window * width);
  });
  cpu.ParallelFor(workers, chunks.count, [&](int worker, int64_t position) {
    if (!chunks.StartsRow(position)) return;
    T* row = out.data + chunks.items[position].key * width;
    Sum* sums = scratch + worker * spacing;
    VectorFor(width, [=](int64_t c) { sums[c] = Widen(row[c]); });
    AddChunk(chunks, terms, position, width, sums);
    chunks.ForEachLater(position, [&](int64_t window) {
      for (int64_t c = 0; c < width; ++c) sums[c] += later[window * width + c];
    });
    VectorFor(width, [=](int64_t c) { row[c] = Narrow<T>(sums[c]); });
  });
}

// One number of the output, while its items stream past.
template <typename Sum>
class RunningSum {
 public:
  explicit RunningSum(Sum start) : open_(start), closed_(0), terms_(0) {}

  void Add(Sum term) {
    if (terms_ % kChunk == 0 && terms_ > 0) {
      closed_ = Total();
      open_ = 0;
      terms_ = kChunk;
    }
    open_ += term;
    ++terms_;
  }

  Sum Total() const { return terms_ > kChunk ? closed_ + open_ : open_; }

 private:
  Sum open_;
  Sum closed_;
  uint32_t terms_;  // Chunks after the second are counted as that one.
};

template <typename Terms, typename T>
void ScatterStreamed(Cpu& cpu, const Destinations& to, const Terms& terms,
                     Target<T> out) {
  using Running = RunningSum<SumOf<T>>;
  const int workers = cpu.WorkersFor(to.tables, to.ids.count + to.total());
  Running* scratch = cpu.Allocate<Running>(workers * to.rows);
  cpu.ParallelFor(workers, to.tables, [&](int worker, int64_t table) {
    const Indices ids = to.ids;
    const int64_t rows = to.rows, count = to.items_per_table();
    Running* sums = scratch + worker * rows;
    for (int64_t row = 0; row < rows; ++row) {
      sums[row] =
          Running(Widen(out.start ? out.start[table * rows + row] : T{}));
    }
    for (int64_t item = table * count; item < (table + 1) * count; ++item) {
      const int64_t id = ids[item];
      if (IsIndex(id, rows)) sums[id].Add(terms.Of(item)(0));
    }
    for (int64_t row = 0; row < rows; ++row) {
      out.data[table * rows + row] = Narrow<T>(sums[row].Total());
    }
  });
}

template <typename Terms, typename T>
void Scatter(Cpu& cpu, const Destinations& to, const Terms& terms,
             Target<T> out) {
  constexpr int64_t kMostRowsPerItem = 16;
  if (to.total() * out.width == 0) return;
  if (out.width == 1 && to.total() <= kMostRowsPerItem * to.ids.count) {
    ScatterStreamed(cpu, to, terms, out);
  } else {
    ScatterSorted(cpu, to, terms, out);
  }
}

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_SCATTER_CPU_H_
