// The gradients of batch normalization with a fixed mean and variance. One pass
// of the fixed tree makes both sums, and writes the input's gradient.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/tree.h"

namespace tensorflow {
namespace deterministic {

// Each has one number for each channel.
struct FrozenNorm {
  const float* scale;
  const float* mean;
  const float* variance;
  float epsilon;

  HOST_AND_DEVICE Float InverseDeviation(int64_t channel) const {
    return 1 / Float(Sqrt(Float(variance[channel]) + epsilon));
  }
};

struct FindNormGain {
  FrozenNorm norm;
  float* gain;

  HOST_AND_DEVICE void operator()(int64_t channel) const {
    gain[channel] = norm.scale[channel] * norm.InverseDeviation(channel);
  }
};

template <typename T>
struct FrozenNormTerms {
  using Traits = TreeTerms<float, 2>;

  const T* grad;
  const T* x;
  const float* mean;
  const float* gain;
  T* x_grad;

  template <typename Add>
  HOST_AND_DEVICE void operator()(Place at, const Add& add) const {
    const Float incoming = Widen(grad[at.element]);
    add(0, incoming * (Exactly(x[at.element]) - mean[at.channel]));
    add(1, incoming);
    x_grad[at.element] = Narrow<T>(incoming * gain[at.channel]);
  }
};

struct FinishNormSums {
  FrozenNorm norm;
  const float* sums;
  int64_t channels;
  float* scale_grad;
  float* offset_grad;

  HOST_AND_DEVICE void operator()(int64_t channel) const {
    scale_grad[channel] = sums[channel] * norm.InverseDeviation(channel);
    offset_grad[channel] = sums[channels + channel];
  }
};

template <typename AnyDevice, typename T>
void FrozenNormGrad(AnyDevice& device, TreeShape shape, FrozenNorm norm,
                    const T* grad, const T* x, T* x_grad, float* scale_grad,
                    float* offset_grad) {
  float* gain = device.template Allocate<float>(shape.channels);
  device.ForEach(shape.channels, FindNormGain{norm, gain});
  const float* sums = Reduce(
      device, shape, FrozenNormTerms<T>{grad, x, norm.mean, gain, x_grad});
  device.ForEach(shape.channels, FinishNormSums{norm, sums, shape.channels,
                                                scale_grad, offset_grad});
}

}  // namespace deterministic
}  // namespace tensorflow
