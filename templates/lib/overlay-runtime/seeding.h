// What the program last said about its random draws.

#pragma once

#include <atomic>
#include <cstdint>
#include <initializer_list>

namespace tensorflow {
namespace deterministic {

// Whatever depends on one starts again when it is set, even to the same value.
struct Setting {
  void Set(uint64_t next) {
    value = next;
    ++times;
  }

  // Whether it has been set since `seen` was last given here.
  bool IsNew(int64_t* seen) const {
    const int64_t before = *seen;
    return (*seen = times) != before;
  }

  std::atomic<uint64_t> value{0};
  std::atomic<int64_t> times{0};
};

inline Setting& GlobalSeed() {
  static Setting seed;
  return seed;
}

// A digest of the seed and of tf.determinism.set_step's number, or else 0.
inline Setting& GlobalStep() {
  static Setting step;
  return step;
}

// Each source's first iterators after that step, which nothing will read.
inline std::atomic<int64_t>& UnreadIterators() {
  static std::atomic<int64_t> count{0};
  return count;
}

// A hash of two numbers. It has 60 bits, so that sums of a few fit an int64.
inline int64_t Mix(uint64_t first, uint64_t second) {
  uint64_t bits = 0;
  for (uint64_t part : {first, second, uint64_t{0}}) {
    bits = (bits + part + 1) * 0x9E3779B97F4A7C15;
    bits ^= bits >> 31;
  }
  return bits >> 4;
}

}  // namespace deterministic
}  // namespace tensorflow
