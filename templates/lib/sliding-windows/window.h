// Where a sliding window lies on an image.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/numeric.h"

namespace tensorflow {
namespace deterministic {

struct WindowAxis {
  struct Range {
    int64_t begin;
    int64_t end;
  };

  int64_t pixels;
  int64_t windows;
  int64_t taps;
  int64_t stride;
  int64_t rate;     // The distance between taps.
  int64_t padding;  // Before the first pixel.

  HOST_AND_DEVICE int64_t PixelAt(int64_t window, int64_t tap) const {
    return window * stride - padding + tap * rate;
  }

  HOST_AND_DEVICE bool Has(int64_t pixel) const {
    return static_cast<uint64_t>(pixel) < static_cast<uint64_t>(pixels);
  }

  // The windows that have a pixel, and no padding, this far from their corner.
  HOST_AND_DEVICE Range WindowsInside(int64_t offset) const {
    const int64_t first = offset - padding;
    return {CeilDiv(Max<int64_t>(0, -first), stride),
            Min(CeilDiv(Max<int64_t>(0, pixels - first), stride), windows)};
  }

  HOST_AND_DEVICE int64_t span() const { return (taps - 1) * rate + 1; }

  // The windows that span a pixel are those from the first up to the end.
  HOST_AND_DEVICE int64_t FirstOver(int64_t pixel) const {
    return CeilDiv(Max<int64_t>(0, pixel - PixelAt(0, taps - 1)), stride);
  }
  HOST_AND_DEVICE int64_t EndOver(int64_t pixel) const {
    return Min((pixel + padding) / stride + 1, windows);
  }
};

// Of an NHWC tensor. Windows and pixels are numbered through the whole batch.
struct Windows {
  struct Spot {
    int64_t image;
    int64_t y;
    int64_t x;
  };

  int64_t images;
  WindowAxis y;
  WindowAxis x;
  int64_t channels;

  HOST_AND_DEVICE int64_t count() const {
    return images * y.windows * x.windows;
  }
  HOST_AND_DEVICE int64_t pixels() const {
    return images * y.pixels * x.pixels;
  }

  HOST_AND_DEVICE Spot Window(int64_t number) const {
    const int64_t row = number / x.windows;
    return {row / y.windows, row % y.windows, number % x.windows};
  }
  HOST_AND_DEVICE Spot Pixel(int64_t number) const {
    const int64_t row = number / x.pixels;
    return {row / y.pixels, row % y.pixels, number % x.pixels};
  }

  HOST_AND_DEVICE int64_t WindowNumber(Spot at) const {
    return (at.image * y.windows + at.y) * x.windows + at.x;
  }
  HOST_AND_DEVICE int64_t PixelNumber(Spot at) const {
    return (at.image * y.pixels + at.y) * x.pixels + at.x;
  }
};

}  // namespace deterministic
}  // namespace tensorflow
