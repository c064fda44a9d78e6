// Depthwise convolutions in two dimensions. Vectors run along the channels.

#include <algorithm>
#include <type_traits>

#include "tensorflow/core/kernels/deterministic/portable/convolution.h"
#include "tensorflow/core/kernels/deterministic/tree_cpu.h"

namespace tensorflow {
namespace deterministic {
namespace {

constexpr int64_t kStrip = 256;

struct Range {
  int64_t begin;
  int64_t end;
};

// Those i below `count` for which first + i * step is an input.
Range Inside(const Slide& slide, int64_t first, int64_t step, int64_t count) {
  Range range{0, count};
  if (first < 0) range.begin = CeilDiv(-first, step);
  if (first + (count - 1) * step >= slide.inputs) {
    range.end = first < slide.inputs ? CeilDiv(slide.inputs - first, step) : 0;
  }
  return range;
}

// to[c] is the sum, over rows and then columns, of a[c] * b[c]. The sums stay
// in registers.
template <typename T>
struct Dot {
  struct Factor {
    const T* data;
    int64_t row_step;
    int64_t column_step;
  };

  Range rows, columns;
  Factor a, b;

  template <int kLanes, int kVectors>
  int64_t Vectors(int64_t first, T* to) const {
    typedef T Vector __attribute__((vector_size(kLanes * sizeof(T))));
    Vector sums[kVectors] = {};
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const T* x = a.data + row * a.row_step + first;
      const T* y = b.data + row * b.row_step + first;
      for (int64_t column = columns.begin; column < columns.end; ++column) {
#pragma GCC unroll 4
        for (int i = 0; i < kVectors; ++i) {
          Vector left, right;
          memcpy(&left, x + column * a.column_step + i * kLanes, sizeof(left));
          memcpy(&right, y + column * b.column_step + i * kLanes, sizeof(left));
          sums[i] += left * right;
        }
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < kVectors; ++i, first += kLanes) {
      const Vector sum = sums[i];
      memcpy(to + first, &sum, sizeof(sum));
    }
    return first;
  }

  void Into(T* to, int64_t channels) const {
    // AVX2's width. GCC keeps a vector in memory if no register can hold it.
    constexpr int kLanes = 32 / sizeof(T);
    int64_t done = 0;
    while (channels - done >= 4 * kLanes) done = Vectors<kLanes, 4>(done, to);
    while (channels - done >= kLanes) done = Vectors<kLanes, 1>(done, to);
    if (channels - done >= kLanes / 2) done = Vectors<kLanes / 2, 1>(done, to);
    while (done < channels) done = Vectors<1, 1>(done, to);
  }
};

// The steps, in pixels, between the output's images, rows and columns.
template <typename T>
void Slip(Cpu& cpu, const Convolution& shape, const T* input, const T* filter,
          const std::array<int64_t, 3>& tap_steps, T* output,
          const std::array<int64_t, 3>& steps) {
  const Slide high = shape.slides[1], wide = shape.slides[2];
  const int64_t channels = shape.groups, lines = shape.images * high.outputs;
  const int workers =
      cpu.WorkersFor(lines, 4 * lines * wide.outputs * channels);
  cpu.ParallelFor(workers, lines, [&](int, int64_t line) {
    const int64_t image = line / high.outputs, row = line % high.outputs;
    const int64_t top = row * high.stride - high.padding;
    const int64_t first = (image * high.inputs + top) * wide.inputs;
    Dot<T> dot{Inside(high, top, high.dilation, high.taps),
               {},
               {nullptr, high.dilation * wide.inputs * channels,
                wide.dilation * channels},
               {filter, tap_steps[1] * channels, tap_steps[2] * channels}};
    T* to = output + (image * steps[0] + row * steps[1]) * channels;
    for (int64_t column = 0; column < wide.outputs; ++column) {
      const int64_t left = column * wide.stride - wide.padding;
      dot.columns = Inside(wide, left, wide.dilation, wide.taps);
      dot.a.data = input + (first + left) * channels;
      dot.Into(to + column * steps[2] * channels, channels);
    }
  });
}

}  // namespace

template <typename T>
void Depthwise<T>::Forward(Cpu& cpu, const Convolution& shape, const T* input,
                           const T* filter, T* output) {
  const Slide &high = shape.slides[1], &wide = shape.slides[2];
  Slip(cpu, shape, input, filter, {0, wide.taps, 1}, output,
       {high.outputs * wide.outputs, wide.outputs, 1});
}

template <typename T>
void Depthwise<T>::InputGrad(Cpu& cpu, const Convolution& shape,
                             const T* filter, const T* grad, T* input_grad) {
  const Slide &high = shape.slides[1], &wide = shape.slides[2];
  ForEachPhase(shape.slides, [&](const Phase& phase) {
    const int64_t first = phase.remainder[1] * wide.inputs + phase.remainder[2];
    Slip(cpu, {shape.images, phase.slides, shape.groups, 1, 1}, grad,
         filter + phase.first_tap * shape.groups, phase.tap_steps,
         input_grad + first * shape.groups,
         {high.inputs * wide.inputs, high.stride * wide.inputs, wide.stride});
  });
}

template <typename T>
void Depthwise<T>::FilterGrad(Cpu& cpu, const Convolution& shape,
                              const T* input, const T* grad, T* filter_grad) {
  const Slide high = shape.slides[1], wide = shape.slides[2];
  const int64_t channels = shape.groups;
  const int64_t size = high.taps * wide.taps * channels;
  const int64_t rows = CeilDiv(kStrip, Max<int64_t>(1, wide.outputs));
  const int64_t per_image = CeilDiv(high.outputs, rows);
  const int64_t strips = shape.images * per_image;
  T* const partials = cpu.Allocate<T>(strips * size);
  const int workers = cpu.WorkersFor(strips, strips * size * kStrip / 4);
  cpu.ParallelFor(workers, strips, [&](int, int64_t strip) {
    const int64_t image = strip / per_image, row = strip % per_image * rows;
    const T* own =
        grad + (image * high.outputs + row) * wide.outputs * channels;
    for (int64_t tap = 0; tap < high.taps * wide.taps; ++tap) {
      const int64_t top =
          row * high.stride - high.padding + tap / wide.taps * high.dilation;
      const int64_t left = tap % wide.taps * wide.dilation - wide.padding;
      const int64_t first = (image * high.inputs + top) * wide.inputs + left;
      const Dot<T> dot{
          Inside(high, top, high.stride, Min(rows, high.outputs - row)),
          Inside(wide, left, wide.stride, wide.outputs),
          {input + first * channels, high.stride * wide.inputs * channels,
           wide.stride * channels},
          {own, wide.outputs * channels, channels}};
      dot.Into(partials + strip * size + tap * channels, channels);
    }
  });
  const T* sums = Reduce(cpu, {1, strips, size, 1}, Stored<T>{partials, 0});
  cpu.ForEach(size, NarrowSums<T>{sums, filter_grad});
}

template struct Depthwise<float>;
template struct Depthwise<double>;

}  // namespace deterministic
}  // namespace tensorflow
