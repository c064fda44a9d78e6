// The fixed tree on the GPU: a thread owns one lane of one channel. Neighboring
// threads read neighboring elements in either layout.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/tree.h"

namespace tensorflow {
namespace deterministic {

template <typename Terms>
struct SumLane {
  Level<Terms> level;

  HOST_AND_DEVICE void operator()(int64_t group, int64_t thread) const {
    using Sum = typename Level<Terms>::Sum;
    constexpr int kSums = Terms::Traits::kSums;
    const TreeShape& shape = level.shape;
    const int64_t partials = level.partials();
    const bool channels_last = shape.inner == 1;
    const int64_t fast = channels_last ? shape.channels : partials;
    const int64_t major = thread / fast, minor = thread - major * fast;
    const int64_t channel = channels_last ? minor : major;
    const int64_t partial = channels_last ? major : minor;

    Sum sums[kSums];
    for (Sum& sum : sums) sum = level.Identity();
    const int64_t block = partial / kTreeLanes;
    for (int64_t position = level.Begin(block) + partial % kTreeLanes;
         position < level.End(block); position += level.lanes()) {
      int64_t element = position * shape.channels + channel;
      if (!channels_last) {
        const int64_t outer = position / shape.inner;
        element =
            position + (outer * (shape.channels - 1) + channel) * shape.inner;
      }
      level.terms(Place{group, channel, position, element},
                  [&](int k, Sum term) { level.Take(sums[k], term); });
    }
    const int64_t own = group * partials * shape.channels + thread;
    for (int k = 0; k < kSums; ++k)
      level.sums[k * level.size() + own] = sums[k];
  }
};

template <typename Terms>
void SumLevel(Gpu& gpu, const Level<Terms>& level) {
  gpu.ForEachCell(level.shape.groups, level.partials() * level.shape.channels,
                  SumLane<Terms>{level});
}

// The kernel of a tree's first level.
template <typename Terms>
using TreeKernel = ForEachCellKernel<SumLane<Terms>>;

}  // namespace deterministic
}  // namespace tensorflow
