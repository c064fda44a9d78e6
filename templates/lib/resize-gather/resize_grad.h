// The gradient of resizing, as an ordered gather.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gather.h"

namespace tensorflow {
namespace deterministic {

struct ResizeMode {
  bool align_corners;
  bool half_pixel_centers;
};

// One axis of `size` pixels that was resized to `samples`.
struct ResizeAxis {
  int32_t size;
  int32_t samples;
  Float scale;
  ResizeMode mode;
  Tap* taps;    // One for each sample.
  Span* spans;  // For each pixel, the samples that touch it.

  // The forward op's own formulas. Inverting the scale instead would round
  // some samples onto the wrong pixel.
  HOST_AND_DEVICE Tap TapAt(Bilinear, int32_t i) const {
    return Bilinear::TapAt(
        mode.half_pixel_centers ? (Float(i) + 0.5f) * scale - 0.5f : i * scale,
        size);
  }

  HOST_AND_DEVICE Tap TapAt(Nearest, int32_t i) const {
    const Float position =
        mode.half_pixel_centers ? (Float(i) + 0.5f) * scale : i * scale;
    return Nearest::TapAt(
        mode.align_corners ? position : Float(Floor(position)), size);
  }
};

template <typename AnyDevice>
ResizeAxis MakeResizeAxis(AnyDevice& device, int32_t size, int32_t samples,
                          ResizeMode mode) {
  // The forward op may not align the corners of a single pixel. That changes
  // only bilinear weights: the nearest pixel is that one regardless.
  const int corner = mode.align_corners && samples > 1;
  const float scale = (size - corner) / static_cast<float>(samples - corner);
  return {size,
          samples,
          scale,
          mode,
          device.template Allocate<Tap>(samples),
          device.template Allocate<Span>(size)};
}

struct ResizeLayout {
  static constexpr int kRunsPerWorker = 8;

  ResizeAxis y;
  ResizeAxis x;

  HOST_AND_DEVICE Span Rows(int64_t, int32_t row) const { return y.spans[row]; }

  HOST_AND_DEVICE SampleRow Row(int64_t n, int64_t position) const {
    return {n * y.samples + position, y.taps[position], x.taps};
  }

  HOST_AND_DEVICE Span Columns(const SampleRow&, int32_t column) const {
    return x.spans[column];
  }
};

// Fills both axes' tables. Taps never move backwards, so a pixel's span begins
// where `hi` first reaches it and ends where `lo` first passes it. Step i looks
// between samples i - 1 and i, and writes the bounds that fall there.
template <typename Method>
struct FillResizeLayout {
  ResizeLayout layout;

  int64_t steps() const {
    return int64_t{layout.y.samples} + layout.x.samples + 2;
  }

  HOST_AND_DEVICE void operator()(int64_t step) const {
    if (step <= layout.y.samples) {
      Step(layout.y, step);
    } else {
      Step(layout.x, step - layout.y.samples - 1);
    }
  }

  static HOST_AND_DEVICE void Step(const ResizeAxis& axis, int32_t i) {
    const Tap last = i > 0 ? axis.TapAt(Method(), i - 1) : Tap{0, -1, 0};
    Tap next{axis.size, axis.size - 1, 0};
    if (i < axis.samples) next = axis.taps[i] = axis.TapAt(Method(), i);
    for (int32_t p = last.hi; p < next.hi; ++p) axis.spans[p + 1].begin = i;
    for (int32_t p = last.lo; p < next.lo; ++p) axis.spans[p].end = i;
  }
};

// Needs the device's gather header, and an image that is not empty.
template <typename Method, typename AnyDevice, typename In, typename Out>
void ResizeGrad(AnyDevice& device, ResizeMode mode, Images<const In> grads,
                Images<Out> image) {
  const FillResizeLayout<Method> fill{
      {MakeResizeAxis(device, image.shape.height, grads.shape.height, mode),
       MakeResizeAxis(device, image.shape.width, grads.shape.width, mode)}};
  device.ForEach(fill.steps(), fill);
  Gather<Method>(device, fill.layout, grads, image);
}

}  // namespace deterministic
}  // namespace tensorflow
