// The ordered gather: the gradient of sampling an image on a grid.
//
// A forward op reads each sample from one to four pixels, so its gradient adds
// each sample's gradient to those pixels. Here every pixel has one owner, which
// adds its terms in the order of a plain loop over the samples: by row, then by
// column, then top left, top right, bottom left, bottom right.
//
// A Layout says which samples touch which pixels. It has:
//
//   int kRunsPerWorker
//       For Cpu::ParallelFor over the image's rows.
//   Span Rows(int64_t n, int32_t y)
//       Positions of the sample rows that touch row y of image n.
//   SampleRow Row(int64_t n, int64_t position)
//   Span Columns(const SampleRow& row, int32_t x)
//       The samples of that row that touch column x.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/exact.h"
#include "tensorflow/core/kernels/deterministic/numeric.h"

namespace tensorflow {
namespace deterministic {

// The shape of an NHWC tensor.
struct ImageShape {
  int64_t batch;
  int32_t height;
  int32_t width;
  int64_t channels;

  HOST_AND_DEVICE int64_t rows() const { return batch * height; }
  HOST_AND_DEVICE int64_t row_size() const { return width * channels; }
  HOST_AND_DEVICE int64_t size() const { return rows() * row_size(); }
};

template <typename T>
struct Images {
  T* data;
  ImageShape shape;

  // Rows are numbered through the whole batch.
  HOST_AND_DEVICE T* Pixel(int64_t row, int64_t x) const {
    return data + (row * shape.width + x) * shape.channels;
  }
};

// The pixels that a sample reads along one axis, and the weight of `hi`. For a
// sample outside the image, both are -1 or both are the axis's size.
struct alignas(16) Tap {
  int32_t lo;
  int32_t hi;
  Float fraction;

  HOST_AND_DEVICE bool Inside(int32_t size) const {
    return static_cast<uint32_t>(lo) < static_cast<uint32_t>(size);
  }
};

struct alignas(16) Span {
  int64_t begin;
  int64_t end;
};

struct SampleRow {
  int64_t index;  // Its row in the incoming gradient.
  Tap y;
  const Tap* x;  // One for each sample.
};

// Clamps a whole number to [0, size). The first clamp is in float, because
// processors disagree on converting what does not fit.
HOST_AND_DEVICE int32_t ClampToAxis(Float whole, int32_t size) {
  const uint32_t index =
      ToUnsigned(Min<Float>(Max<Float>(whole, 0), 2147483648.0f));
  return Min<uint32_t>(index, size - 1);
}

struct Bilinear {
  static HOST_AND_DEVICE Tap TapAt(Float position, int32_t size) {
    const Float below = Floor(position);
    return {ClampToAxis(below, size), ClampToAxis(Ceil(position), size),
            position - below};
  }

  // Calls add(pixel, weight) for each end of a tap. Ends may coincide and
  // weights may be zero. They still count: adding them apart rounds
  // differently, and zero times infinity is NaN.
  template <typename Add>
  static HOST_AND_DEVICE void ForEachEnd(Tap tap, const Add& add) {
    add(tap.lo, 1 - tap.fraction);
    add(tap.hi, tap.fraction);
  }

  static HOST_AND_DEVICE Float Term(Float grad, Float y_weight,
                                    Float x_weight) {
    return grad * y_weight * x_weight;
  }
};

struct Nearest {
  // A position halfway between two pixels takes the later one.
  static HOST_AND_DEVICE Tap TapAt(Float position, int32_t size) {
    const Float below = Floor(position);
    const int32_t index =
        ClampToAxis(position - below < 0.5f ? below : below + 1, size);
    return {index, index, 0};
  }

  template <typename Add>
  static HOST_AND_DEVICE void ForEachEnd(Tap tap, const Add& add) {
    add(tap.lo, 1);
  }

  template <typename T>
  static HOST_AND_DEVICE SumOf<T> Term(T grad, float, float) {
    return Widen(grad);
  }
};

}  // namespace deterministic
}  // namespace tensorflow
