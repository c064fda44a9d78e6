// The filter gradient of a depthwise convolution: a fixed tree over the
// output's pixels, for each tap and output channel.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/nn/window.h"
#include "tensorflow/core/kernels/deterministic/tree.h"

namespace tensorflow {
namespace deterministic {

// A group is a tap of the filter. Padding adds nothing.
template <typename T>
struct DepthwiseTerms {
  using Traits = TreeTerms<SumOf<T>>;

  Windows windows;
  int64_t multiplier;
  bool channels_first;
  const T* image;
  const T* grad;

  template <typename Add>
  HOST_AND_DEVICE void operator()(Place at, const Add& add) const {
    const Windows::Spot window = windows.Window(at.position);
    const int64_t y = windows.y.PixelAt(window.y, at.group / windows.x.taps);
    const int64_t x = windows.x.PixelAt(window.x, at.group % windows.x.taps);
    if (!windows.y.Has(y) || !windows.x.Has(x)) return;
    const int64_t channel =
        multiplier == 1 ? at.channel : at.channel / multiplier;
    const int64_t plane = window.image * windows.channels + channel;
    const int64_t pixel =
        channels_first
            ? windows.PixelNumber({plane, y, x})
            : windows.PixelNumber({window.image, y, x}) * windows.channels +
                  channel;
    add(0, Exactly(image[pixel]) * Widen(grad[at.element]));
  }
};

}  // namespace deterministic
}  // namespace tensorflow
