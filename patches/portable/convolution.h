// Convolutions of channels-last tensors with three spatial axes, as products.
//
// An output's terms go by tap and then input channel. An input gradient's go by
// tap, last first, and then output channel. A filter gradient's go by image and
// position. Padding gives terms that are zero.

#pragma once

#include <array>
#include <cstdint>

#include "tensorflow/core/kernels/deterministic/portable/product.h"

namespace tensorflow {
namespace deterministic {

// Along one axis, output i reads `taps` inputs from i * stride - padding on.
struct Slide {
  int64_t inputs = 1;
  int64_t outputs = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padding = 0;
};

using Slides = std::array<Slide, 3>;

inline int64_t Volume(const Slides& slides, int64_t Slide::* part) {
  return slides[0].*part * slides[1].*part * slides[2].*part;
}

// The filter is [taps..., inputs of a group, groups * outputs of a group].
struct Convolution {
  int64_t images;
  Slides slides;
  int64_t groups;
  int64_t inputs;  // Channels of one group.
  int64_t outputs;
};

// The inputs whose position leaves one remainder by the stride. Their gradient
// is a convolution of the outputs' gradient, with a stride of one.
struct Phase {
  Slides slides;
  std::array<int64_t, 3> remainder;
  // Of the filter: its first tap, and what each axis adds to that.
  int64_t first_tap;
  std::array<int64_t, 3> tap_steps;
};

void ForEachPhase(const Slides& slides,
                  const std::function<void(const Phase&)>& visit);

template <typename T>
struct Convolutions {
  static void Forward(Cpu& cpu, const Convolution& shape, const T* input,
                      const T* filter, T* output, const Epilogue<T>& epilogue);
  static void InputGrad(Cpu& cpu, const Convolution& shape, const T* filter,
                        const T* grad, T* input_grad);
  static void FilterGrad(Cpu& cpu, const Convolution& shape, const T* input,
                         const T* grad, T* filter_grad);
};

// For one input and one output in each group. These round each product, and
// leave out the padding. A filter gradient sums strips of about 256 positions
// in turn, and the strips by the fixed tree.
template <typename T>
struct Depthwise {
  static void Forward(Cpu& cpu, const Convolution& shape, const T* input,
                      const T* filter, T* output);
  static void InputGrad(Cpu& cpu, const Convolution& shape, const T* filter,
                        const T* grad, T* input_grad);
  static void FilterGrad(Cpu& cpu, const Convolution& shape, const T* input,
                         const T* grad, T* filter_grad);
};

}  // namespace deterministic
}  // namespace tensorflow
