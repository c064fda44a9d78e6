// Adds tensors from the first to the last on the GPU, and narrows the sum once.

#pragma once

#include <cstdint>
#include <vector>

#include "tensorflow/core/kernels/deterministic/exact.h"
#include "tensorflow/core/kernels/deterministic/gpu.h"

namespace tensorflow {
namespace deterministic {

constexpr int kMostAddends = 8;  // In one pass.

template <typename T>
struct AddPass {
  const T* addends[kMostAddends];
  int32_t count;
  bool is_first;
  bool is_last;
  SumOf<T>* carried;  // Between passes.
  T* out;             // It may be one of the addends.

  HOST_AND_DEVICE void operator()(int64_t i) const {
    Exact<SumOf<T>> sum = Widen(addends[0][i]);
    if (!is_first) sum = carried[i] + sum;
    for (int k = 1; k < kMostAddends; ++k) {
      if (k < count) sum += Widen(addends[k][i]);
    }
    if (is_last) {
      out[i] = Narrow<T>(sum);
    } else {
      carried[i] = sum;
    }
  }
};

template <typename T>
void AddInOrder(Gpu& gpu, const std::vector<const T*>& addends, int64_t size,
                T* out) {
  const int count = addends.size();
  SumOf<T>* carried =
      count > kMostAddends ? gpu.Allocate<SumOf<T>>(size) : nullptr;
  for (int first = 0; first < count; first += kMostAddends) {
    const int own = Min(int{kMostAddends}, count - first);
    AddPass<T> pass{{}, own, first == 0, first + own == count, carried, out};
    memcpy(pass.addends, &addends[first], own * sizeof(const T*));
    gpu.ForEach(size, pass);
  }
}

}  // namespace deterministic
}  // namespace tensorflow
