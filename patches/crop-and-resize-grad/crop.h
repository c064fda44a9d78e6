// Where crop_and_resize samples an image.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gather.h"

namespace tensorflow {
namespace deterministic {

// The kernels are safe with any values here. A box that is not finite, or that
// names no image, has every sample outside.
struct Boxes {
  const float* corners;  // [count, 4]: y1, x1, y2, x2, where the image is 0..1.
  const int32_t* image;  // [count]
  int64_t count;
};

// The two gradients space their samples by formulas that round differently.
enum class Spacing { kScaleThenDivide, kDivideThenScale };

// One axis of `size` pixels, from which each box takes `samples`.
struct CropAxis {
  int32_t size;
  int32_t samples;
  Tap* taps;  // [box, sample]

  // The distance between the samples of a box that spans the image.
  HOST_AND_DEVICE Float FullStep() const {
    return Float(size - 1) / (samples - 1);
  }

  HOST_AND_DEVICE Float Position(Float from, Float to, int32_t i,
                                 Spacing spacing) const {
    // In double, as TensorFlow's CPU functor has it.
    if (samples == 1) return 0.5 * (from + to) * (size - 1);
    const Float step = spacing == Spacing::kScaleThenDivide
                           ? (to - from) * (size - 1) / (samples - 1)
                           : (to - from) * FullStep();
    return from * (size - 1) + i * step;
  }

  // A NaN fails both tests, and so lands outside.
  template <typename Method>
  HOST_AND_DEVICE Tap TapAt(Float position) const {
    if (position > size - 1) return {size, size, 0};
    return position >= 0 ? Method::TapAt(position, size) : Tap{-1, -1, 0};
  }
};

struct CropTaps {
  CropAxis y;
  CropAxis x;
};

template <typename Method>
struct FillCropTaps {
  CropTaps taps;
  Boxes boxes;
  int64_t batch;
  Spacing spacing;

  HOST_AND_DEVICE int64_t taps_per_box() const {
    return int64_t{taps.y.samples} + taps.x.samples;
  }

  HOST_AND_DEVICE void operator()(int64_t index) const {
    const int64_t box = index / taps_per_box();
    const int64_t i = index - box * taps_per_box();
    if (i < taps.y.samples) {
      Fill(taps.y, box, boxes.corners + 4 * box, i);
    } else {
      Fill(taps.x, box, boxes.corners + 4 * box + 1, i - taps.y.samples);
    }
  }

  HOST_AND_DEVICE void Fill(const CropAxis& axis, int64_t box,
                            const float* ends, int32_t i) const {
    const bool has_image = boxes.image[box] >= 0 && boxes.image[box] < batch;
    axis.taps[box * axis.samples + i] = axis.TapAt<Method>(
        has_image ? axis.Position(ends[0], ends[2], i, spacing) : Float(-1));
  }
};

template <typename Method, typename AnyDevice>
CropTaps MakeCropTaps(AnyDevice& device, Boxes boxes, ImageShape crops,
                      ImageShape image, Spacing spacing) {
  const CropTaps taps{
      {image.height, crops.height,
       device.template Allocate<Tap>(boxes.count * crops.height)},
      {image.width, crops.width,
       device.template Allocate<Tap>(boxes.count * crops.width)}};
  const FillCropTaps<Method> fill{taps, boxes, image.batch, spacing};
  device.ForEach(boxes.count * fill.taps_per_box(), fill);
  return taps;
}

}  // namespace deterministic
}  // namespace tensorflow
