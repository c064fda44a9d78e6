// The box gradient on the CPU: a task owns one box.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/image/crop_boxes_grad.h"

namespace tensorflow {
namespace deterministic {

inline BoxTerms AddBoxTerms(const CropTaps& taps, const BoxTerms* terms,
                            int64_t count, BoxTerms sums) {
  if (taps.y.samples > 1 && taps.x.samples > 1) {
    // The four chains go in the lanes of one vector.
    __m128 chains = BitCast<__m128>(sums);
    for (int64_t i = 0; i < count; ++i) chains += BitCast<__m128>(terms[i]);
    return BitCast<BoxTerms>(chains);
  }
  for (int64_t i = 0; i < count; ++i) {
    sums = {AddBoxTerm(taps.y, sums.y1, terms[i].y1),
            AddBoxTerm(taps.x, sums.x1, terms[i].x1),
            AddBoxTerm(taps.y, sums.y2, terms[i].y2),
            AddBoxTerm(taps.x, sums.x2, terms[i].x2)};
  }
  return sums;
}

// Meanwhile fetches the pixels of the sample `ahead`.
template <typename T>
BoxTerms AddBoxSample(const CropTaps& taps, const BoxSample<T>& sample,
                      const BoxSample<T>& ahead, int64_t channels,
                      BoxTerms sums) {
  // Short enough that the processor computes the next terms while it is still
  // waiting on the chain of additions.
  constexpr int64_t kChunk = 16;
  BoxTerms terms[kChunk];
  for (int64_t first = 0; first < channels; first += kChunk) {
    for (const T* pixel : {ahead.top_left, ahead.top_right, ahead.bottom_left,
                           ahead.bottom_right}) {
      __builtin_prefetch(pixel + first);
    }
    const int64_t count = Min(kChunk, channels - first);
    VectorFor(count, [&](int64_t i) {
      const BoxTerms own = sample.Terms(first + i);
      terms[i].y1 = own.y1;
      terms[i].x1 = own.x1;
      terms[i].y2 = own.y2;
      terms[i].x2 = own.x2;
    });
    sums = AddBoxTerms(taps, terms, count, sums);
  }
  return sums;
}

template <typename T>
void SumBoxTerms(Cpu& cpu, const BoxSamples<T>& samples, float* out) {
  const ImageShape crops = samples.grads.shape;
  const int workers = cpu.WorkersFor(crops.batch, 4 * crops.size());
  cpu.ParallelFor(workers, crops.batch, [&](int, int64_t box) {
    const BoxSamples<T> own = samples;  // No store can change this one.
    BoxTerms sums{};
    BoxSample<T> sample{}, ahead;
    for (int32_t row = 0; row < crops.height; ++row) {
      for (int32_t column = 0; column < crops.width; ++column) {
        if (!own.Find(box, row, column, &ahead)) continue;
        if (sample.grad != nullptr) {
          sums = AddBoxSample(own.taps, sample, ahead, crops.channels, sums);
        }
        sample = ahead;
      }
    }
    if (sample.grad != nullptr) {
      sums = AddBoxSample(own.taps, sample, sample, crops.channels, sums);
    }
    memcpy(out + 4 * box, &sums, sizeof(sums));
  });
}

}  // namespace deterministic
}  // namespace tensorflow
