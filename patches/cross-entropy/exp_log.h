// exp and log from exact operations, because no two math libraries agree in
// their last bits. Each is within a few units in the last place.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/exact.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
struct Format;

template <>
struct Format<float> {
  using Bits = uint32_t;
  static constexpr int kFractionBits = 23;
  static constexpr int kBias = 127;
  static constexpr int kExpDegree = 7;
  static constexpr int kLogTerms = 5;
  static constexpr int kExpUnderflow = -87;
};

template <>
struct Format<double> {
  using Bits = uint64_t;
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;
  static constexpr int kExpDegree = 13;
  static constexpr int kLogTerms = 11;
  static constexpr int kExpUnderflow = -708;
};

// ln 2 in two parts. The first is short, so its product with an exponent is
// exact.
constexpr double kLn2High = 0.693359375;
constexpr double kLn2Low = -2.1219444005469058277e-4;

constexpr HOST_AND_DEVICE double Factorial(int n) {
  return n == 0 ? 1 : n * Factorial(n - 1);
}

// Horner's rule for terms kFirst to kLast of a series in x.
template <typename T, int kFirst, int kLast>
struct Series {
  static HOST_AND_DEVICE Exact<T> OfExp(Exact<T> x) {
    constexpr T kCoefficient = 1 / Factorial(kFirst);
    return kCoefficient + x * Series<T, kFirst + 1, kLast>::OfExp(x);
  }
  static HOST_AND_DEVICE Exact<T> OfAtanh(Exact<T> x) {
    constexpr T kCoefficient = 1.0 / (2 * kFirst + 1);
    return kCoefficient + x * Series<T, kFirst + 1, kLast>::OfAtanh(x);
  }
};

template <typename T, int kLast>
struct Series<T, kLast, kLast> {
  static HOST_AND_DEVICE Exact<T> OfExp(Exact<T>) {
    constexpr T kCoefficient = 1 / Factorial(kLast);
    return kCoefficient;
  }
  static HOST_AND_DEVICE Exact<T> OfAtanh(Exact<T>) {
    constexpr T kCoefficient = 1.0 / (2 * kLast + 1);
    return kCoefficient;
  }
};

// For x that is not positive. What would be subnormal is zero.
template <typename T>
HOST_AND_DEVICE Exact<T> ExpOfNegative(Exact<T> x) {
  using F = Format<T>;
  using Bits = typename F::Bits;
  // Adding this rounds to a whole number, and leaves that in the lowest bits.
  constexpr T kRounder = Bits{3} << (F::kFractionBits - 1);
  const Exact<T> rounded = x * T(1.4426950408889634) + kRounder;
  const Exact<T> exponent = rounded - kRounder;
  const Exact<T> rest = x - exponent * T(kLn2High) - exponent * T(kLn2Low);
  const Bits power = (BitCast<Bits, T>(rounded) + F::kBias) << F::kFractionBits;
  const Exact<T> result =
      Series<T, 0, F::kExpDegree>::OfExp(rest) * BitCast<T>(power);
  return x < T(F::kExpUnderflow) ? Exact<T>(0) : result;
}

// For finite x of at least 1. NaN stays NaN.
template <typename T>
HOST_AND_DEVICE Exact<T> LogOfLarge(Exact<T> x) {
  using F = Format<T>;
  using Bits = typename F::Bits;
  // x is 2^exponent times a number between the square roots of 1/2 and 2.
  const Bits bits = BitCast<Bits, T>(x);
  const Bits whole =
      (bits - BitCast<Bits>(T(0.7071067811865476))) >> F::kFractionBits;
  const Exact<T> near_one = BitCast<T>(bits - (whole << F::kFractionBits));
  const Exact<T> exponent = static_cast<int32_t>(whole);
  const Exact<T> z = (near_one - 1) / (near_one + 1);
  const Exact<T> rest = 2 * z * Series<T, 0, F::kLogTerms - 1>::OfAtanh(z * z);
  return x >= 1 ? exponent * T(kLn2Low) + rest + exponent * T(kLn2High) : x;
}

}  // namespace deterministic
}  // namespace tensorflow
