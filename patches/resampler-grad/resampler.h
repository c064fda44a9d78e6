// The gradient of bilinear sampling at given points. Outside an image, pixels
// are zero.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

constexpr int kCorners = 4;

// Finds a sample's own gradient, and lists its corners for the image's.
struct TraceSample {
  const float* images;
  const float* points;  // x, then y.
  const float* grad;
  int64_t samples_per_image;
  int32_t height;
  int32_t width;
  int64_t channels;
  float* points_grad;
  int64_t* pixels;  // -1 for a corner that is outside.
  int64_t* samples;
  float* weights;

  HOST_AND_DEVICE void operator()(int64_t sample) const {
    const Float x = points[2 * sample], y = points[2 * sample + 1];
    const bool is_near = x > -1 && y > -1 && x < width && y < height;
    const Float left = is_near ? Floor(x) : 0, top = is_near ? Floor(y) : 0;
    const Float across[] = {left + 1 - x, x - left};
    const Float down[] = {top + 1 - y, y - top};
    const int64_t first_row = sample / samples_per_image * height;

    int64_t own[kCorners];
    for (int k = 0; k < kCorners; ++k) {
      const int64_t column = int64_t{ToUnsigned(left + 1)} - 1 + k % 2;
      const int64_t row = int64_t{ToUnsigned(top + 1)} - 1 + k / 2;
      const bool is_inside =
          is_near && IsIndex(column, width) && IsIndex(row, height);
      own[k] = is_inside ? (first_row + row) * width + column : -1;
      pixels[sample * kCorners + k] = own[k];
      samples[sample * kCorners + k] = sample;
      weights[sample * kCorners + k] = across[k % 2] * down[k / 2];
    }

    Float by_x = 0, by_y = 0;
    for (int64_t c = 0; is_near && c < channels; ++c) {
      Float at[kCorners];
      for (int k = 0; k < kCorners; ++k) {
        at[k] = own[k] < 0 ? 0 : images[own[k] * channels + c];
      }
      const Float weight = grad[sample * channels + c];
      by_x += weight * (down[0] * (at[1] - at[0]) + down[1] * (at[3] - at[2]));
      by_y +=
          weight * (across[0] * (at[2] - at[0]) + across[1] * (at[3] - at[1]));
    }
    points_grad[2 * sample] = by_x;
    points_grad[2 * sample + 1] = by_y;
  }
};

}  // namespace deterministic
}  // namespace tensorflow
