// The ordered fold on the CPU: a worker owns a band of rows, and reads every
// id.

#pragma once

#include <cstdint>
#include <cstring>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/fold.h"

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
    const int64_t first = Min(band * rows, to.rows);
    const int64_t count = Min(rows, to.rows - first);
    const auto run = [=](int64_t width) {
      for (int64_t i = 0; i < to.ids.count; ++i) {
        const int64_t id = to.ids[i];
        if (!IsIndex(id - first, count)) continue;
        apply(fold.rows + id * width, fold.Item(i), width);
      }
    };
    // A narrow row is quick only if its width is a constant.
    fold.width == 1 ? run(1) : fold.width == 3 ? run(3) : run(fold.width);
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
