// Moves each pixel away from its channel's mean, which the fixed tree sums.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/tree.h"

namespace tensorflow {
namespace deterministic {

struct ContrastShape {
  int64_t images;
  int64_t height;
  int64_t width;
  int64_t channels;

  HOST_AND_DEVICE int64_t row_size() const { return width * channels; }
};

// Lays an image's means out as one of its rows, so that rows vectorize whatever
// the number of channels is.
struct SpreadMeans {
  ContrastShape shape;
  const float* sums;
  float* means;

  HOST_AND_DEVICE void operator()(int64_t image, int64_t i) const {
    const Float sum = sums[image * shape.channels + i % shape.channels];
    means[image * shape.row_size() + i] =
        sum / Float(shape.height * shape.width);
  }
};

template <typename T>
struct StretchContrast {
  ContrastShape shape;
  const T* pixels;
  const float* means;
  const float* factor;
  T* out;

  HOST_AND_DEVICE void operator()(int64_t row, int64_t i) const {
    const Float mean = means[row / shape.height * shape.row_size() + i];
    const int64_t element = row * shape.row_size() + i;
    out[element] =
        Narrow<T>((Exactly(pixels[element]) - mean) * *factor + mean);
  }
};

// `factor` is on the device.
template <typename AnyDevice, typename T>
void AdjustContrast(AnyDevice& device, ContrastShape shape, const T* pixels,
                    const float* factor, T* out) {
  const TreeShape tree{shape.images, shape.height * shape.width, shape.channels,
                       1};
  const float* sums =
      Reduce(device, tree, Stored<T>{pixels, tree.group_size()});
  float* means =
      device.template Allocate<float>(shape.images * shape.row_size());
  device.ForEachCell(shape.images, shape.row_size(),
                     SpreadMeans{shape, sums, means});
  device.ForEachCell(shape.images * shape.height, shape.row_size(),
                     StretchContrast<T>{shape, pixels, means, factor, out});
}

}  // namespace deterministic
}  // namespace tensorflow
