// The fixed tree on the CPU: a task owns one block of some channels. Vectors
// run along whichever axis is contiguous.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_TREE_CPU_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_TREE_CPU_H_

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

// `sums` is at the task's first lane and channel.
template <typename Terms, typename Sum>
void SumAcrossChannels(const Level<Terms> level, TreeTask task, Sum* sums) {
  const int64_t stride = level.shape.channels, plane = level.size();
  for (int k = 0; k < Terms::Traits::kSums; ++k) {
    for (int lane = 0; lane < level.lanes(); ++lane) {
      std::fill_n(sums + k * plane + lane * stride, task.channels,
                  level.Identity());
    }
  }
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

// For a task of one channel.
template <typename Terms, typename Sum>
void SumAcrossLanes(const Level<Terms> level, TreeTask task, Sum* sums) {
  constexpr int kSums = Terms::Traits::kSums;
  const TreeShape& shape = level.shape;
  const int64_t lanes = level.lanes(), end = level.End(task.block);
  Sum own[kSums][kTreeLanes];
  for (auto& row : own) std::fill_n(row, kTreeLanes, level.Identity());

  for (int64_t i = level.Begin(task.block); i < end;) {
    const int64_t outer = i / shape.inner;
    const int64_t stretch_end = Min(end, (outer + 1) * shape.inner);
    const int64_t offset =
        (outer * (shape.channels - 1) + task.first_channel) * shape.inner;
    while (i < stretch_end) {
      const int64_t lane = i & (lanes - 1);
      const int64_t count = Min(lanes - lane, stretch_end - i);
      VectorFor(count, [&](int64_t j) {
        level.terms(
            Place{task.group, task.first_channel, i + j, offset + i + j},
            [&](int k, Sum term) { level.Take(own[k][lane + j], term); });
      });
      i += count;
    }
  }
  for (int k = 0; k < kSums; ++k) {
    for (int lane = 0; lane < lanes; ++lane) {
      sums[k * level.size() + lane * shape.channels] = own[k][lane];
    }
  }
}

template <typename Terms>
void SumLevel(Cpu& cpu, const Level<Terms>& level) {
  const TreeShape& shape = level.shape;
  const int64_t tile = shape.inner == 1 ? 512 : 1;
  const int64_t tiles = CeilDiv(shape.channels, tile);
  const int64_t tasks = level.blocks() * tiles * shape.groups;
  const int workers = cpu.WorkersFor(tasks, shape.groups * shape.group_size());
  cpu.ParallelFor(workers, tasks, [&](int, int64_t number) {
    // Groups come last, since those of one op may read the same elements.
    const int64_t group = number % shape.groups, rest = number / shape.groups;
    const int64_t first = rest % tiles * tile;
    const TreeTask task{group, rest / tiles, first,
                        Min(tile, shape.channels - first)};
    const int64_t partial = group * level.partials() + task.block * kTreeLanes;
    auto* sums = level.sums + partial * shape.channels + first;
    if (shape.inner == 1) {
      SumAcrossChannels(level, task, sums);
    } else {
      SumAcrossLanes(level, task, sums);
    }
  });
}

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_TREE_CPU_H_
