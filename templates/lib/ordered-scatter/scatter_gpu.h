// The ordered scatter on the GPU: a thread owns a few columns of one chunk.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/group_gpu.h"
#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

template <typename Terms, typename Sum, int kColumns>
HOST_AND_DEVICE void AddChunk(const Chunks& chunks, const Terms& terms,
                              int64_t chunk, Share columns,
                              Sum (&sums)[kColumns]) {
  // With the end known, the loads of several items can be under way at once.
  const Keyed* items = chunks.items + chunk;
  const int32_t size = chunks.End(chunk) - chunk;
  for (int32_t i = 0; i < size; ++i) {
    const auto row = terms.Of(items[i].item);
    for (int k = 0; k < kColumns; ++k) sums[k] += row(columns[k]);
  }
}

template <typename Terms, typename T>
struct SumLaterChunks {
  static constexpr int kColumns = kScatterColumnsPerThread;

  Chunks chunks;
  Terms terms;
  SumOf<T>* later;  // [window, column]

  HOST_AND_DEVICE void operator()(int64_t window, Share columns) const {
    const int64_t chunk = chunks.LaterChunkIn(window);
    if (chunk == Chunks::kNone) return;
    Exact<SumOf<T>> sums[kColumns] = {};
    AddChunk(chunks, terms, chunk, columns, sums);
    for (int k = 0; k < kColumns; ++k) {
      if (columns.Has(k)) later[window * columns.width + columns[k]] = sums[k];
    }
  }
};

template <typename Terms, typename T>
struct SumRows {
  static constexpr int kColumns = kScatterColumnsPerThread;

  Chunks chunks;
  Terms terms;
  const SumOf<T>* later;
  Target<T> out;

  HOST_AND_DEVICE void operator()(int64_t position, Share columns) const {
    if (!chunks.StartsRow(position)) return;
    const int64_t row = chunks.items[position].key * out.width;
    Exact<SumOf<T>> sums[kColumns] = {};
    if (out.start != nullptr) {
      for (int k = 0; k < kColumns; ++k) {
        sums[k] = Exactly(out.start[row + columns[k]]);
      }
    }
    AddChunk(chunks, terms, position, columns, sums);
    chunks.ForEachLater(position, [&](int64_t window) {
      for (int k = 0; k < kColumns; ++k) {
        sums[k] += later[window * out.width + columns[k]];
      }
    });
    for (int k = 0; k < kColumns; ++k) {
      if (columns.Has(k)) out.data[row + columns[k]] = Narrow<T>(sums[k]);
    }
  }
};

// Writes only the rows that have an item.
template <typename Terms, typename T>
void SumIntoRows(Gpu& gpu, const Destinations& to, const Terms& terms,
                 Target<T> out) {
  const Chunks chunks = SortIntoChunks(gpu, to);
  SumOf<T>* later = gpu.Allocate<SumOf<T>>(chunks.windows() * out.width);
  gpu.ForEachShare(chunks.windows(), out.width,
                   SumLaterChunks<Terms, T>{chunks, terms, later});
  gpu.ForEachShare(chunks.count, out.width,
                   SumRows<Terms, T>{chunks, terms, later, out});
}

// The host does not wait to learn what was dropped.
template <typename Terms, typename T>
Dropped Scatter(Gpu& gpu, const Destinations& to, const Terms& terms,
                Target<T> out) {
  const int64_t size = to.total() * out.width;
  if (size == 0) return {};
  gpu.Fill(out.data, out.start, size);
  SumIntoRows(gpu, to, terms, out);
  return {};
}

// The entry points of one scatter: Terms, T.
#define GPU_SCATTER_ENTRIES(name, ...)                                     \
  GPU_ENTRY(name##_later, ForEachShareKernel<SumLaterChunks<__VA_ARGS__>>) \
  GPU_ENTRY(name, ForEachShareKernel<SumRows<__VA_ARGS__>>)

}  // namespace deterministic
}  // namespace tensorflow
