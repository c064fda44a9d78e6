// The box gradient on the CPU: a task owns one box.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_IMAGE_CROP_BOXES_GRAD_CPU_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_IMAGE_CROP_BOXES_GRAD_CPU_H_

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/image/crop_boxes_grad.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
BoxTerms AddBoxSample(const CropTaps& taps, const BoxSample<T>& sample,
                      int64_t channels, BoxTerms sums) {
  // Short enough that the processor computes the next terms while it is still
  // waiting on the chain of additions.
  constexpr int64_t kChunk = 32;
  float y1[kChunk], x1[kChunk], y2[kChunk], x2[kChunk];
  for (int64_t first = 0; first < channels; first += kChunk) {
    const int64_t count = Min(kChunk, channels - first);
    VectorFor(count, [&](int64_t i) {
      const BoxTerms terms = sample.Terms(first + i);
      y1[i] = terms.y1;
      x1[i] = terms.x1;
      y2[i] = terms.y2;
      x2[i] = terms.x2;
    });
    for (int64_t i = 0; i < count; ++i) {
      sums.y1 = AddBoxTerm(taps.y, sums.y1, y1[i]);
      sums.x1 = AddBoxTerm(taps.x, sums.x1, x1[i]);
      sums.y2 = AddBoxTerm(taps.y, sums.y2, y2[i]);
      sums.x2 = AddBoxTerm(taps.x, sums.x2, x2[i]);
    }
  }
  return sums;
}

template <typename T>
void SumBoxTerms(Cpu& cpu, const BoxSamples<T>& samples, float* out) {
  const ImageShape crops = samples.grads.shape;
  const int workers = cpu.WorkersFor(crops.batch, 4 * crops.size());
  cpu.ParallelFor(workers, crops.batch, [&](int, int64_t box) {
    BoxTerms sums{};
    for (int32_t row = 0; row < crops.height; ++row) {
      for (int32_t column = 0; column < crops.width; ++column) {
        BoxSample<T> sample;
        if (!samples.Find(box, row, column, &sample)) continue;
        sums = AddBoxSample(samples.taps, sample, crops.channels, sums);
      }
    }
    memcpy(out + 4 * box, &sums, sizeof(sums));
  });
}

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_IMAGE_CROP_BOXES_GRAD_CPU_H_
