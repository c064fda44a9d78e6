// The gradients of fake quantization on the CPU. With few channels, their
// ranges are repeated for each lane, so that a vector can load them in one go.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/nn/fake_quant.h"
#include "tensorflow/core/kernels/deterministic/tree_cpu.h"

namespace tensorflow {
namespace deterministic {

inline void SumTask(const Level<QuantTerms>& level, TreeTask task,
                    float* sums) {
  const int64_t channels = level.shape.channels, plane = level.size();
  if (level.shape.inner != 1 || level.lanes() == 1 || channels > kFewChannels) {
    return SumAnyTerms(level, task, sums);
  }
  constexpr int kMost = kTreeLanes * kFewChannels;
  float low[kMost], high[kMost], is_unset[kMost];
  QuantTerms terms = level.terms;
  for (int lane = 0, j = 0; lane < kTreeLanes; ++lane) {
    for (int c = 0; c < channels; ++c, ++j) {
      low[j] = terms.ranges.low[c];
      high[j] = terms.ranges.high[c];
      is_unset[j] = terms.ranges.is_unset[c];
    }
  }
  terms.ranges = {low, high, is_unset};

  StartLanes(level, task, sums);
  const int64_t end = level.End(task.block);
  for (int64_t i = level.Begin(task.block); i < end; i += kTreeLanes) {
    VectorFor(Min<int64_t>(kTreeLanes, end - i) * channels, [=](int64_t j) {
      terms(Place{task.group, j, i, i * channels + j},
            [=](int k, float term) { sums[k * plane + j] += term; });
    });
  }
}

}  // namespace deterministic
}  // namespace tensorflow
