// Element types, and the conversions between what is stored and what is summed.

#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_AND_DEVICE inline
#endif

// Before a loop of a few rounds, which unrolling would only slow down.
#ifdef __CUDA_ARCH__
#define ROLLED _Pragma("unroll 1")
#else
#define ROLLED
#endif

namespace tensorflow {
namespace deterministic {

struct Half {
  uint16_t bits;
};

struct BFloat16 {
  uint16_t bits;
};

template <typename T>
HOST_AND_DEVICE T Min(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
HOST_AND_DEVICE T Max(T a, T b) {
  return a < b ? b : a;
}

HOST_AND_DEVICE int64_t CeilDiv(int64_t a, int64_t b) {
  return (a + b - 1) / b;
}

// How many bits a number needs.
inline int BitWidth(uint64_t n) { return n == 0 ? 0 : 64 - __builtin_clzll(n); }

// Divides by multiplying with a reciprocal, since a GPU has no integer divider.
// It is exact for every number that is not negative.
class Divisor {
 public:
  struct Result {
    int64_t quotient;
    int64_t remainder;
  };

  explicit Divisor(int64_t value)
      : value_(Max<int64_t>(value, 1)),
        shift_(BitWidth(value_ - 1)),
        reciprocal_(((__uint128_t{1} << (63 + shift_)) + value_ - 1) / value_) {
  }

  HOST_AND_DEVICE int64_t value() const { return value_; }

  HOST_AND_DEVICE Result Divide(int64_t n) const {
    const uint64_t twice = static_cast<uint64_t>(n) << 1;
#ifdef __CUDA_ARCH__
    const int64_t quotient = __umul64hi(twice, reciprocal_) >> shift_;
#else
    const int64_t quotient = __uint128_t{twice} * reciprocal_ >> 64 >> shift_;
#endif
    return {quotient, n - quotient * value_};
  }

 private:
  int64_t value_;
  int shift_;
  uint64_t reciprocal_;
};

template <typename To, typename From>
HOST_AND_DEVICE To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes must match");
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

// Sums of T are kept in `Sum`, and narrowed once, to nearest even, at the end.
template <typename T>
struct Element {
  using Sum = T;
  static HOST_AND_DEVICE Sum Widen(T value) { return value; }
  static HOST_AND_DEVICE T Narrow(Sum sum) { return sum; }
};

// The host's conversions select rather than branch, so that they vectorize.
template <>
struct Element<Half> {
  using Sum = float;

  // Float bit patterns.
  static constexpr uint32_t kInfinity = 0x7f800000;
  static constexpr uint32_t kRebias = (127 - 15) << 23;
  static constexpr uint32_t kSmallestNormal = (127 - 14) << 23;
  static constexpr uint32_t kRoundsToInfinity = 0x477ff000;  // 65520

  static HOST_AND_DEVICE float Widen(Half value) {
#ifdef __CUDA_ARCH__
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.bits));
    return wide;
#else
    const uint32_t sign = (value.bits & 0x8000u) << 16;
    const int32_t magnitude = value.bits & 0x7fff;
    const uint32_t shifted = magnitude << 13;
    const uint32_t subnormal = BitCast<uint32_t>(magnitude / 16777216.0f);
    const uint32_t finite = magnitude < 0x400 ? subnormal : shifted + kRebias;
    return BitCast<float>(sign |
                          (magnitude < 0x7c00 ? finite : shifted | kInfinity));
#endif
  }

  static HOST_AND_DEVICE Half Narrow(float sum) {
    Half narrow;
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(sum));
#else
    const uint32_t sign = BitCast<uint32_t>(sum) >> 16 & 0x8000;
    const uint32_t magnitude = BitCast<uint32_t>(sum) & 0x7fffffff;
    // Floats just above 0.5 are as far apart as subnormal halves, so this
    // addition does the rounding.
    const uint32_t subnormal =
        BitCast<uint32_t>(BitCast<float>(magnitude) + 0.5f) & 0x7ff;
    const uint32_t normal =
        (magnitude - kRebias + 0xfff + (magnitude >> 13 & 1)) >> 13;
    const uint32_t finite = magnitude < kSmallestNormal ? subnormal : normal;
    const uint32_t other = magnitude > kInfinity ? 0x7fff : 0x7c00;
    narrow.bits = sign | (magnitude < kRoundsToInfinity ? finite : other);
#endif
    return narrow;
  }
};

template <>
struct Element<BFloat16> {
  using Sum = float;

  static HOST_AND_DEVICE float Widen(BFloat16 value) {
    return BitCast<float>(uint32_t{value.bits} << 16);
  }

  static HOST_AND_DEVICE BFloat16 Narrow(float sum) {
    const uint32_t bits = BitCast<uint32_t>(sum);
    const uint32_t rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return {static_cast<uint16_t>(is_nan ? 0x7fff : rounded)};
  }
};

template <typename T>
using SumOf = typename Element<T>::Sum;

template <typename T>
HOST_AND_DEVICE SumOf<T> Widen(T value) {
  return Element<T>::Widen(value);
}

template <typename T>
HOST_AND_DEVICE T Narrow(SumOf<T> sum) {
  return Element<T>::Narrow(sum);
}

}  // namespace deterministic
}  // namespace tensorflow
