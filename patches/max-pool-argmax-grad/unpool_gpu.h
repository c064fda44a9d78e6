// MaxPoolGradWithArgmax on the GPU, with no sort.
//
// An index that a pool made names a pixel of its own window. Then a pixel can
// find its gradients by asking the few windows over it, in their order. Any
// other index is allowed too, and makes the ordered scatter redo the sums.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/scatter_gpu.h"

namespace tensorflow {
namespace deterministic {

struct PoolAxis {
  uint32_t pixels;
  uint32_t windows;
  uint32_t taps;
  uint32_t stride;
  uint32_t padding;  // Before the first pixel.

  HOST_AND_DEVICE bool Spans(uint32_t window, uint32_t pixel) const {
    return pixel + padding - window * stride < taps;
  }

  // The windows that span a pixel are those from the first up to the end.
  HOST_AND_DEVICE uint32_t FirstOver(uint32_t pixel) const {
    return (Max(pixel + padding + stride, taps) - taps) / stride;
  }
  HOST_AND_DEVICE uint32_t EndOver(uint32_t pixel) const {
    return Min((pixel + padding) / stride + 1, windows);
  }
};

// Every number fits 31 bits, as do the sizes of both tensors.
struct Pool {
  uint32_t images;
  PoolAxis y;
  PoolAxis x;
  uint32_t channels;
  const int64_t* argmax;
  bool counts_images;  // Or else each image's indices start from 0.

  HOST_AND_DEVICE uint32_t image_size() const {
    return y.pixels * x.pixels * channels;
  }
  HOST_AND_DEVICE uint32_t FirstIndex(uint32_t image) const {
    return counts_images ? image * image_size() : 0;
  }
};

// Its rows are the windows, and its columns their channels.
struct FindStrays {
  static constexpr int kColumns = kUnpoolChannelsPerThread;

  Pool pool;
  uint32_t limit;  // The scatter too would drop an index from here on.
  int32_t* has_strays;

  HOST_AND_DEVICE void operator()(uint32_t window, Share channels) const {
    const uint32_t row = window / pool.x.windows, x = window % pool.x.windows;
    const uint32_t image = row / pool.y.windows, y = row % pool.y.windows;
    for (int k = 0; k < kColumns && channels.Has(k); ++k) {
      const uint32_t channel = channels[k];
      const int64_t index = pool.argmax[window * pool.channels + channel];
      const uint32_t element = index - pool.FirstIndex(image);
      const uint32_t pixel = element / pool.channels;
      const bool in_image = element < pool.image_size();
      const bool in_channel = element - pixel * pool.channels == channel;
      const bool in_rows = pool.y.Spans(y, pixel / pool.x.pixels);
      const bool in_columns = pool.x.Spans(x, pixel % pool.x.pixels);
      const bool is_own = in_image & in_channel & in_rows & in_columns;
      if (!is_own && IsIndex(index, limit)) *has_strays = 1;
    }
  }
};

// Its rows are the pixels, and its columns their channels.
template <typename T>
struct AskWindows {
  static constexpr int kColumns = kUnpoolChannelsPerThread;

  Pool pool;
  const T* grad;
  T* out;

  HOST_AND_DEVICE void operator()(uint32_t pixel, Share share) const {
    const uint32_t row = pixel / pool.x.pixels, x = pixel % pool.x.pixels;
    const uint32_t image = row / pool.y.pixels, y = row % pool.y.pixels;
    const uint32_t first_element = pixel * pool.channels;
    const uint32_t first_index =
        first_element - image * pool.image_size() + pool.FirstIndex(image);
    const uint32_t x_first = pool.x.FirstOver(x), x_end = pool.x.EndOver(x);
    const uint32_t y_end = pool.y.EndOver(y);
    uint32_t channels[kColumns];
    for (int k = 0; k < kColumns; ++k) channels[k] = share[k];

    Exact<SumOf<T>> sums[kColumns] = {};
    for (uint32_t i = pool.y.FirstOver(y); i < y_end; ++i) {
      const uint32_t windows = (image * pool.y.windows + i) * pool.x.windows;
      ROLLED
      for (uint32_t window = windows + x_first; window < windows + x_end;
           ++window) {
        const uint32_t first = window * pool.channels;
        int64_t indices[kColumns];
        for (int k = 0; k < kColumns; ++k) {
          indices[k] = pool.argmax[first + channels[k]];
        }
        for (int k = 0; k < kColumns; ++k) {
          if (indices[k] != first_index + channels[k]) continue;
          sums[k] += Widen(grad[first + channels[k]]);
        }
      }
    }
    for (int k = 0; k < kColumns; ++k) {
      if (share.Has(k)) out[first_element + channels[k]] = Narrow<T>(sums[k]);
    }
  }
};

// At most kChunk windows may span a pixel.
template <typename T>
void Unpool(Gpu& gpu, const Pool& pool, const Destinations& to, const T* grad,
            T* out) {
  int32_t* has_strays = gpu.AllocateZeros<int32_t>(1);
  gpu.ForEachShare(
      to.ids.count / pool.channels, pool.channels,
      FindStrays{pool, static_cast<uint32_t>(to.rows), has_strays});
  gpu.ForEachShare(to.total() / pool.channels, pool.channels,
                   AskWindows<T>{pool, grad, out});
  gpu.OnlyIf(has_strays, [&] {
    SumIntoRows(gpu, to, Rows<T>{grad, 1}, Target<T>{out, 1, nullptr});
  });
}

}  // namespace deterministic
}  // namespace tensorflow
