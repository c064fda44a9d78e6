// The box gradient on the GPU: a block owns one box. All its threads compute a
// run of terms, with coalesced loads, and then four of them add that run.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/image/crop_boxes_grad.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
struct SumBox {
  BoxSamples<T> samples;
  float* out;
};

template <typename T>
void SumBoxTerms(Gpu& gpu, const BoxSamples<T>& samples, float* out) {
  gpu.Launch(samples.grads.shape.batch, SumBox<T>{samples, out});
}

#ifdef __CUDACC__

template <typename T>
__device__ inline BoxTerms TermsAt(const BoxSamples<T>& samples, int64_t box,
                                   int64_t index) {
  const ImageShape& crops = samples.grads.shape;
  const int64_t pixel = index / crops.channels;
  const int64_t row = pixel / crops.width;
  BoxSample<T> sample;
  if (samples.Find(box, row, pixel - row * crops.width, &sample)) {
    return sample.Terms(index - pixel * crops.channels);
  }
  // Adding minus zero changes no sum. Plus zero would change minus zero.
  return {-0.0f, -0.0f, -0.0f, -0.0f};
}

template <typename T>
__device__ inline void RunKernel(const SumBox<T>& kernel) {
  __shared__ float terms[kBlockSize][4];
  const BoxSamples<T>& samples = kernel.samples;
  const int64_t box = blockIdx.x;
  const int t = threadIdx.x;
  const int64_t total =
      samples.grads.shape.height * samples.grads.shape.row_size();
  const CropAxis axis = t % 2 == 0 ? samples.taps.y : samples.taps.x;

  float sum = 0;
  for (int64_t first = 0; first < total; first += kBlockSize) {
    const int count = Min<int64_t>(kBlockSize, total - first);
    if (t < count) {
      const BoxTerms own = TermsAt(samples, box, first + t);
      memcpy(terms[t], &own, sizeof(own));
    }
    __syncthreads();
    if (t < 4) {
      for (int i = 0; i < count; ++i) sum = AddBoxTerm(axis, sum, terms[i][t]);
    }
    __syncthreads();
  }
  if (t < 4) kernel.out[4 * box + t] = sum;
}

#endif  // __CUDACC__

}  // namespace deterministic
}  // namespace tensorflow
