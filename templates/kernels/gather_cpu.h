// The ordered gather on the CPU: a task owns one row of the image, which stays
// in cache while the sample rows that touch it stream past.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_GATHER_CPU_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_GATHER_CPU_H_

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/gather.h"

namespace tensorflow {
namespace deterministic {

// Adds one row of samples to the sums of image row `y`, and meanwhile fetches
// the gradients at `ahead`, if any.
template <typename Method, typename In, typename Sum>
void AddSampleRow(const SampleRow row, const Images<const In> grads,
                  const In* ahead, int32_t y, int32_t width, Sum* sums) {
  const int64_t channels = grads.shape.channels;
  const In* grad = grads.Pixel(row.index, 0);
  for (int32_t i = 0; i < grads.shape.width; ++i, grad += channels) {
    if (ahead != nullptr) Prefetch(ahead + i * channels, channels);
    const Tap x = row.x[i];
    if (!x.Inside(width)) continue;
    Method::ForEachEnd(row.y, [=](int32_t end, float y_weight) {
      if (end != y) return;
      VectorFor(channels, [=](int64_t c) {
        const In value = grad[c];
        Method::ForEachEnd(x, [=](int32_t column, float x_weight) {
          sums[column * channels + c] +=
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
  constexpr bool kNarrows = !std::is_same<Sum, Out>::value;
  const ImageShape shape = image.shape;
  const int64_t row_size = shape.row_size();
  const int workers =
      cpu.WorkersFor(shape.rows(), grads.shape.size() + shape.size());
  Sum* wide = kNarrows ? cpu.Allocate<Sum>(workers * row_size) : nullptr;
  cpu.ExpectToFill(image.data, shape.size() * sizeof(Out));

  cpu.ParallelFor(workers, shape.rows(), [&](int worker, int64_t image_row) {
    const int64_t n = image_row / shape.height;
    const int32_t y = image_row % shape.height;
    Out* out = image.Pixel(image_row, 0);
    Sum* sums =
        kNarrows ? wide + worker * row_size : reinterpret_cast<Sum*>(out);
    std::fill_n(sums, row_size, Sum{0});
    const Span rows = layout.Rows(n, y);
    for (int64_t position = rows.begin; position < rows.end; ++position) {
      const SampleRow row = layout.Row(n, position);
      const int64_t next = layout.Row(n, Min(position + 1, rows.end - 1)).index;
      // The processor follows adjacent rows by itself, but not a jump.
      const In* ahead = next > row.index + 1 ? grads.Pixel(next, 0) : nullptr;
      AddSampleRow<Method>(row, grads, ahead, y, shape.width, sums);
    }
    if (kNarrows) {
      VectorFor(row_size, [=](int64_t i) { out[i] = Narrow<Out>(sums[i]); });
    }
  });
}

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_GATHER_CPU_H_
