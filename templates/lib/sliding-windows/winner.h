// The gradient of taking each window's maximum, as an ordered gather. Each
// device has two passes.
//
// WinnersOf finds each window's winner: the first of its pixels with the
// highest score(image element, filter element).
//
// In AddWins, each pixel adds the gradients of the windows that it won, in
// their order.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/exact.h"
#include "tensorflow/core/kernels/deterministic/nn/window.h"

namespace tensorflow {
namespace deterministic {

// A winner is told by its offsets from the window's corner.
HOST_AND_DEVICE int32_t WinnerAt(const Windows& windows, Windows::Spot window,
                                 int64_t y, int64_t x) {
  return (y - windows.y.PixelAt(window.y, 0)) * windows.x.span() +
         (x - windows.x.PixelAt(window.x, 0));
}

// If no score is above minus infinity: the first pixel that the window spans.
HOST_AND_DEVICE int32_t FallbackWinner(const Windows& windows,
                                       Windows::Spot window) {
  return WinnerAt(windows, window,
                  Max<int64_t>(0, windows.y.PixelAt(window.y, 0)),
                  Max<int64_t>(0, windows.x.PixelAt(window.x, 0)));
}

}  // namespace deterministic
}  // namespace tensorflow
