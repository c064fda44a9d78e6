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

// Gives each crop row two items, keyed by the image rows above and below it.
// An item's value holds the box in its high half and the row in its low half.
struct KeyCropRows {
  CropAxis y;
  const int32_t* box_image;
  int64_t image_rows;
  Keyed* items;

  HOST_AND_DEVICE void operator()(int64_t crop_row) const {
    const int64_t box = crop_row / y.samples;
    const int64_t value = box << 32 | (crop_row - box * y.samples);
    const int64_t top = int64_t{box_image[box]} * y.size;
    const Tap tap = y.taps[crop_row];
    items[2 * crop_row] = {tap.Inside(y.size) ? top + tap.lo : image_rows,
                           value};
    items[2 * crop_row + 1] = {tap.hi != tap.lo ? top + tap.hi : image_rows,
                               value};
  }
};

struct CropLayout {
  CropTaps taps;
  Groups bins;

  HOST_AND_DEVICE Span Rows(int64_t n, int32_t row) const {
    const int64_t* start = bins.starts + n * taps.y.size + row;
    return {start[0], start[1]};
  }

  HOST_AND_DEVICE SampleRow Row(int64_t, int64_t position) const {
    const int64_t value = bins.items[position].value;
    const int64_t box = value >> 32;
    const int64_t index = box * taps.y.samples + (value & 0xffffffff);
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
  const int64_t crop_rows = grads.shape.rows();
  const int64_t image_rows = image.shape.rows();
  Keyed* items = device.template Allocate<Keyed>(2 * crop_rows);
  device.ForEach(crop_rows,
                 KeyCropRows{taps.y, boxes.image, image_rows, items});
  const Groups bins = GroupByKey(device, items, 2 * crop_rows, image_rows);
  Gather<Method>(device, CropLayout{taps, bins}, grads, image);
}

}  // namespace deterministic
}  // namespace tensorflow
