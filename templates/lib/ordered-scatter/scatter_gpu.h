// The ordered scatter on the GPU: a thread owns one column of one chunk.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/group_gpu.h"
#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

template <typename Terms, typename Sum>
HOST_AND_DEVICE Sum AddChunk(const Chunks& chunks, const Terms& terms,
                             int64_t chunk, int64_t column, Sum sum) {
  const int64_t end = chunks.End(chunk);
  for (int64_t position = chunk; position < end; ++position) {
    sum += terms.Of(chunks.items[position].value)(column);
  }
  return sum;
}

template <typename Terms, typename T>
struct SumLaterChunks {
  Chunks chunks;
  Terms terms;
  int64_t width;
  SumOf<T>* later;  // [window, column]

  HOST_AND_DEVICE void operator()(int64_t window, int64_t column) const {
    const int64_t chunk = chunks.LaterChunkIn(window);
    if (chunk == Chunks::kNone) return;
    later[window * width + column] =
        AddChunk(chunks, terms, chunk, column, Exact<SumOf<T>>(0));
  }
};

template <typename Terms, typename T>
struct SumRows {
  Chunks chunks;
  Terms terms;
  const SumOf<T>* later;
  Target<T> out;

  HOST_AND_DEVICE void operator()(int64_t position, int64_t column) const {
    if (!chunks.StartsRow(position)) return;
    T& value = out.data[chunks.items[position].key * out.width + column];
    auto sum = AddChunk(chunks, terms, position, column, Exactly(value));
    chunks.ForEachLater(position, [&](int64_t window) {
      sum += later[window * out.width + column];
    });
    value = Narrow<T>(sum);
  }
};

template <typename Terms, typename T>
void Scatter(Gpu& gpu, const Destinations& to, const Terms& terms,
             Target<T> out) {
  const int64_t size = to.total() * out.width;
  if (size == 0) return;
  if (out.start != out.data) gpu.ForEachCell(1, size, StartRows<T>{out});
  const Chunks chunks = SortIntoChunks(gpu, to);
  SumOf<T>* later = gpu.Allocate<SumOf<T>>(chunks.windows() * out.width);
  gpu.ForEachCell(chunks.windows(), out.width,
                  SumLaterChunks<Terms, T>{chunks, terms, out.width, later});
  gpu.ForEachCell(chunks.count, out.width,
                  SumRows<Terms, T>{chunks, terms, later, out});
}

// The entry points of one scatter: Terms, T.
#define GPU_SCATTER_ENTRIES(name, ...)                                    \
  GPU_ENTRY(name##_later, ForEachCellKernel<SumLaterChunks<__VA_ARGS__>>) \
  GPU_ENTRY(name, ForEachCellKernel<SumRows<__VA_ARGS__>>)

}  // namespace deterministic
}  // namespace tensorflow
