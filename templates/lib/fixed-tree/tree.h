// The fixed tree: a sum for each channel, in an order that depends only on how
// many terms a channel has.
//
// Up to 32 terms are added in turn, from zero. More are cut into blocks of
// 1024, where each of 32 lanes adds every 32nd term so. The lanes' sums, in
// order, are the terms of the next level. The layout plays no part, so NHWC and
// NCHW give the same bits.
//
// Terms name their TreeTerms as `Traits`, and have:
//
//   void operator()(Place at, const Add& add)
//       Calls add(k, term) for each of its kSums sums. It is called once for
//       each place, so it may write an output of its own there.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/exact.h"

namespace tensorflow {
namespace deterministic {

constexpr int kTreeLanes = 32;
constexpr int kTreeDepth = 32;

// Each group is a tensor of [outer, channels, inner], with sums of its own.
struct TreeShape {
  int64_t groups;
  int64_t outer;
  int64_t channels;
  int64_t inner;

  HOST_AND_DEVICE int64_t terms() const { return outer * inner; }
  HOST_AND_DEVICE int64_t group_size() const { return terms() * channels; }
};

struct Place {
  int64_t group;
  int64_t channel;
  int64_t position;  // Among its channel's terms.
  int64_t element;   // In its group's tensor.
};

struct Plus {
  template <typename Sum>
  static HOST_AND_DEVICE Sum Identity() {
    return 0;
  }

  template <typename Sum>
  static HOST_AND_DEVICE Sum Combine(Exact<Sum> a, Exact<Sum> b) {
    return a + b;
  }
};

template <typename SumType, int kSumCount = 1, typename OperationType = Plus>
struct TreeTerms {
  using Sum = SumType;
  using Operation = OperationType;
  static constexpr int kSums = kSumCount;
};

// The elements of the tensors themselves.
template <typename T, typename Operation = Plus>
struct Stored {
  using Traits = TreeTerms<SumOf<T>, 1, Operation>;

  const T* data;
  int64_t group_size;

  template <typename Add>
  HOST_AND_DEVICE void operator()(Place at, const Add& add) const {
    add(0, Widen(data[at.group * group_size + at.element]));
  }
};

// One level of the tree. Its sums are [k, group, block, lane, channel], or if
// the terms have their channels first, [k, group, channel, block, lane].
template <typename Terms>
struct Level {
  using Traits = typename Terms::Traits;
  using Sum = typename Traits::Sum;

  TreeShape shape;
  Terms terms;
  Sum* sums;

  HOST_AND_DEVICE int lanes() const {
    return shape.terms() > kTreeDepth ? kTreeLanes : 1;
  }
  HOST_AND_DEVICE int64_t blocks() const {
    return Max<int64_t>(1, CeilDiv(shape.terms(), kTreeLanes * kTreeDepth));
  }
  HOST_AND_DEVICE int64_t partials() const { return blocks() * lanes(); }
  HOST_AND_DEVICE int64_t size() const {
    return shape.groups * partials() * shape.channels;
  }

  HOST_AND_DEVICE int64_t Begin(int64_t block) const {
    return block * (kTreeLanes * kTreeDepth);
  }
  HOST_AND_DEVICE int64_t End(int64_t block) const {
    return Min(Begin(block + 1), shape.terms());
  }

  static HOST_AND_DEVICE Sum Identity() {
    return Traits::Operation::template Identity<Sum>();
  }
  static HOST_AND_DEVICE void Take(Sum& sum, Sum term) {
    sum = Traits::Operation::template Combine<Sum>(sum, term);
  }
};

// Returns the sums, as [k, group, channel]. Needs the device's tree header.
template <typename AnyDevice, typename Terms>
const typename Terms::Traits::Sum* Reduce(AnyDevice& device, TreeShape shape,
                                          const Terms& terms) {
  using Traits = typename Terms::Traits;
  using Sum = typename Traits::Sum;
  if (shape.groups == 0 || shape.channels == 0) return nullptr;
  if (shape.channels == 1) shape = {shape.groups, 1, 1, shape.terms()};
  Level<Terms> level{shape, terms, nullptr};
  level.sums = device.template Allocate<Sum>(Traits::kSums * level.size());
  SumLevel(device, level);
  if (level.partials() == 1) return level.sums;
  TreeShape next{Traits::kSums * shape.groups, 1, shape.channels, 1};
  (shape.inner == 1 ? next.outer : next.inner) = level.partials();
  return Reduce(
      device, next,
      Stored<Sum, typename Traits::Operation>{level.sums, next.group_size()});
}

template <typename T>
struct NarrowSums {
  const SumOf<T>* sums;
  T* out;

  HOST_AND_DEVICE void operator()(int64_t i) const {
    out[i] = Narrow<T>(sums[i]);
  }
};

}  // namespace deterministic
}  // namespace tensorflow
