// Adds tensors from the first to the last on the GPU, and narrows the sum once.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tensorflow/core/kernels/deterministic/exact.h"
#include "tensorflow/core/kernels/deterministic/gpu.h"

namespace tensorflow {
namespace deterministic {

constexpr int kMostAddends = 8;  // In one pass.

// Its columns are packs of kLanes elements, all in one row.
template <typename T, int kLanes>
struct AddPass {
  static constexpr int kColumns = kAddPacksPerThread;
  using Stored = Pack<T, kLanes>;
  using Sums = Pack<SumOf<T>, kLanes>;

  const Stored* addends[kMostAddends];
  int32_t count;
  bool is_first;
  bool is_last;
  Sums* carried;  // Between passes.
  Stored* out;    // It may be one of the addends.

  HOST_AND_DEVICE void operator()(int64_t, Share packs) const {
    Sums sums[kColumns] = {};
    ForEachLane(addends[0], packs, sums,
                [](SumOf<T>, T term) -> SumOf<T> { return Widen(term); });
    if (!is_first) {
      ForEachLane(carried, packs, sums, [](SumOf<T> sum, SumOf<T> earlier) {
        return Exactly(earlier) + sum;
      });
    }
    for (int i = 1; i < kMostAddends; ++i) {
      if (i >= count) break;
      ForEachLane(addends[i], packs, sums, [](SumOf<T> sum, T term) {
        return Exactly(sum) + Widen(term);
      });
    }
    for (int k = 0; k < kColumns && packs.Has(k); ++k) {
      Stored narrow;
      for (int c = 0; c < kLanes; ++c) {
        narrow.lanes[c] = Narrow<T>(sums[k].lanes[c]);
      }
      if (is_last) {
        out[packs[k]] = narrow;
      } else {
        carried[packs[k]] = sums[k];
      }
    }
  }

  template <typename Terms, typename Step>
  static HOST_AND_DEVICE void ForEachLane(const Terms* from, Share packs,
                                          Sums (&sums)[kColumns],
                                          const Step& step) {
    for (int k = 0; k < kColumns; ++k) {
      const Terms terms = from[packs[k]];
      for (int c = 0; c < kLanes; ++c) {
        sums[k].lanes[c] = step(sums[k].lanes[c], terms.lanes[c]);
      }
    }
  }
};

template <int kLanes, typename T>
void AddPacks(Gpu& gpu, const std::vector<const T*>& addends, int64_t first,
              int64_t packs, T* out) {
  using Pass = AddPass<T, kLanes>;
  using Stored = typename Pass::Stored;
  const int count = addends.size();
  Pass pass{};
  pass.out = reinterpret_cast<Stored*>(out + first);
  if (count > kMostAddends) {
    pass.carried = gpu.Allocate<typename Pass::Sums>(packs);
  }
  for (int done = 0; done < count; done += pass.count) {
    pass.count = Min(int{kMostAddends}, count - done);
    pass.is_first = done == 0;
    pass.is_last = done + pass.count == count;
    for (int i = 0; i < pass.count; ++i) {
      pass.addends[i] =
          reinterpret_cast<const Stored*>(addends[done + i] + first);
    }
    gpu.ForEachShare(1, packs, pass);
  }
}

template <typename T>
void AddInOrder(Gpu& gpu, const std::vector<const T*>& addends, int64_t size,
                T* out) {
  const bool are_aligned =
      StartsPack(out) &&
      std::all_of(addends.begin(), addends.end(), StartsPack<T>);
  const int64_t packs = are_aligned ? size / kPackLanes : 0;
  const int64_t packed = packs * kPackLanes;
  AddPacks<kPackLanes>(gpu, addends, 0, packs, out);
  AddPacks<1>(gpu, addends, packed, size - packed, out);
}

}  // namespace deterministic
}  // namespace tensorflow
