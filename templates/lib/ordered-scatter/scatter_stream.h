// The ordered scatter on the CPU, with no sort. Items stream past in their
// order, and are added straight to the output. A task owns a band of rows.

#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/picked.h"
#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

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
template <typename T>
struct Band {
  int64_t first_item;
  int64_t end_item;
  int64_t first_id;
  int64_t rows;
  int64_t width;
  T* sums;
  uint16_t* room;  // One more than the items that each open chunk still takes.
};

// An item takes a few cycles, so common widths get loops of their own.
constexpr int kAnyWidth = 0, kWholeVectors = -1;

// Adds each item_at(i) from this i on, but stops at one whose row has a full
// chunk. Closing that here would cost the loop its registers.
template <int kWidth, typename Index, typename Terms, typename T,
          typename ItemAt>
int64_t AddUntilFull(const Indices ids, const Terms terms, const Band<T> band,
                     const ItemAt item_at, int64_t i, int64_t end,
                     Dropped* dropped) {
  const int64_t width = kWidth > 0 ? kWidth : band.width;
  for (; i < end; ++i) {
    const int64_t item = item_at(i);
    const int64_t id = ids.As<Index>(item) - band.first_id;
    if (__builtin_expect(!IsIndex(id, band.rows), false)) {
      dropped->Note(id, band.rows);  // Only a whole table meets one.
      continue;
    }
    if (__builtin_expect(--band.room[id] == 0, false)) break;
    T* sums = band.sums + id * width;
    const auto row = terms.Of(item);
    const auto add = [=](int64_t c) { sums[c] += row(c); };
    if (kWidth == kWholeVectors) {
      for (int64_t c = 0; c < width;) c = RunLanes<16>(c, add);
    } else {
      VectorFor(width, add);
    }
  }
  return i;
}

template <int kWidth, typename Index, typename Terms, typename T>
Dropped StreamBand(const Destinations& to, const Terms& terms, Band<T> band) {
  const Indices ids = to.ids;
  ClosedChunks<T> closed(band.width);
  const auto close_row_of = [&](int64_t item) {
    const int64_t id = ids.As<Index>(item) - band.first_id;
    closed.Close(band.sums + id * band.width);
    band.room[id] = kChunk + 1;
  };
  Dropped dropped;
  if (band.rows == to.rows) {
    band.first_id = 0;  // As it is, but now the compiler knows.
    const auto itself = [](int64_t item) { return item; };
    for (int64_t i = band.first_item;; close_row_of(i)) {
      i = AddUntilFull<kWidth, Index>(ids, terms, band, itself, i,
                                      band.end_item, &dropped);
      if (i == band.end_item) break;
    }
  } else {
    Picked picked(to, band.first_id, band.rows);
    const bool fits_cache = band.rows * band.width * sizeof(T) < 2 << 20;
    for (int64_t item = band.first_item; item < band.end_item;
         item += Picked::kBlock) {
      const int64_t count = picked.From(item, band.end_item);
      // A band that takes nearly every item has the few rows that they crowd.
      const bool is_cached = fits_cache || count > Picked::kBlock * 3 / 4;
      const auto picked_at = [&](int64_t i) {
        if (is_cached) return picked[i];
        const int64_t next = picked.Ahead(i, count);
        const int64_t id = ids.As<Index>(next) - band.first_id;
        Picked::Fetch(band.sums + id * band.width, band.width);
        Picked::Fetch(terms.Of(next).data, band.width);
        return picked[i];
      };
      for (int64_t i = 0;; close_row_of(picked[i])) {
        i = AddUntilFull<kWidth, Index>(ids, terms, band, picked_at, i, count,
                                        &dropped);
        if (i == count) break;
      }
    }
    dropped = picked.dropped();
  }
  closed.AddToRows();
  return dropped;
}

template <int kWidth, typename Index, typename Terms, typename T>
Dropped StreamBands(Cpu& cpu, const Destinations& to, const Terms& terms,
                    Target<T> out) {
  // Each band reads every id, which it must repay with a few elements. And
  // small bands would fight over the cache lines at their edges.
  constexpr int64_t kElementsPerId = 4, kLeastBandSize = 256;
  const int64_t width = out.width, items = to.items_per_table();
  const int64_t per_id = (items + to.rows) * width / Max<int64_t>(items, 1);
  const int64_t most_bands = Min(Min(to.rows, CeilDiv(per_id, kElementsPerId)),
                                 CeilDiv(to.rows * width, kLeastBandSize));
  const int workers = cpu.WorkersFor(to.tables * most_bands,
                                     (to.ids.count + to.total()) * width);
  const int64_t bands = CeilDiv(workers, to.tables);
  const int64_t rows = CeilDiv(to.rows, bands);
  const int64_t spacing = rows + 64;  // No two workers share a cache line.
  uint16_t* room = cpu.Allocate<uint16_t>(workers * spacing);
  Dropped* dropped = cpu.Allocate<Dropped>(workers);
  if (!cpu.ok()) return {};
  std::uninitialized_fill_n(dropped, workers, Dropped());

  cpu.ParallelFor(workers, to.tables * bands, [&](int worker, int64_t task) {
    const int64_t table = task / bands, first = task % bands * rows;
    if (first >= to.rows) return;
    const int64_t offset = (table * to.rows + first) * width;
    const Band<T> band{table * items,
                       (table + 1) * items,
                       first,
                       Min(rows, to.rows - first),
                       width,
                       out.data + offset,
                       room + worker * spacing};
    if (out.start == nullptr) {
      std::fill_n(band.sums, band.rows * width, T{0});
    } else if (out.start != out.data) {
      std::copy_n(out.start + offset, band.rows * width, band.sums);
    }
    VectorFor(band.rows, [=](int64_t row) { band.room[row] = kChunk + 1; });
    dropped[worker].Note(StreamBand<kWidth, Index>(to, terms, band));
  });
  for (int worker = 1; worker < workers; ++worker)
    dropped->Note(dropped[worker]);
  return *dropped;
}

template <typename Index, typename Terms, typename T>
Dropped ScatterStreamed(Cpu& cpu, const Destinations& to, const Terms& terms,
                        Target<T> out) {
  const auto stream = out.width == 1   ? StreamBands<1, Index, Terms, T>
                      : out.width == 3 ? StreamBands<3, Index, Terms, T>
                      : out.width % 16 == 0
                          ? StreamBands<kWholeVectors, Index, Terms, T>
                          : StreamBands<kAnyWidth, Index, Terms, T>;
  return stream(cpu, to, terms, out);
}

}  // namespace deterministic
}  // namespace tensorflow
