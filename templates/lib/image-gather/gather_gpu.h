// The ordered gather on the GPU: a thread owns a few channels of one pixel. It
// sums in registers and writes once, so the output needs no zeroing pass.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gather.h"
#include "tensorflow/core/kernels/deterministic/gpu.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
bool FormsPacks(Images<T> images) {
  return images.shape.channels % kPackLanes == 0 && StartsPack(images.data);
}

// Its columns are packs of kLanes channels.
template <typename Method, typename Layout, typename In, typename Out,
          int kLanes>
struct GatherPixel {
  static constexpr int kColumns =
      kLanes == 1 ? kGatherChannelsPerThread : kGatherPacksPerThread;

  Layout layout;
  Images<const In> grads;
  Out* image;
  Divisor width;
  Divisor height;

  HOST_AND_DEVICE void operator()(int64_t pixel, Share packs) const {
    const Divisor::Result in_row = width.Divide(pixel);
    const Divisor::Result in_image = height.Divide(in_row.quotient);
    const int64_t n = in_image.quotient;
    const int32_t y = in_image.remainder, x = in_row.remainder;

    Exact<SumOf<Out>> sums[kColumns][kLanes] = {};
    const Span rows = layout.Rows(n, y);
    for (int64_t position = rows.begin; position < rows.end; ++position) {
      const SampleRow row = layout.Row(n, position);
      const Span columns = layout.Columns(row, x);
      for (int64_t i = columns.begin; i < columns.end; ++i) {
        const auto* sample = reinterpret_cast<const Pack<In, kLanes>*>(
            grads.Pixel(row.index, i));
        Pack<In, kLanes> grad[kColumns];
        for (int k = 0; k < kColumns; ++k) grad[k] = sample[packs[k]];
        const Tap tap = row.x[i];
        Method::ForEachEnd(row.y, [&](int32_t end, float y_weight) {
          if (end != y) return;
          Method::ForEachEnd(tap, [&](int32_t column, float x_weight) {
            if (column != x) return;
            for (int k = 0; k < kColumns; ++k) {
              for (int c = 0; c < kLanes; ++c) {
                sums[k][c] +=
                    Method::Term(grad[k].lanes[c], y_weight, x_weight);
              }
            }
          });
        });
      }
    }

    auto* out =
        reinterpret_cast<Pack<Out, kLanes>*>(image) + pixel * packs.width;
    for (int k = 0; k < kColumns; ++k) {
      Pack<Out, kLanes> pack;
      for (int c = 0; c < kLanes; ++c) pack.lanes[c] = Narrow<Out>(sums[k][c]);
      if (packs.Has(k)) out[packs[k]] = pack;
    }
  }
};

template <int kLanes, typename Method, typename Layout, typename In,
          typename Out>
void GatherPacks(Gpu& gpu, const Layout& layout, Images<const In> grads,
                 Images<Out> image) {
  const ImageShape shape = image.shape;
  gpu.ForEachShare(shape.rows() * shape.width, shape.channels / kLanes,
                   GatherPixel<Method, Layout, In, Out, kLanes>{
                       layout, grads, image.data, Divisor(shape.width),
                       Divisor(shape.height)});
}

template <typename Method, typename Layout, typename In, typename Out>
void Gather(Gpu& gpu, const Layout& layout, Images<const In> grads,
            Images<Out> image) {
  if (FormsPacks(grads) && FormsPacks(image)) {
    GatherPacks<kPackLanes, Method>(gpu, layout, grads, image);
  } else {
    GatherPacks<1, Method>(gpu, layout, grads, image);
  }
}

// The entry points of both widths of one gather: Method, Layout, In, Out.
#define GPU_GATHER_ENTRIES(name, ...)                              \
  GPU_ENTRY(name, ForEachShareKernel<GatherPixel<__VA_ARGS__, 1>>) \
  GPU_ENTRY(name##_wide,                                           \
            ForEachShareKernel<GatherPixel<__VA_ARGS__, kPackLanes>>)

}  // namespace deterministic
}  // namespace tensorflow
