// The ordered fold on the GPU: a thread owns a few columns of one row.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/fold.h"
#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/group_gpu.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
struct FoldRow {
  static constexpr int kColumns = kScatterColumnsPerThread;

  Chunks sorted;
  Update update;
  Folding<T> fold;

  HOST_AND_DEVICE void operator()(int64_t position, Share columns) const {
    if (!sorted.StartsRow(position)) return;
    const int64_t key = sorted.items[position].key;
    T* row = fold.Row(key);
    T values[kColumns];
    for (int k = 0; k < kColumns; ++k) values[k] = row[columns[k]];
    do {
      const T* item = fold.Item(sorted.items[position].item);
      T terms[kColumns];
      for (int k = 0; k < kColumns; ++k) terms[k] = item[columns[k]];
      for (int k = 0; k < kColumns; ++k) {
        values[k] = Updated(update, values[k], terms[k]);
      }
    } while (sorted.HasKey(++position, key));
    for (int k = 0; k < kColumns; ++k) {
      if (columns.Has(k)) row[columns[k]] = values[k];
    }
  }
};

template <typename Word>
struct KeepLast {
  static constexpr int kColumns = kScatterColumnsPerThread;

  Chunks sorted;
  Folding<Word> fold;

  HOST_AND_DEVICE void operator()(int64_t position, Share columns) const {
    const Keyed own = sorted.items[position];
    if (own.key == sorted.dropped || sorted.HasKey(position + 1, own.key)) {
      return;
    }
    Word words[kColumns];
    for (int k = 0; k < kColumns; ++k) {
      words[k] = fold.Item(own.item)[columns[k]];
    }
    for (int k = 0; k < kColumns; ++k) {
      if (columns.Has(k)) fold.Row(own.key)[columns[k]] = words[k];
    }
  }
};

template <typename T>
void Fold(Gpu& gpu, Update update, const Destinations& to, Folding<T> fold) {
  gpu.ForEachShare(to.ids.count, fold.width,
                   FoldRow<T>{SortIntoChunks(gpu, to), update, fold});
}

template <typename Word>
void Replace(Gpu& gpu, const Destinations& to, Folding<Word> fold) {
  gpu.ForEachShare(to.ids.count, fold.width,
                   KeepLast<Word>{SortIntoChunks(gpu, to), fold});
}

}  // namespace deterministic
}  // namespace tensorflow
