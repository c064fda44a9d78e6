// The ordered fold on the CPU: a worker owns a band of rows, and reads every
// id.

#pragma once

#include <cstdint>
#include <cstring>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/fold.h"
#include "tensorflow/core/kernels/deterministic/picked.h"

namespace tensorflow {
namespace deterministic {

// Calls apply(row, item, width) for each item.
template <typename T, typename Apply>
void ForEachItem(Cpu& cpu, const Destinations& to, Folding<T> fold,
                 const Apply& apply) {
  constexpr int64_t kBytesPerBand = 64;
  const int64_t most = CeilDiv(fold.width * sizeof(T), kBytesPerBand);
  const int bands =
      cpu.WorkersFor(Min(to.rows, most), to.ids.count * most * 16);
  const int64_t rows = CeilDiv(to.rows, bands);
  cpu.ParallelFor(bands, bands, [=](int, int64_t band) {
    const auto run_all = [=](int64_t width) {
      for (int64_t i = 0; i < to.ids.count; ++i) {
        const int64_t id = to.ids[i];
        if (!IsIndex(id, to.rows)) continue;
        apply(fold.rows + id * width, fold.Item(i), width);
      }
    };
    if (bands == 1) {
      // A narrow row is quick only if its width is a constant.
      const int64_t width = fold.width;
      return width == 1 ? run_all(1) : width == 3 ? run_all(3) : run_all(width);
    }
    const int64_t first = Min(band * rows, to.rows);
    Picked picked(to, first, Min(rows, to.rows - first));
    for (int64_t block = 0; block < to.ids.count; block += Picked::kBlock) {
      const int64_t count = picked.From(block, to.ids.count);
      for (int64_t i = 0; i < count; ++i) {
        const int64_t item = picked[i], next = picked.Ahead(i, count);
        Picked::Fetch(fold.Row(to.ids[next]), fold.width);
        Picked::Fetch(fold.Item(next), fold.width);
        apply(fold.Row(to.ids[item]), fold.Item(item), fold.width);
      }
    }
  });
}

template <Update kUpdate, typename T>
void FoldBy(Cpu& cpu, const Destinations& to, Folding<T> fold) {
  ForEachItem(cpu, to, fold, [](T* row, const T* item, int64_t width) {
#pragma omp simd
    for (int64_t c = 0; c < width; ++c) {
      row[c] = Updated(kUpdate, row[c], item[c]);
    }
  });
}

template <typename T>
void Fold(Cpu& cpu, Update update, const Destinations& to, Folding<T> fold) {
  const auto run = update == Update::kAdd   ? FoldBy<Update::kAdd, T>
                   : update == Update::kSub ? FoldBy<Update::kSub, T>
                   : update == Update::kMul ? FoldBy<Update::kMul, T>
                   : update == Update::kDiv ? FoldBy<Update::kDiv, T>
                   : update == Update::kMin ? FoldBy<Update::kMin, T>
                                            : FoldBy<Update::kMax, T>;
  run(cpu, to, fold);
}

template <typename Word>
void Replace(Cpu& cpu, const Destinations& to, Folding<Word> fold) {
  ForEachItem(cpu, to, fold, [](Word* row, const Word* item, int64_t width) {
    memcpy(row, item, width * sizeof(Word));
  });
}

}  // namespace deterministic
}  // namespace tensorflow
