// The ordered fold on the GPU: a thread owns one column of one row.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/fold.h"
#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/group_gpu.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
struct FoldRow {
  Chunks sorted;
  Update update;
  Folding<T> fold;

  HOST_AND_DEVICE void operator()(int64_t position, int64_t column) const {
    if (!sorted.StartsRow(position)) return;
    const int64_t row = sorted.items[position].key;
    T value = fold.Row(row)[column];
    for (; sorted.HasKey(position, row); ++position) {
      const T term = fold.Item(sorted.items[position].value)[column];
      value = Updated(update, value, term);
    }
    fold.Row(row)[column] = value;
  }
};

template <typename Word>
struct KeepLast {
  Chunks sorted;
  Folding<Word> fold;

  HOST_AND_DEVICE void operator()(int64_t position, int64_t column) const {
    const Keyed item = sorted.items[position];
    if (item.key == sorted.dropped || sorted.HasKey(position + 1, item.key)) {
      return;
    }
    fold.Row(item.key)[column] = fold.Item(item.value)[column];
  }
};

template <typename T>
void Fold(Gpu& gpu, Update update, const Destinations& to, Folding<T> fold) {
  gpu.ForEachCell(to.ids.count, fold.width,
                  FoldRow<T>{SortIntoChunks(gpu, to), update, fold});
}

template <typename Word>
void Replace(Gpu& gpu, const Destinations& to, Folding<Word> fold) {
  gpu.ForEachCell(to.ids.count, fold.width,
                  KeepLast<Word>{SortIntoChunks(gpu, to), fold});
}

}  // namespace deterministic
}  // namespace tensorflow
