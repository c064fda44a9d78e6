// PTX's types, and the instructions that C++ has no operator for.

#pragma once

#include <fenv.h>

#include "kernel.h"

namespace simulator {

using pred = bool;
using b8 = u8;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using s8 = signed char;
using s16 = short;
using s32 = int;
using s64 = long;
using f32 = float;
using f64 = double;
using s128 = __int128;
using u128 = unsigned __int128;

// A 16-bit float. It computes as a double, and rounds to nearest even. This is
// on purpose not the bit twiddling of the kernels that it is there to check.
template <int kFraction>
struct Narrow {
  static constexpr int kInfinity = 0x7fff >> kFraction << kFraction;
  static constexpr int kBias = kInfinity >> kFraction >> 1;
  static constexpr int kLeastUlp = 1 - kBias - kFraction;

  Narrow() = default;

  Narrow(f64 value) {
    const f64 size = __builtin_fabs(value);
    s64 magnitude = size == 0 ? 0 : kInfinity;
    if (size != 0 && __builtin_isfinite(size)) {
      int ulp = __builtin_ilogb(size) - kFraction;
      if (ulp < kLeastUlp) ulp = kLeastUlp;
      const s64 ulps = __builtin_nearbyint(__builtin_ldexp(size, -ulp));
      magnitude = (s64{ulp - kLeastUlp} << kFraction) + ulps;
      if (magnitude > kInfinity) magnitude = kInfinity;
    }
    bits = value != value ? 0x7fff
                          : magnitude | (__builtin_signbit(value) ? 0x8000 : 0);
  }

  operator f64() const {
    const int magnitude = bits & 0x7fff;
    const int scale = magnitude >> kFraction ? (magnitude >> kFraction) - 1 : 0;
    const f64 size = magnitude > kInfinity ? __builtin_nan("")
                     : magnitude == kInfinity
                         ? __builtin_inf()
                         : __builtin_ldexp(magnitude - (scale << kFraction),
                                           kLeastUlp + scale);
    return bits & 0x8000 ? -size : size;
  }

  u16 bits;
};

using f16 = Narrow<10>;
using bf16 = Narrow<7>;

template <typename T>
struct Pair {
  T lo, hi;

  Pair operator+(Pair b) const { return {lo + b.lo, hi + b.hi}; }
  Pair operator-(Pair b) const { return {lo - b.lo, hi - b.hi}; }
  Pair operator*(Pair b) const { return {lo * b.lo, hi * b.hi}; }
};

using f16x2 = Pair<f16>;
using bf16x2 = Pair<bf16>;

// A register holds any type in its low bits.
template <typename T>
T Get(u64 bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof(value));
  return value;
}

template <>
inline pred Get(u64 bits) {
  return bits & 1;
}

template <typename T>
u64 Put(T value) {
  u64 bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(value));
  return bits;
}

// A narrow result may be bound for a wider register.
template <>
inline u64 Put(s8 value) {
  return value;
}
template <>
inline u64 Put(s16 value) {
  return value;
}
template <>
inline u64 Put(s32 value) {
  return value;
}

// A GPU's float arithmetic has one NaN.
template <>
inline u64 Put(f32 value) {
  return value != value ? 0x7fffffff : __builtin_bit_cast(u32, value);
}

template <typename T>
T Flush(T value) {
  return value;
}

inline f32 Flush(f32 value) {
  return __builtin_fabsf(value) < __FLT_MIN__ ? __builtin_copysignf(0, value)
                                              : value;
}

inline f64 FlushDouble(f64 value) {
  return __builtin_fabs(value) < __DBL_MIN__ ? __builtin_copysign(0, value)
                                             : value;
}

