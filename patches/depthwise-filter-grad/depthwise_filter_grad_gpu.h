// The depthwise filter gradient on the GPU. A thread sums several taps, and so
// finds each window and reads its gradient once for them all.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/nn/depthwise_filter_grad.h"
#include "tensorflow/core/kernels/deterministic/tree_gpu.h"

namespace tensorflow {
namespace deterministic {

// A group has every so many taps of one column of the filter. Its sum k is tap
// k * groups + group, so the sums lie as the filter does. Those past the last
// tap are never read.
template <typename T>
struct SeveralTaps {
  using Traits = TreeTerms<SumOf<T>, kDepthwiseTapsPerThread>;

  // How far apart an image's neighbors are.
  struct Strides {
    int64_t image, y, x, channel;
  };

  const T* image;
  const T* grad;
  WindowAxis y;
  WindowAxis x;
  Strides strides;
  int64_t rows_apart;  // In the image, of a group's taps.
  Divisor y_windows, x_windows, x_taps, multiplier;

  template <typename Add>
  HOST_AND_DEVICE void operator()(Place at, const Add& add) const {
    const Divisor::Result tap = x_taps.Divide(at.group);
    const Divisor::Result in_row = x_windows.Divide(at.position);
    const int64_t column = x.PixelAt(in_row.remainder, tap.remainder);
    if (!x.Has(column)) return;
    const Divisor::Result in_image = y_windows.Divide(in_row.quotient);
    const int64_t row = y.PixelAt(in_image.remainder, tap.quotient);
    const int64_t first =
        in_image.quotient * strides.image + row * strides.y +
        column * strides.x +
        multiplier.Divide(at.channel).quotient * strides.channel;
    const SumOf<T> own = Widen(grad[at.element]);
    for (int k = 0; k < Traits::kSums; ++k) {
      if (!y.Has(row + k * rows_apart)) continue;
      add(k, Exactly(image[first + k * rows_apart * strides.y]) * own);
    }
  }
};

template <typename T>
const SumOf<T>* SumTaps(Gpu& gpu, TreeShape shape,
                        const DepthwiseTerms<T>& terms) {
  using Strides = typename SeveralTaps<T>::Strides;
  const WindowAxis y = terms.windows.y, x = terms.windows.x;
  const int64_t channels = terms.windows.channels, area = y.pixels * x.pixels;
  const Strides strides =
      terms.channels_first
          ? Strides{area * channels, x.pixels, 1, area}
          : Strides{area * channels, x.pixels * channels, channels, 1};
  const int64_t taps_apart = CeilDiv(y.taps, kDepthwiseTapsPerThread);
  shape.groups = taps_apart * x.taps;
  return Reduce(gpu, shape,
                SeveralTaps<T>{terms.image, terms.grad, y, x, strides,
                               taps_apart * y.rate, Divisor(y.windows),
                               Divisor(x.windows), Divisor(x.taps),
                               Divisor(terms.multiplier)});
}

}  // namespace deterministic
}  // namespace tensorflow
