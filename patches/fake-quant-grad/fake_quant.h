// The gradients of fake quantization. An input's gradient passes if the input
// is within its channel's range, and else adds to that of the nearer limit.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/tree.h"

namespace tensorflow {
namespace deterministic {

// The limits as the forward op uses them. Each has one number for each channel.
struct QuantRanges {
  float* low;
  float* high;
  float*
      is_unset;  // 1 where both were zero. They are NaN then, and all passes.
};

// The host holds the limits, so they reach a device as a kernel's arguments.
struct NudgeRanges {
  static constexpr int kMostChannels = 256;

  float min[kMostChannels];
  float max[kMostChannels];
  int32_t first_level;
  int32_t last_level;
  QuantRanges ranges;

  // Shifts a range, so that zero falls on one of its levels.
  HOST_AND_DEVICE void operator()(int64_t i) const {
    const Float from = min[i], to = max[i];
    const Float first = first_level, last = last_level;
    const Float step = (to - from) / (last - first);
    const Float ideal = Min(Max(first - from / step, first), last);
    const Float below = Floor(ideal);
    const Float zero = ideal - below < 0.5f ? below : below + 1;
    ranges.low[i] = (first - zero) * step;
    ranges.high[i] = (last - zero) * step;
    ranges.is_unset[i] = from >= 0 && from <= 0 && to >= 0 && to <= 0;
  }
};

struct QuantTerms {
  using Traits = TreeTerms<float, 2>;

  const float* grad;
  const float* x;
  QuantRanges ranges;
  float* x_grad;

  template <typename Add>
  HOST_AND_DEVICE void operator()(Place at, const Add& add) const {
    const Float incoming = grad[at.element], value = x[at.element];
    const float low = ranges.low[at.channel], high = ranges.high[at.channel];
    const bool is_unset = Float(ranges.is_unset[at.channel]) > 0;
    // Not plain zero: a gradient that is not finite gives NaN, as in the CPU
    // functor of TensorFlow's.
    const Float blocked = is_unset ? Float(0) : incoming * 0;
    add(0, value < low ? incoming : blocked);
    add(1, value > high ? incoming : blocked);
    const bool passes = is_unset | ((value >= low) & (value <= high));
    x_grad[at.element] = passes ? incoming : blocked;
  }
};

struct QuantLimits {
  const float* min;  // These two are on the host.
  const float* max;
  int32_t first_level;
  int32_t last_level;
};

template <typename AnyDevice>
void FakeQuantGrad(AnyDevice& device, TreeShape shape, QuantLimits limits,
                   const float* grad, const float* x, float* x_grad,
                   float* min_grad, float* max_grad) {
  const int64_t channels = shape.channels;
  float* table = device.template Allocate<float>(3 * channels);
  const auto ranges_from = [&](int64_t first) -> QuantRanges {
    return {table + first, table + channels + first,
            table + 2 * channels + first};
  };
  for (int64_t first = 0; first < channels;
       first += NudgeRanges::kMostChannels) {
    const int64_t count =
        Min<int64_t>(NudgeRanges::kMostChannels, channels - first);
    NudgeRanges nudge{
        {}, {}, limits.first_level, limits.last_level, ranges_from(first)};
    memcpy(nudge.min, limits.min + first, count * sizeof(float));
    memcpy(nudge.max, limits.max + first, count * sizeof(float));
    device.ForEach(count, nudge);
  }
  const float* sums =
      Reduce(device, shape, QuantTerms{grad, x, ranges_from(0), x_grad});
  device.ForEach(channels, NarrowSums<float>{sums, min_grad});
  device.ForEach(channels, NarrowSums<float>{sums + channels, max_grad});
}

}  // namespace deterministic
}  // namespace tensorflow
