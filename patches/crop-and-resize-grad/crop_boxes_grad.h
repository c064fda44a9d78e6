// The arithmetic of the box gradient of crop_and_resize.
//
// Each of a box's four coordinates sums one term for every row, column and
// channel of its crop, in that order. The terms are independent and both
// devices compute them in parallel; only the additions form a chain.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/image/crop.h"

namespace tensorflow {
namespace deterministic {

// How far a sample moves, in pixels, when each end of its box moves by 1.
struct Leverage {
  Float from;
  Float to;
};

// A lone sample's leverage is applied by AddBoxTerm.
HOST_AND_DEVICE Leverage LeverageAt(const CropAxis& axis, int32_t i) {
  if (axis.samples == 1) return {1, 1};
  const Float along = i * axis.FullStep();
  return {(axis.size - 1) - along, along};
}

// TensorFlow's CPU functor scales and adds a lone sample's term in double.
HOST_AND_DEVICE Float AddBoxTerm(const CropAxis& axis, Float sum, Float term) {
  if (axis.samples == 1) return sum + term * 0.5 * (axis.size - 1);
  return sum + term;
}

struct BoxTerms {
  float y1, x1, y2, x2;
};

// One sample that lies inside the image. The pointers are to channel 0.
template <typename T>
struct BoxSample {
  const float* grad;
  const T* top_left;
  const T* top_right;
  const T* bottom_left;
  const T* bottom_right;
  Float y_fraction;
  Float x_fraction;
  Leverage y;
  Leverage x;

  HOST_AND_DEVICE BoxTerms Terms(int64_t c) const {
    const Float tl = Widen(top_left[c]);
    const Float tr = Widen(top_right[c]);
    const Float bl = Widen(bottom_left[c]);
    const Float br = Widen(bottom_right[c]);
    const Float down =
        ((1 - x_fraction) * (bl - tl) + x_fraction * (br - tr)) * grad[c];
    const Float across =
        ((1 - y_fraction) * (tr - tl) + y_fraction * (br - bl)) * grad[c];
    return {down * y.from, across * x.from, down * y.to, across * x.to};
  }
};

template <typename T>
struct BoxSamples {
  CropTaps taps;
  const int32_t* box_image;
  Images<const float> grads;
  Images<const T> image;

  // False if the sample is outside the image.
  HOST_AND_DEVICE bool Find(int64_t box, int32_t row, int32_t column,
                            BoxSample<T>* sample) const {
    const int64_t crop_row = box * taps.y.samples + row;
    const Tap y = taps.y.taps[crop_row];
    const Tap x = taps.x.taps[box * taps.x.samples + column];
    if (!y.Inside(taps.y.size) || !x.Inside(taps.x.size)) return false;
    const int64_t top = int64_t{box_image[box]} * taps.y.size;
    *sample = {grads.Pixel(crop_row, column),
               image.Pixel(top + y.lo, x.lo),
               image.Pixel(top + y.lo, x.hi),
               image.Pixel(top + y.hi, x.lo),
               image.Pixel(top + y.hi, x.hi),
               y.fraction,
               x.fraction,
               LeverageAt(taps.y, row),
               LeverageAt(taps.x, column)};
    return true;
  }
};

// Needs the header with the device's SumBoxTerms. `out` is [boxes, 4].
template <typename AnyDevice, typename T>
void CropBoxesGrad(AnyDevice& device, Boxes boxes, Images<const float> grads,
                   Images<const T> image, float* out) {
  const CropTaps taps = MakeCropTaps<Bilinear>(
      device, boxes, grads.shape, image.shape, Spacing::kDivideThenScale);
  SumBoxTerms(device, BoxSamples<T>{taps, boxes.image, grads, image}, out);
}

}  // namespace deterministic
}  // namespace tensorflow
