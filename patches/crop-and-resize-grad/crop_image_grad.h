// The image gradient of crop_and_resize, as an ordered gather on either device.
// The rows of the crops are binned by the image row that they touch, so a pixel
// meets only the boxes that cross its row.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gather.h"
#include "tensorflow/core/kernels/deterministic/group.h"
#include "tensorflow/core/kernels/deterministic/image/crop.h"

namespace tensorflow {
namespace deterministic {

// Each crop row is two items, whose keys are the image rows above and below it.
struct ImageRowOf {
  CropAxis y;
  Divisor rows_per_box;
  const int32_t* box_image;
  int64_t image_rows;

  HOST_AND_DEVICE int64_t operator()(int64_t item) const {
    const Tap tap = y.taps[item >> 1];
    const bool is_below = item & 1;
    if (is_below ? tap.hi == tap.lo : !tap.Inside(y.size)) return image_rows;
    const int64_t image = box_image[rows_per_box.Divide(item >> 1).quotient];
    return image * y.size + (is_below ? tap.hi : tap.lo);
  }
};

struct CropLayout {
  static constexpr int kRunsPerWorker = 32;  // Boxes may crowd a few rows.

  CropTaps taps;
  Divisor rows_per_box;
  Groups bins;

  HOST_AND_DEVICE Span Rows(int64_t n, int32_t row) const {
    const int64_t* start = bins.starts + n * taps.y.size + row;
    return {start[0], start[1]};
  }

  HOST_AND_DEVICE SampleRow Row(int64_t, int64_t position) const {
    const int64_t index = bins.items[position].item >> 1;
    const int64_t box = rows_per_box.Divide(index).quotient;
    return {index, taps.y.taps[index], taps.x.taps + box * taps.x.samples};
  }

  // A box's taps run one way, backwards if it is flipped. Where its corners are
  // so large that they overflow, the taps have no order, but all are outside.
  HOST_AND_DEVICE Span Columns(const SampleRow& row, int32_t x) const {
    const int32_t count = taps.x.samples;
    const Tap first = row.x[0];
    const Tap last = row.x[count - 1];
    if (x < Min(first.lo, last.lo) || x > Max(first.hi, last.hi)) return {0, 0};

    const bool flipped = last.lo < first.lo || last.hi < first.hi;
    const int32_t begin = FirstWhere(count, [&](int32_t i) {
      return flipped ? row.x[i].lo <= x : row.x[i].hi >= x;
    });
    int32_t end = begin;
    while (end < count && row.x[end].lo <= x && x <= row.x[end].hi) ++end;
    return {begin, end};
  }
};

// Needs the device's gather and group headers, and an image that is not empty.
template <typename Method, typename AnyDevice, typename T>
void CropImageGrad(AnyDevice& device, Boxes boxes, Images<const float> grads,
                   Images<T> image) {
  const CropTaps taps = MakeCropTaps<Method>(
      device, boxes, grads.shape, image.shape, Spacing::kScaleThenDivide);
  const Divisor rows_per_box(grads.shape.height);
  const int64_t image_rows = image.shape.rows();
  const Groups bins =
      GroupByKey(device, 2 * grads.shape.rows(), image_rows,
                 ImageRowOf{taps.y, rows_per_box, boxes.image, image_rows});
  Gather<Method>(device, CropLayout{taps, rows_per_box, bins}, grads, image);
}

}  // namespace deterministic
}  // namespace tensorflow
