// A sum of products over labelled axes, as an einsum equation describes it.

#pragma once

#include <cstdint>
#include <vector>

#include "tensorflow/core/kernels/deterministic/portable/product.h"

namespace tensorflow {
namespace deterministic {

enum Role { kLeft, kRight, kResult };

struct Label {
  int64_t size;
  int64_t strides[3];  // By role. Zero in a tensor that lacks the label.
};

using Labels = std::vector<Label>;

// The terms of an element go in the order of `labels`. A label that only one
// operand has is summed first, by the fixed tree. `right` may be null. No size
// may be zero.
template <typename T>
void Contract(Cpu& cpu, Labels labels, const T* left, const T* right, T* result,
              const Epilogue<T>& epilogue);

}  // namespace deterministic
}  // namespace tensorflow
