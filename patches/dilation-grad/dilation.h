// The gradients of grayscale dilation. The input's is a gather of each window's
// winner, and the filter's a fixed tree for each tap.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/nn/winner.h"
#include "tensorflow/core/kernels/deterministic/tree.h"

namespace tensorflow {
namespace deterministic {

// Rounded to T, so that the winner is the forward op's.
template <typename T>
struct DilationScore {
  const T* image;
  const T* filter;

  HOST_AND_DEVICE Exact<SumOf<T>> operator()(int64_t pixel, int64_t tap) const {
    return Widen(Narrow<T>(Exactly(image[pixel]) + Widen(filter[tap])));
  }
};

// A group is a tap of the filter.
template <typename T>
struct DilationFilterTerms {
  using Traits = TreeTerms<SumOf<T>>;

  WindowAxis y;
  WindowAxis x;
  const int32_t* winners;
  const T* grad;

  template <typename Add>
  HOST_AND_DEVICE void operator()(Place at, const Add& add) const {
    const int32_t own =
        at.group / x.taps * y.rate * x.span() + at.group % x.taps * x.rate;
    const SumOf<T> incoming = Widen(grad[at.element]);
    add(0, winners[at.element] == own ? incoming : 0);
  }
};

// Both need the device's winner header.
template <typename AnyDevice, typename T>
void DilationInputGrad(AnyDevice& device, const Windows& windows,
                       DilationScore<T> score, const T* grad, T* out) {
  AddWins(device, windows, WinnersOf(device, windows, score), grad, out);
}

template <typename AnyDevice, typename T>
void DilationFilterGrad(AnyDevice& device, const Windows& windows,
                        DilationScore<T> score, const T* grad, T* out) {
  const int32_t* winners = WinnersOf(device, windows, score);
  const int64_t taps = windows.y.taps * windows.x.taps;
  const SumOf<T>* sums =
      Reduce(device, {taps, windows.count(), windows.channels, 1},
             DilationFilterTerms<T>{windows.y, windows.x, winners, grad});
  device.ForEach(taps * windows.channels, NarrowSums<T>{sums, out});
}

}  // namespace deterministic
}  // namespace tensorflow
