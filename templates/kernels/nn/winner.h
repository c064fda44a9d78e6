// The gradient of taking each window's maximum, as an ordered gather. One pass
// finds each window's winner. Then each pixel adds the gradients of the windows
// that it won, in their order.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_NN_WINNER_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_NN_WINNER_H_

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/exact.h"
#include "tensorflow/core/kernels/deterministic/nn/window.h"

namespace tensorflow {
namespace deterministic {

// A winner is told by its offsets from the window's corner.
HOST_AND_DEVICE int32_t WinnerAt(const Windows& windows, Windows::Spot window,
                                 int64_t y, int64_t x) {
  const int64_t span = (windows.x.taps - 1) * windows.x.rate + 1;
  return (y - windows.y.PixelAt(window.y, 0)) * span +
         (x - windows.x.PixelAt(window.x, 0));
}

// The winner is the first with the highest score(image element, filter
// element). If none is above minus infinity, it is the first pixel that the
// window spans.
template <typename Score>
struct FindWinners {
  Windows windows;
  Score score;
  int32_t* winners;

  HOST_AND_DEVICE void operator()(int64_t number, int64_t channel) const {
    const Windows::Spot window = windows.Window(number);
    decltype(score(0, 0)) best = -INFINITY;
    int32_t winner = WinnerAt(windows, window,
                              Max<int64_t>(0, windows.y.PixelAt(window.y, 0)),
                              Max<int64_t>(0, windows.x.PixelAt(window.x, 0)));
    for (int64_t i = 0; i < windows.y.taps; ++i) {
      const int64_t y = windows.y.PixelAt(window.y, i);
      for (int64_t j = 0; j < windows.x.taps; ++j) {
        const int64_t x = windows.x.PixelAt(window.x, j);
        if (!windows.y.Has(y) || !windows.x.Has(x)) continue;
        const int64_t pixel = windows.PixelNumber({window.image, y, x});
        const int64_t tap = i * windows.x.taps + j;
        const auto own = score(pixel * windows.channels + channel,
                               tap * windows.channels + channel);
        if (own > best) {
          best = own;
          winner = WinnerAt(windows, window, y, x);
        }
      }
    }
    winners[number * windows.channels + channel] = winner;
  }
};

template <typename AnyDevice, typename Score>
const int32_t* WinnersOf(AnyDevice& device, const Windows& windows,
                         const Score& score) {
  int32_t* winners =
      device.template Allocate<int32_t>(windows.count() * windows.channels);
  device.ForEachCell(windows.count(), windows.channels,
                     FindWinners<Score>{windows, score, winners});
  return winners;
}

template <typename T>
struct GatherWins {
  Windows windows;
  const int32_t* winners;
  const T* grad;
  T* out;

  HOST_AND_DEVICE void operator()(int64_t number, int64_t channel) const {
    const Windows::Spot pixel = windows.Pixel(number);
    const int64_t y_end = windows.y.EndOver(pixel.y);
    const int64_t x_first = windows.x.FirstOver(pixel.x);
    const int64_t x_end = windows.x.EndOver(pixel.x);
    Exact<SumOf<T>> sum = 0;
    for (int64_t y = windows.y.FirstOver(pixel.y); y < y_end; ++y) {
      for (int64_t x = x_first; x < x_end; ++x) {
        const Windows::Spot window{pixel.image, y, x};
        const int64_t i =
            windows.WindowNumber(window) * windows.channels + channel;
        if (winners[i] == WinnerAt(windows, window, pixel.y, pixel.x)) {
          sum += Widen(grad[i]);
        }
      }
    }
    out[number * windows.channels + channel] = Narrow<T>(sum);
  }
};

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_NN_WINNER_H_
