// Counts a tensor's kinds of number, by their bits.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/tree.h"

namespace tensorflow {
namespace deterministic {

// Minus infinity, infinity, NaN, negative, zero and positive, as the op has
// them.
constexpr int kKinds = 6;

// `Word` is the signed integer of the elements' size.
template <typename Word>
struct Kinds {
  using Traits = TreeTerms<int32_t, kKinds>;

  const Word* elements;
  Word infinity;  // Its bits, or 0 if the elements are integers.

  template <typename Add>
  HOST_AND_DEVICE void operator()(Place at, const Add& add) const {
    constexpr Word kUnsigned = ~uint64_t{0} >> (65 - 8 * sizeof(Word));
    const Word bits = elements[at.element];
    const bool is_float = infinity != 0, is_negative = bits < 0;
    const Word magnitude = bits & (is_float ? kUnsigned : Word{-1});
    const bool is_infinite = is_float & (magnitude == infinity);
    const bool is_nan = is_float & (magnitude > infinity);
    const bool is_ordinary = !(is_infinite | is_nan | (magnitude == 0));
    add(0, is_infinite & is_negative);
    add(1, is_infinite & !is_negative);
    add(2, is_nan);
    add(3, is_ordinary & is_negative);
    add(4, magnitude == 0);
    add(5, is_ordinary & !is_negative);
  }
};

// Fills the output with what the host knows, and then with counts.
template <typename T>
struct WriteSummary {
  static constexpr int kMostKnown = 5;

  T known[kMostKnown];
  int32_t known_count;
  const int32_t* counts;
  T* out;

  HOST_AND_DEVICE void operator()(int64_t i) const {
    if (i >= known_count) out[i] = counts[i - known_count];
    for (int j = 0; j < kMostKnown; ++j) {
      if (j == i && j < known_count) out[i] = known[j];
    }
  }
};

}  // namespace deterministic
}  // namespace tensorflow
