// The ordered fold: each item updates a row of the output, in the order given.
// Every step rounds to the stored type, so these are the bits of a plain loop.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

enum class Update { kAdd, kSub, kMul, kDiv, kMin, kMax, kReplace };

// For any update but kReplace, which moves words and reads no numbers.
template <typename T>
HOST_AND_DEVICE T Updated(Update update, T value, T term) {
  const auto a = Exactly(value), b = Exactly(term);
  return Narrow<T>(update == Update::kAdd   ? a + b
                   : update == Update::kSub ? a - b
                   : update == Update::kMul ? a * b
                   : update == Update::kDiv ? a / b
                   : update == Update::kMin ? Min(a, b)
                                            : Max(a, b));
}

// With a stride of 0, all items are the same.
template <typename T>
struct Folding {
  const T* items;
  int64_t stride;
  T* rows;
  int64_t width;

  HOST_AND_DEVICE const T* Item(int64_t i) const { return items + i * stride; }
  HOST_AND_DEVICE T* Row(int64_t i) const { return rows + i * width; }
};

template <typename T>
struct FillWithOnes {
  T* values;

  HOST_AND_DEVICE void operator()(int64_t, int64_t i) const {
    values[i] = Narrow<T>(1);
  }
};

}  // namespace deterministic
}  // namespace tensorflow
