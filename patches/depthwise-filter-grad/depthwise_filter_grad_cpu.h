// The depthwise filter gradient on the CPU. In NHWC with no multiplier, a run
// of windows meets a run of pixels, which spares finding each window anew.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/nn/depthwise_filter_grad.h"
#include "tensorflow/core/kernels/deterministic/tree_cpu.h"

namespace tensorflow {
namespace deterministic {

template <typename T, typename Sum>
void SumTask(const Level<DepthwiseTerms<T>>& level, TreeTask task, Sum* sums) {
  const DepthwiseTerms<T>& terms = level.terms;
  if (terms.channels_first || terms.multiplier != 1 || level.shape.inner != 1) {
    return SumAnyTerms(level, task, sums);
  }
  StartLanes(level, task, sums);
  const Windows windows = terms.windows;
  const int64_t channels = windows.channels, lanes = level.lanes();
  const bool is_flat = windows.x.stride == 1 && task.channels == channels;
  const int64_t y_tap = task.group / windows.x.taps;
  const int64_t x_tap = task.group % windows.x.taps;
  const WindowAxis::Range inside =
      windows.x.WindowsInside(x_tap * windows.x.rate);

  const int64_t end = level.End(task.block);
  for (int64_t begin = level.Begin(task.block); begin < end;) {
    const Windows::Spot window = windows.Window(begin);
    const int64_t y = windows.y.PixelAt(window.y, y_tap);
    const int64_t row = begin - window.x;
    const int64_t stop = windows.y.Has(y) ? Min(end, row + inside.end) : 0;
    for (int64_t i = Max(begin, row + inside.begin); i < stop;) {
      const int64_t lane = i & (lanes - 1);
      const int64_t run = is_flat ? Min(lanes - lane, stop - i) : 1;
      const int64_t pixel = windows.PixelNumber(
          {window.image, y, windows.x.PixelAt(i - row, x_tap)});
      const T* image = terms.image + pixel * channels + task.first_channel;
      const T* grad = terms.grad + i * channels + task.first_channel;
      Sum* own = sums + lane * channels;
      VectorFor(run * task.channels,
                [=](int64_t j) { own[j] += Widen(image[j]) * Widen(grad[j]); });
      i += run;
    }
    begin = row + windows.x.windows;
  }
}

template <typename T>
const SumOf<T>* SumTaps(Cpu& cpu, TreeShape shape,
                        const DepthwiseTerms<T>& terms) {
  return Reduce(cpu, shape, terms);
}

}  // namespace deterministic
}  // namespace tensorflow
