// The fixed tree on the CPU: a task owns one block of some channels. Vectors
// run along whichever axis is contiguous.

#pragma once

#include <algorithm>
#include <cstdint>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/tree.h"

namespace tensorflow {
namespace deterministic {

struct TreeTask {
  int64_t group;
  int64_t block;
  int64_t first_channel;
  int64_t channels;
};

// In all of these, `sums` is at the task's first lane and channel.
template <typename Terms, typename Sum>
void StartLanes(const Level<Terms>& level, TreeTask task, Sum* sums) {
  const int64_t stride = level.shape.channels;
  for (int k = 0; k < Terms::Traits::kSums; ++k) {
    for (int lane = 0; lane < level.lanes(); ++lane) {
      Sum* own = sums + k * level.size() + lane * stride;
      VectorFor(task.channels, [&](int64_t c) { own[c] = level.Identity(); });
    }
  }
}

template <typename Terms, typename Sum>
void SumAcrossChannels(const Level<Terms> level, TreeTask task, Sum* sums) {
  const int64_t stride = level.shape.channels, plane = level.size();
  const int64_t last_lane = level.lanes() - 1, end = level.End(task.block);
  for (int64_t i = level.Begin(task.block); i < end; ++i) {
    Sum* lane = sums + (i & last_lane) * stride;
    VectorFor(task.channels, [&](int64_t c) {
      const int64_t channel = task.first_channel + c;
      level.terms(
          Place{task.group, channel, i, i * stride + channel},
          [&](int k, Sum term) { level.Take(lane[k * plane + c], term); });
    });
  }
}

// Too few to fill a vector. But a round of the lanes is contiguous, both in the
// tensor and in the sums.
constexpr int kFewChannels = 8;

template <typename Terms, typename Sum>
void SumAcrossRounds(const Level<Terms> level, TreeTask task, Sum* sums) {
  const int64_t channels = level.shape.channels, plane = level.size();
  int32_t lane_of[kTreeLanes * kFewChannels];
  int32_t channel_of[kTreeLanes * kFewChannels];
  for (int32_t lane = 0, j = 0; lane < kTreeLanes; ++lane) {
    for (int32_t c = 0; c < channels; ++c, ++j) {
      lane_of[j] = lane;
      channel_of[j] = c;
    }
  }
  const int64_t end = level.End(task.block);
  for (int64_t i = level.Begin(task.block); i < end; i += kTreeLanes) {
    const int64_t count = Min<int64_t>(kTreeLanes, end - i) * channels;
#pragma omp simd
    for (int64_t j = 0; j < count; ++j) {
      level.terms(
          Place{task.group, channel_of[j], i + lane_of[j], i * channels + j},
          [&](int k, Sum term) { level.Take(sums[k * plane + j], term); });
    }
  }
}

// With one lane, a channel has too few terms to fill a vector. So vectors run
// across the channels, although those lie `inner` apart.
template <typename Terms, typename Sum>
void SumShortChannels(const Level<Terms> level, TreeTask task, Sum* sums) {
  const TreeShape& shape = level.shape;
  const int64_t plane = level.size();
  for (int64_t i = 0; i < shape.terms(); ++i) {
    const int64_t offset =
        i + i / shape.inner * (shape.channels - 1) * shape.inner;
#pragma omp simd
    for (int64_t c = 0; c < task.channels; ++c) {
      const int64_t channel = task.first_channel + c;
      level.terms(
          Place{task.group, channel, i, offset + channel * shape.inner},
          [&](int k, Sum term) { level.Take(sums[k * plane + c], term); });
    }
  }
}

// For a task of one channel.
template <typename Terms, typename Sum>
void SumAcrossLanes(const Level<Terms> level, TreeTask task, Sum* sums) {
  constexpr int kSums = Terms::Traits::kSums;
  const TreeShape& shape = level.shape;
  const int64_t end = level.End(task.block);
  Sum own[kSums][kTreeLanes];
  for (auto& row : own) {
    RunLanes<kTreeLanes>(0, [&](int64_t j) { row[j] = level.Identity(); });
  }

  for (int64_t i = level.Begin(task.block); i < end;) {
    const int64_t outer = i / shape.inner;
    const int64_t stretch_end = Min(end, (outer + 1) * shape.inner);
    const int64_t offset =
        (outer * (shape.channels - 1) + task.first_channel) * shape.inner;
    const auto add = [&](int64_t lane, int64_t at) {
      level.terms(Place{task.group, task.first_channel, at, offset + at},
                  [&](int k, Sum term) { level.Take(own[k][lane], term); });
    };
    while (i < stretch_end) {
      const int64_t lane = i & (kTreeLanes - 1);
      for (; lane == 0 && i + kTreeLanes <= stretch_end; i += kTreeLanes) {
        RunLanes<16>(0, [&](int64_t j) { add(j, i + j); });
        RunLanes<16>(16, [&](int64_t j) { add(j, i + j); });
      }
      const int64_t count = Min(kTreeLanes - lane, stretch_end - i);
      VectorFor(count, [&](int64_t j) { add(lane + j, i + j); });
      i += count;
    }
  }
  for (int k = 0; k < kSums; ++k) {
    std::copy_n(own[k], kTreeLanes, sums + k * level.size());
  }
}

template <typename Terms, typename Sum>
void SumAnyTerms(const Level<Terms>& level, TreeTask task, Sum* sums) {
  const bool channels_last = level.shape.inner == 1,
             is_short = level.lanes() == 1;
  if (!channels_last && !is_short) return SumAcrossLanes(level, task, sums);
  StartLanes(level, task, sums);
  if (!channels_last) return SumShortChannels(level, task, sums);
  if (is_short || level.shape.channels > kFewChannels) {
    return SumAcrossChannels(level, task, sums);
  }
  SumAcrossRounds(level, task, sums);
}

// Terms that know a faster way to the same sums overload this.
template <typename Terms, typename Sum>
void SumTask(const Level<Terms>& level, TreeTask task, Sum* sums) {
  SumAnyTerms(level, task, sums);
}

template <typename Terms>
void SumLevel(Cpu& cpu, const Level<Terms>& level) {
  const TreeShape& shape = level.shape;
  const int64_t tile = shape.inner == 1 ? 512 : level.lanes() == 1 ? 128 : 1;
  const int64_t tiles = CeilDiv(shape.channels, tile);
  const int64_t tasks = level.blocks() * tiles * shape.groups;
  const int workers = cpu.WorkersFor(tasks, shape.groups * shape.group_size());
  cpu.ParallelFor(workers, tasks, [&](int, int64_t number) {
    // Groups come last, since those of one op may read the same elements.
    const int64_t group = number % shape.groups, rest = number / shape.groups;
    const int64_t first = rest % tiles * tile;
    const TreeTask task{group, rest / tiles, first,
                        Min(tile, shape.channels - first)};
    const int64_t partial = task.block * kTreeLanes;
    auto* sums = level.sums + group * level.partials() * shape.channels;
    sums += shape.inner == 1 ? partial * shape.channels + first
                             : first * level.partials() + partial;
    SumTask(level, task, sums);
  });
}

}  // namespace deterministic
}  // namespace tensorflow
