// The ordered scatter on the CPU. Items are sorted only where streaming them
// would not do.

#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/group_cpu.h"
#include "tensorflow/core/kernels/deterministic/scatter.h"
#include "tensorflow/core/kernels/deterministic/scatter_stream.h"

namespace tensorflow {
namespace deterministic {

template <typename Terms, typename Sum>
void AddChunk(const Chunks& chunks, const Terms& terms, int64_t chunk,
              int64_t width, Sum* sums) {
  const int64_t key = chunks.items[chunk].key;
  for (int64_t i = chunk; i < chunk + kChunk && chunks.HasKey(i, key); ++i) {
    const auto row = terms.Of(chunks.items[i].item);
    VectorFor(width, [=](int64_t c) { sums[c] += row(c); });
  }
}

template <typename Terms, typename T>
Dropped ScatterSorted(Cpu& cpu, const Destinations& to, const Terms& terms,
                      Target<T> out) {
  using Sum = SumOf<T>;
  const int64_t width = out.width;
  if (out.start != out.data) {
    cpu.ForEachCell(1, to.total() * width, [=](int64_t, int64_t i) {
      out.data[i] = out.start == nullptr ? T{} : out.start[i];
    });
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
  const bool has_dropped = cpu.ok() && chunks.count > 0 &&
                           chunks.HasKey(chunks.count - 1, chunks.dropped);
  return has_dropped ? Dropped::Any() : Dropped();
}

template <typename Terms, typename T>
Dropped ScatterBy(std::true_type /*is_own_sum*/, Cpu& cpu,
                  const Destinations& to, const Terms& terms, Target<T> out) {
  // Beyond this, clearing a count for each row costs more than sorting.
  constexpr int64_t kMostRowsPerItem = 1024;
  if (to.total() / kMostRowsPerItem > to.ids.count) {
    return ScatterSorted(cpu, to, terms, out);
  }
  return to.ids.is_wide ? ScatterStreamed<int64_t>(cpu, to, terms, out)
                        : ScatterStreamed<int32_t>(cpu, to, terms, out);
}

// An output of 16 bits cannot hold a sum that is not finished.
template <typename Terms, typename T>
Dropped ScatterBy(std::false_type /*is_own_sum*/, Cpu& cpu,
                  const Destinations& to, const Terms& terms, Target<T> out) {
  return ScatterSorted(cpu, to, terms, out);
}

template <typename Terms, typename T>
Dropped Scatter(Cpu& cpu, const Destinations& to, const Terms& terms,
                Target<T> out) {
  const int64_t size = to.total() * out.width;
  if (size == 0) return Dropped::Any();
  if (out.start != out.data) cpu.ExpectToFill(out.data, size * sizeof(T));
  return ScatterBy(std::is_same<T, SumOf<T>>(), cpu, to, terms, out);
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
