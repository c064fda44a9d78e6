// The ordered gather on the GPU: a thread owns a few channels of one pixel. It
// sums in registers and writes once, so the output needs no zeroing pass.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gather.h"
#include "tensorflow/core/kernels/deterministic/gpu.h"

namespace tensorflow {
namespace deterministic {

constexpr int kWideLanes = 4;

// Neighboring channels, aligned so that they move in one access.
template <typename T, int kLanes>
struct alignas(sizeof(T) * kLanes) Pack {
  T lanes[kLanes];
};

template <typename T>
bool FitsWidePacks(Images<T> images) {
  return images.shape.channels % kWideLanes == 0 &&
         reinterpret_cast<uintptr_t>(images.data) % (sizeof(T) * kWideLanes) ==
             0;
}

template <typename Method, typename Layout, typename In, typename Out,
          int kLanes>
struct GatherPixel {
  Layout layout;
  Images<const In> grads;
  Images<Out> image;

  HOST_AND_DEVICE void operator()(int64_t pack) const {
    const ImageShape& shape = image.shape;
    const int64_t packs_per_pixel = shape.channels / kLanes;
    const int64_t pixel = pack / packs_per_pixel;
    const int64_t image_row = pixel / shape.width;
    const int64_t n = image_row / shape.height;
    const int32_t y = image_row - n * shape.height;
    const int32_t x = pixel - image_row * shape.width;
    const int64_t channel = (pack - pixel * packs_per_pixel) * kLanes;

    Exact<SumOf<Out>> sums[kLanes] = {};
    const Span rows = layout.Rows(n, y);
    for (int64_t position = rows.begin; position < rows.end; ++position) {
      const SampleRow row = layout.Row(n, position);
      const Span columns = layout.Columns(row, x);
      for (int64_t i = columns.begin; i < columns.end; ++i) {
        const auto grad = *reinterpret_cast<const Pack<In, kLanes>*>(
            grads.Pixel(row.index, i) + channel);
        const Tap tap = row.x[i];
        Method::ForEachEnd(row.y, [&](int32_t end, float y_weight) {
          if (end != y) return;
          Method::ForEachEnd(tap, [&](int32_t column, float x_weight) {
            if (column != x) return;
            for (int c = 0; c < kLanes; ++c) {
              sums[c] += Method::Term(grad.lanes[c], y_weight, x_weight);
            }
          });
        });
      }
    }

    Pack<Out, kLanes> out;
    for (int c = 0; c < kLanes; ++c) out.lanes[c] = Narrow<Out>(sums[c]);
    reinterpret_cast<Pack<Out, kLanes>*>(image.data)[pack] = out;
  }
};

template <typename Method, typename Layout, typename In, typename Out>
void Gather(Gpu& gpu, const Layout& layout, Images<const In> grads,
            Images<Out> image) {
  if (FitsWidePacks(grads) && FitsWidePacks(image)) {
    using Body = GatherPixel<Method, Layout, In, Out, kWideLanes>;
    gpu.ForEach(image.shape.size() / kWideLanes, Body{layout, grads, image});
  } else {
    using Body = GatherPixel<Method, Layout, In, Out, 1>;
    gpu.ForEach(image.shape.size(), Body{layout, grads, image});
  }
}

// The entry points of both widths of one gather: Method, Layout, In, Out.
#define GPU_GATHER_ENTRIES(name, ...)                         \
  GPU_ENTRY(name, ForEachKernel<GatherPixel<__VA_ARGS__, 1>>) \
  GPU_ENTRY(name##_wide, ForEachKernel<GatherPixel<__VA_ARGS__, kWideLanes>>)

}  // namespace deterministic
}  // namespace tensorflow
