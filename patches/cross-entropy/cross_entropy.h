// Softmax cross-entropy and its gradient, as three fixed trees over each row:
// its largest logit, its sum of exponentials, and its loss.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/math/exp_log.h"
#include "tensorflow/core/kernels/deterministic/scatter.h"
#include "tensorflow/core/kernels/deterministic/tree.h"

namespace tensorflow {
namespace deterministic {

struct Largest {
  template <typename Sum>
  static HOST_AND_DEVICE Sum Identity() {
    return -INFINITY;
  }

  template <typename Sum>
  static HOST_AND_DEVICE Sum Combine(Exact<Sum> a, Exact<Sum> b) {
    return Max(a, b);
  }
};

// The logits, less the largest of their row.
template <typename T>
struct ShiftedLogits {
  const T* logits;
  const SumOf<T>* largest;

  HOST_AND_DEVICE Exact<SumOf<T>> At(Place at) const {
    return Exactly(logits[at.element]) - largest[at.channel];
  }
};

template <typename T>
struct Exponentials {
  using Traits = TreeTerms<SumOf<T>>;

  ShiftedLogits<T> shifted;

  template <typename Add>
  HOST_AND_DEVICE void operator()(Place at, const Add& add) const {
    add(0, ExpOfNegative<SumOf<T>>(shifted.At(at)));
  }
};

template <typename Sum>
struct TakeLogs {
  const Sum* sums;
  Sum* logs;

  HOST_AND_DEVICE void operator()(int64_t, int64_t row) const {
    logs[row] = LogOfLarge<Sum>(sums[row]);
  }
};

template <typename T>
struct DenseLabels {
  const T* data;

  HOST_AND_DEVICE Exact<SumOf<T>> At(Place at) const {
    return Widen(data[at.element]);
  }
  HOST_AND_DEVICE bool Counts(Place) const { return true; }
};

// Labels as wide as a float, or -1 for what is no class. So the loop over a row
// has no branch, and vectorizes.
struct NarrowLabels {
  Indices labels;
  int32_t classes;
  int32_t* narrow;

  HOST_AND_DEVICE void operator()(int64_t row) const {
    narrow[row] = IsIndex(labels[row], classes) ? labels[row] : -1;
  }
};

// A row whose label is no class has NaN for every class.
template <typename T>
struct SparseLabels {
  const int32_t* labels;

  HOST_AND_DEVICE Exact<SumOf<T>> At(Place at) const {
    const int32_t label = labels[at.channel];
    // Masks, since compilers turn the plain selects into branches.
    const int32_t is_own = -(label == static_cast<int32_t>(at.position));
    const int32_t is_none = -(label < 0);
    return Float(BitCast<float>((is_own & BitCast<int32_t>(1.0f)) |
                                (is_none & BitCast<int32_t, float>(NAN))));
  }
  // The other classes may have logits of minus infinity.
  HOST_AND_DEVICE bool Counts(Place at) const { return !(At(at) <= 0); }
};

template <typename T, typename Labels>
struct LossTerms {
  using Sum = SumOf<T>;
  using Traits = TreeTerms<Sum>;

  ShiftedLogits<T> shifted;
  const Sum* sums;
  const Sum* logs;
  Labels labels;
  T* grad;

  template <typename Add>
  HOST_AND_DEVICE void operator()(Place at, const Add& add) const {
    const Exact<Sum> logit = shifted.At(at), label = labels.At(at);
    const Sum term = label * (logs[at.channel] - logit);
    add(0, labels.Counts(at) ? term : 0);
    grad[at.element] =
        Narrow<T>(ExpOfNegative<Sum>(logit) / sums[at.channel] - label);
  }
};

// Needs the device's tree header.
template <typename AnyDevice, typename T, typename Labels>
void CrossEntropy(AnyDevice& device, int64_t rows, int64_t classes,
                  const T* logits, Labels labels, T* loss, T* grad) {
  using Sum = SumOf<T>;
  const TreeShape shape{1, 1, rows, classes};
  const ShiftedLogits<T> shifted{
      logits, Reduce(device, shape, Stored<T, Largest>{logits, 0})};
  const Sum* sums = Reduce(device, shape, Exponentials<T>{shifted});
  Sum* logs = device.template Allocate<Sum>(rows);
  device.ForEachCell(1, rows, TakeLogs<Sum>{sums, logs});
  const Sum* losses = Reduce(
      device, shape, LossTerms<T, Labels>{shifted, sums, logs, labels, grad});
  device.ForEach(rows, NarrowSums<T>{losses, loss});
}

// Repeats a matrix along each axis whose stride is 0.
template <typename T>
struct Broadcast {
  const T* from;
  int64_t row_stride;
  int64_t column_stride;
  int64_t columns;
  T* to;

  HOST_AND_DEVICE void operator()(int64_t row, int64_t column) const {
    to[row * columns + column] =
        from[row * row_stride + column * column_stride];
  }
};

}  // namespace deterministic
}  // namespace tensorflow