inline f32 Fma(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
inline f64 Fma(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }

// The product is exact. The sum is rounded to odd, so that narrowing it is the
// same as rounding once.
template <int kFraction>
Narrow<kFraction> Fma(Narrow<kFraction> a, Narrow<kFraction> b,
                      Narrow<kFraction> c) {
  const f64 product = a * b, sum = product + c, part = sum - product;
  const f64 lost = (product - (sum - part)) + (c - part);
  const bool is_odd = __builtin_bit_cast(u64, sum) & 1;
  if (lost == 0 || lost != lost || is_odd) return sum;
  return __builtin_nextafter(sum, lost * __builtin_inf());
}

template <typename T>
Pair<T> Fma(Pair<T> a, Pair<T> b, Pair<T> c) {
  return {Fma(a.lo, b.lo, c.lo), Fma(a.hi, b.hi, c.hi)};
}

// These pass over a NaN, and hold -0 to be less than +0.
inline f64 Fmin(f64 a, f64 b) {
  return b != b || a < b || (a == b && __builtin_signbit(a)) ? a : b;
}
inline f64 Fmax(f64 a, f64 b) { return -Fmin(-a, -b); }

template <typename To, typename From>
To ToInteger(f64 whole) {
  constexpr int kBits = 8 * sizeof(To);
  constexpr To kLeast = To(-1) < 0 ? To(u64{1} << (kBits - 1)) : 0;
  constexpr To kMost = ~kLeast;
  if (whole != whole) {
    return kBits == 64 || sizeof(From) == 8 ? u64{1} << (kBits - 1) : 0;
  }
  return whole <= f64(kLeast)  ? kLeast
         : whole >= f64(kMost) ? kMost
                               : To(whole);
}

// `sum` is twice as wide as the instruction's type.
template <typename Wide>
Wide KeepCarry(Thread& thread, Wide sum) {
  thread.carry = sum >> 4 * sizeof(Wide);
  return sum;
}

// x86 would trap where PTX does not.
template <typename T>
T Divide(T a, T b) {
  return b == 0 ? T(-1) : T(-1) < 0 && b == T(-1) ? T(-a) : T(a / b);
}

template <typename T>
T ExtractField(T a, u8 first, u8 length) {
  if (length == 0) return 0;
  const s128 shifted = s128{a} >> (first < 64 ? first : 64);
  const int spare = length < 64 ? 128 - length : 64;
  const u128 top = u128(shifted) << spare;
  return T(-1) < 0 ? s128(top) >> spare : s128(top >> spare);
}

inline u64 InsertField(u64 field, u64 into, u8 first, u8 length) {
  if (first >= 64) return into;
  const u64 mask = (length < 64 ? (u64{1} << length) - 1 : ~u64{0}) << first;
  return (into & ~mask) | (field << first & mask);
}

inline u64 Reverse(u64 bits) {
  u64 reversed = 0;
  for (int i = 0; i < 64; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

inline u32 Permute(u32 a, u32 b, u32 selectors) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const u8 byte = (u64{b} << 32 | a) >> 8 * (selectors & 7);
    result |= u32{selectors & 8 ? u8(s8(byte) >> 7) : byte} << 8 * i;
  }
  return result;
}

enum class Shuffle { up, down, bfly, idx };

// The lane that this one reads, or -1 if that is past the end of its segment.
inline int SourceLane(Shuffle mode, int lane, u32 operand, u32 control) {
  const int b = operand & 31;
  const int segment = control >> 8 & 31;
  const int bound = (lane & segment) | (control & 31 & ~segment);
  if (mode == Shuffle::up) return lane - b >= bound ? lane - b : -1;
  const int source = mode == Shuffle::down ? lane + b
                     : mode == Shuffle::bfly
                         ? lane ^ b
                         : (lane & segment) | (b & ~segment);
  return source <= bound ? source : -1;
}

inline u32 Ballot(const Thread& thread) {
  u32 votes = 0;
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    votes |= (thread.offers[lane] & 1) << lane;
  }
  return votes & thread.present;
}

// The lanes that made the same offer.
inline u32 Matching(const Thread& thread) {
  u32 lanes = 0;
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    lanes |= u32{thread.offers[lane] == thread.offer} << lane;
  }
  return lanes & thread.present;
}

}  // namespace simulator
