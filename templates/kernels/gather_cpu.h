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

// Adds one row of samples to the sums of image row `y`.
template <typename Method, typename In, typename Sum>
void AddSampleRow(const SampleRow row, const Images<const In> grads, int32_t y,
                  int32_t width, int64_t channels, Sum* sums) {
  const In* grad = grads.Pixel(row.index, 0);
  for (int32_t i = 0; i < grads.shape.width; ++i, grad += channels) {
    if (!row.x[i].Inside(width)) continue;
    Method::ForEachCorner(
        row.y, row.x[i], y, [=](int32_t x, float y_weight, float x_weight) {
          Sum* sum = sums + x * channels;
          VectorFor(channels, [=](int64_t c) {
            sum[c] += Method::Term(grad[c], y_weight, x_weight);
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

  cpu.ParallelFor(workers, shape.rows(), [&](int worker, int64_t image_row) {
    const int64_t n = image_row / shape.height;
    const int32_t y = image_row % shape.height;
    Out* out = image.Pixel(image_row, 0);
    Sum* sums =
        kNarrows ? wide + worker * row_size : reinterpret_cast<Sum*>(out);
    std::fill_n(sums, row_size, Sum{0});
    const Span rows = layout.Rows(n, y);
    for (int64_t position = rows.begin; position < rows.end; ++position) {
      AddSampleRow<Method>(layout.Row(n, position), grads, y, shape.width,
                           shape.channels, sums);
    }
    if (kNarrows) {
      VectorFor(row_size, [=](int64_t i) { out[i] = Narrow<Out>(sums[i]); });
    }
  });
}

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_GATHER_CPU_H_
