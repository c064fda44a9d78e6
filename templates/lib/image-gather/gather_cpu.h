// The ordered gather on the CPU: a task owns one row of the image, which stays
// in cache while the sample rows that touch it stream past.

#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/gather.h"

namespace tensorflow {
namespace deterministic {

// The sums of one image row, whose pixels are `pitch` apart.
template <typename Sum>
struct RowSums {
  Sum* data;
  int32_t width;
  int64_t pitch;
};

// Adds one row of samples to the sums of image row `y`, and meanwhile fetches
// the gradients at `ahead`, if any. With 0 channels, they are known at run
// time.
template <typename Method, int kChannels, typename In, typename Sum>
void AddSampleRow(const SampleRow row, const Images<const In> grads,
                  const In* ahead, int32_t y, const RowSums<Sum> sums) {
  const int64_t pitch = kChannels > 0 ? kChannels : sums.pitch;
  const int64_t channels = kChannels > 0 ? kChannels : grads.shape.channels;
  const In* grad = grads.Pixel(row.index, 0);
  for (int32_t i = 0; i < grads.shape.width; ++i, grad += channels) {
    if (ahead != nullptr) Prefetch(ahead + i * channels, channels);
    const Tap x = row.x[i];
    if (!x.Inside(sums.width)) continue;
    Method::ForEachEnd(row.y, [=](int32_t end, float y_weight) {
      if (end != y) return;
      VectorFor(channels, [=](int64_t c) {
        const In value = grad[c];
        Method::ForEachEnd(x, [=](int32_t column, float x_weight) {
          sums.data[column * pitch + c] +=
              Method::Term(value, y_weight, x_weight);
        });
      });
    });
  }
}

template <typename Method, typename Layout, typename In, typename Out>
void Gather(Cpu& cpu, const Layout& layout, Images<const In> grads,
            Images<Out> image) {
  using Sum = SumOf<Out>;
  const ImageShape shape = image.shape;
  const int64_t channels = shape.channels;
  // A sum that straddles cache lines is slow to read back, so pixels that many
  // samples add to get whole lines.
  const bool pads = channels > 16 && grads.shape.size() > 4 * shape.size();
  const int64_t pitch = pads ? CeilDiv(channels, 16) * 16 : channels;
  const int64_t row_size = shape.width * pitch;
  const bool in_place = std::is_same<Sum, Out>::value && pitch == channels;
  const int workers =
      cpu.WorkersFor(shape.rows(), grads.shape.size() + shape.size());
  Sum* scratch = in_place ? nullptr : cpu.Allocate<Sum>(workers * row_size);
  cpu.ExpectToFill(image.data, shape.size() * sizeof(Out));

  const auto sum_row = [&](int worker, int64_t image_row) {
    const int64_t n = image_row / shape.height;
    const int32_t y = image_row % shape.height;
    Out* out = image.Pixel(image_row, 0);
    const RowSums<Sum> sums{
        in_place ? reinterpret_cast<Sum*>(out) : scratch + worker * row_size,
        shape.width, pitch};
    std::fill_n(sums.data, row_size, Sum{0});
    const Span rows = layout.Rows(n, y);
    for (int64_t position = rows.begin; position < rows.end; ++position) {
      const SampleRow row = layout.Row(n, position);
      const int64_t next = layout.Row(n, Min(position + 1, rows.end - 1)).index;
      // The processor follows adjacent rows by itself, but not a jump.
      const In* ahead = next > row.index + 1 ? grads.Pixel(next, 0) : nullptr;
      if (channels == 3) {
        AddSampleRow<Method, 3, In>(row, grads, nullptr, y, sums);
      } else {
        AddSampleRow<Method, 0>(row, grads, ahead, y, sums);
      }
    }
    if (in_place) return;
    const int64_t run = pitch == channels ? row_size : channels;
    for (int64_t i = 0; i * run < shape.row_size(); ++i) {
      VectorFor(run, [=](int64_t c) {
        out[i * run + c] = Narrow<Out>(sums.data[i * pitch + c]);
      });
    }
  };
  cpu.ParallelFor(workers, shape.rows(), sum_row, Layout::kRunsPerWorker);
}

}  // namespace deterministic
}  // namespace tensorflow
