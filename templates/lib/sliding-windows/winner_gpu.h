// Windows' winners on the GPU: a thread owns one channel of a window or pixel.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/nn/winner.h"

namespace tensorflow {
namespace deterministic {

template <typename Score>
struct FindWinners {
  Windows windows;
  Score score;
  int32_t* winners;

  HOST_AND_DEVICE void operator()(int64_t number, int64_t channel) const {
    const Windows::Spot window = windows.Window(number);
    decltype(score(0, 0)) best = -INFINITY;
    int32_t winner = FallbackWinner(windows, window);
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

template <typename Score>
const int32_t* WinnersOf(Gpu& gpu, const Windows& windows, const Score& score) {
  int32_t* winners = gpu.Allocate<int32_t>(windows.count() * windows.channels);
  gpu.ForEachCell(windows.count(), windows.channels,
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

template <typename T>
void AddWins(Gpu& gpu, const Windows& windows, const int32_t* winners,
             const T* grad, T* out) {
  gpu.ForEachCell(windows.pixels(), windows.channels,
                  GatherWins<T>{windows, winners, grad, out});
}

}  // namespace deterministic
}  // namespace tensorflow
