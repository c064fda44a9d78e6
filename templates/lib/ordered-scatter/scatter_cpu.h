// The ordered scatter on the CPU. Items stream past in their order, and are
// added straight to the output. They are sorted only where that would not do.

#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <type_traits>
#include <vector>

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

// The sums of the chunks that rows have finished. A row itself holds the chunk
// that is still open. Few rows ever finish one, so this stays out of line.
template <typename T>
class ClosedChunks {
 public:
  explicit ClosedChunks(int64_t width) : width_(width) {}

  __attribute__((noinline)) void Close(T* row) {
    const auto found = sums_.find(row);
    if (found == sums_.end()) {
      sums_[row].assign(row, row + width_);
    } else {
      for (int64_t c = 0; c < width_; ++c) found->second[c] += row[c];
    }
    std::fill_n(row, width_, T{0});
  }

  __attribute__((noinline)) void AddToRows() const {
    for (const auto& closed : sums_) {
      T* row = closed.first;
      for (int64_t c = 0; c < width_; ++c) row[c] = closed.second[c] + row[c];
    }
  }

 private:
  const int64_t width_;
  std::map<T*, std::vector<T>> sums_;
};

// Some rows of one table, with all of that table's items.
struct Band {
  int64_t first_item;
  int64_t end_item;
  int64_t first_id;
  int64_t rows;
};

// An item takes a few cycles, so common widths get loops of their own.
constexpr int kAnyWidth = 0, kWholeVectors = -1;

// Adds items from the `i`th on, and stops before one whose row has a full
// chunk. `out` is at the band's first row.
template <int kWidth, typename Index, typename Terms, typename T>
int64_t AddUntilFull(const Indices ids, const Terms terms, const Band band,
                     int64_t i, const Target<T> out, uint32_t* taken) {
  const int64_t width = kWidth > 0 ? kWidth : out.width;
  for (; i < band.end_item; ++i) {
    const int64_t id = ids.As<Index>(i) - band.first_id;
    if (!IsIndex(id, band.rows)) continue;
    if (taken[id] == kChunk) break;
    ++taken[id];
    T* sums = out.data + id * width;
    const auto row = terms.Of(i);
    const auto add = [=](int64_t c) { sums[c] += row(c); };
    if (kWidth == kWholeVectors) {
      for (int64_t c = 0; c < width;) c = RunLanes<16>(c, add);
    } else {
      VectorFor(width, add);
    }
  }
  return i;
}

template <typename Index, typename Terms, typename T>
void StreamBand(Indices ids, const Terms& terms, Band band, Target<T> out,
                uint32_t* taken) {
  ClosedChunks<T> closed(out.width);
  for (int64_t i = band.first_item;;) {
    if (out.width == 1) {
      i = AddUntilFull<1, Index>(ids, terms, band, i, out, taken);
    } else if (out.width == 3) {
      i = AddUntilFull<3, Index>(ids, terms, band, i, out, taken);
    } else if (out.width % 16 == 0) {
      i = AddUntilFull<kWholeVectors, Index>(ids, terms, band, i, out, taken);
    } else {
      i = AddUntilFull<kAnyWidth, Index>(ids, terms, band, i, out, taken);
    }
    if (i == band.end_item) return closed.AddToRows();
    const int64_t id = ids[i] - band.first_id;
    closed.Close(out.data + id * out.width);
    taken[id] = 0;
  }
}

template <typename Terms, typename T>
void ScatterStreamed(Cpu& cpu, const Destinations& to, const Terms& terms,
                     Target<T> out) {
  // Each band reads every id, which only wide rows repay.
  constexpr int64_t kWidthPerBand = 16;
  const int64_t width = out.width;
  const int64_t most_bands = Min(to.rows, CeilDiv(width, kWidthPerBand));
  const int workers = cpu.WorkersFor(to.tables * most_bands,
                                     (to.ids.count + to.total()) * width);
  const int64_t bands = CeilDiv(workers, to.tables);
  const int64_t rows = CeilDiv(to.rows, bands), items = to.items_per_table();
  const int64_t spacing = rows + 64;  // No two workers share a cache line.
  uint32_t* scratch = cpu.Allocate<uint32_t>(workers * spacing);

  cpu.ParallelFor(workers, to.tables * bands, [&](int worker, int64_t task) {
    const int64_t table = task / bands, first = task % bands * rows;
    const Band band{table * items, (table + 1) * items, first,
                    Min(rows, to.rows - first)};
    if (band.rows <= 0) return;
    const int64_t offset = (table * to.rows + first) * width;
    const Target<T> own{out.data + offset, width, nullptr};
    if (out.start == nullptr) {
      std::fill_n(own.data, band.rows * width, T{0});
    } else if (out.start != out.data) {
      std::copy_n(out.start + offset, band.rows * width, own.data);
    }
    uint32_t* taken = scratch + worker * spacing;
    std::fill_n(taken, band.rows, 0);
    if (to.ids.is_wide) {
      StreamBand<int64_t>(to.ids, terms, band, own, taken);
    } else {
      StreamBand<int32_t>(to.ids, terms, band, own, taken);
    }
  });
}

template <typename Terms, typename T>
void ScatterBy(std::true_type /*is_own_sum*/, Cpu& cpu, const Destinations& to,
               const Terms& terms, Target<T> out) {
  // Beyond this, clearing a count for each row costs more than sorting.
  constexpr int64_t kMostRowsPerItem = 1024;
  if (to.total() / kMostRowsPerItem <= to.ids.count) {
    ScatterStreamed(cpu, to, terms, out);
  } else {
    ScatterSorted(cpu, to, terms, out);
  }
}

// An output of 16 bits cannot hold a sum that is not finished.
template <typename Terms, typename T>
void ScatterBy(std::false_type /*is_own_sum*/, Cpu& cpu, const Destinations& to,
               const Terms& terms, Target<T> out) {
  ScatterSorted(cpu, to, terms, out);
}

template <typename Terms, typename T>
void Scatter(Cpu& cpu, const Destinations& to, const Terms& terms,
             Target<T> out) {
  const int64_t size = to.total() * out.width;
  if (size == 0) return;
  if (out.start != out.data) cpu.ExpectToFill(out.data, size * sizeof(T));
  ScatterBy(std::is_same<T, SumOf<T>>(), cpu, to, terms, out);
}

template <typename Index>
bool AreWithin(Indices ids, Index least, Index most) {
  Index strays = 0;
  RunExactly([&] {
    const Index* data = static_cast<const Index*>(ids.data);
    const Index low = least, high = most;
    const int64_t count = ids.count, stride = ids.stride;
    Index found = 0;
    if (stride == 1) {
#pragma omp simd reduction(| : found)
      for (int64_t i = 0; i < count; ++i)
        found |= (data[i] < low) | (data[i] > high);
    } else {
      for (int64_t i = 0; i < count && !found; ++i) {
        if (data[i * stride] < low || data[i * stride] > high) found = 1;
      }
    }
    strays = found;
  });
  return strays == 0;
}

inline bool AreWithin(Indices ids, int64_t least, int64_t most) {
  if (ids.is_wide) return AreWithin<int64_t>(ids, least, most);
  return AreWithin<int32_t>(ids, Max<int64_t>(least, INT32_MIN),
                            Min<int64_t>(most, INT32_MAX));
}

}  // namespace deterministic
}  // namespace tensorflow
