// Elementary functions from basic arithmetic alone, so that they owe nothing to
// an approximate instruction or to the machine's math library. They select
// rather than branch, and so vectorize.

#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "tensorflow/core/kernels/deterministic/math/exp_log.h"

namespace tensorflow {
namespace deterministic {

namespace portable {

template <typename T>
using Limits = std::numeric_limits<T>;

template <typename T>
T Horner(T, double last) {
  return last;
}

template <typename T, typename... Rest>
T Horner(T x, double first, Rest... rest) {
  return T(first) + x * Horner(x, rest...);
}

// e^(x + tail) is (1 + fraction) * half_scale * other_half_scale.
template <typename T>
struct Exponential {
  using F = Format<T>;
  using Bits = typename F::Bits;
  // Just beyond where the result is finite and normal.
  static constexpr T kLowest = (1 - F::kBias) * 0.6931471805599453;
  static constexpr T kHighest = (2 + F::kBias) * 0.6931471805599453;

  explicit Exponential(T x, T tail = 0) {
    constexpr T kRounder = Bits{3} << (F::kFractionBits - 1);
    x = Min(Max(x, T{kLowest}), T{kHighest});
    const T whole = ((x + tail) * T(1.4426950408889634) + kRounder) - kRounder;
    const T rest = x - whole * T(kLn2High) - whole * T(kLn2Low) + tail;
    fraction = rest + rest * rest * Series<T, 2, F::kExpDegree>::OfExp(rest);
    const T half = whole * T(0.5) + kRounder;
    const T other_half = whole - (half - kRounder) + kRounder;
    const auto power_of_two = [](T rounded) {
      return BitCast<T>((BitCast<Bits>(rounded) + F::kBias)
                        << F::kFractionBits);
    };
    half_scale = power_of_two(half);
    other_half_scale = power_of_two(other_half);
  }

  T fraction, half_scale, other_half_scale;
};

// What would be subnormal is zero, as it is in TensorFlow's own kernels.
template <typename T>
T Exp(T x, T tail = 0) {
  const bool vanishes = x + tail <= Exponential<T>::kLowest;
  const Exponential<T> e(vanishes ? 0 : x, vanishes ? 0 : tail);
  return vanishes ? 0 : (1 + e.fraction) * e.half_scale * e.other_half_scale;
}

template <typename T>
T Expm1(T x) {
  const Exponential<T> e(Max(x, T(-40)));
  const T scale = e.half_scale * e.other_half_scale;
  const T large = (1 + e.fraction) * e.half_scale * e.other_half_scale;
  return x == 0 ? x : x > 40 ? large : scale * e.fraction + (scale - 1);
}

template <typename T>
T Log(T x) {
  using F = Format<T>;
  using Bits = typename F::Bits;
  constexpr T kShift = Bits{1} << F::kFractionBits;
  const bool is_subnormal = x < Limits<T>::min();
  // x is 2^whole times a number between the square roots of 1/2 and 2.
  const Bits root = BitCast<Bits>(T(0.7071067811865476));
  const Bits moved = BitCast<Bits>(x * (is_subnormal ? kShift : 1)) +
                     (BitCast<Bits>(T(1)) - root);
  const T biased =
      BitCast<T>(moved >> F::kFractionBits | BitCast<Bits>(kShift)) - kShift;
  const T whole =
      biased - (is_subnormal ? T(F::kBias + F::kFractionBits) : T(F::kBias));
  const T f = BitCast<T>((moved & (Bits(kShift) - 1)) + root) - 1;
  const T z = f / (2 + f);
  const T odd = 2 * z * z * Series<T, 1, F::kLogTerms - 1>::OfAtanh(z * z);
  const T log = f - (z * (f - odd) - whole * T(kLn2Low)) + whole * T(kLn2High);
  const T edge = x == 0 ? -Limits<T>::infinity() : Limits<T>::quiet_NaN();
  return x > Limits<T>::max() ? x : x > 0 ? log : edge;
}

template <typename T>
T Log1p(T x) {
  const T sum = 1 + x;
  const T lost = (x - (sum - 1)) / sum;
  const T log = Log(sum);
  return sum == 1 ? x : std::fabs(log) <= Limits<T>::max() ? log + lost : log;
}

template <typename T>
T Tanh(T x) {
  const T grown = Expm1(2 * Min(std::fabs(x), T(20)));
  return std::copysign(grown / (grown + 2), x);
}

template <typename T>
T Sigmoid(T x) {
  const T small = Exp(-std::fabs(x));
  return (x < 0 ? small : 1) / (1 + small);
}

template <typename T>
T Softplus(T x) {
  return Max(x, T(0)) + Log1p(Exp(-std::fabs(x)));
}

template <typename T>
T Elu(T x) {
  const T negative = Expm1(x);
  return x < 0 ? negative : x;
}

// The coefficients interpolate at Chebyshev's nodes. These are of erf(x) / x,
// in x^2 from 0 to 1.
inline float NearZero(float square) {
  return Horner(square, 1.12837917, -0.376126267, 0.112835947, -0.026854212,
                0.00518908742, -0.000801686429, 7.87587506e-5);
}
inline double NearZero(double square) {
  return Horner(
      square, 1.1283791670955126, -0.3761263890318354, 0.11283791670945006,
      -0.02686617064323777, 0.0052239776071164227, -0.00085483259753896921,
      0.00012055294904839708, -1.492473690741966e-5, 1.6447424703317362e-6,
      -1.6208483801871706e-7, 1.3720064546777686e-8, -7.7958988270021422e-10);
}

// These are of (1 + 2x) e^(x^2) erfc(x), in (x - 3) / (x + 3), for x from 0
// to where erfc underflows.
inline float Tail(float t) {
  return Horner(t, 1.2530081, -0.135621047, -0.0475659081, 0.129642294,
                -0.119221337, 0.0683584813, -0.0240149454, 0.00221972387,
                0.00222495104, -0.0001686366);
}
inline double Tail(double t) {
  return Horner(
      t, 1.2530080582697296, -0.13562110612458067, -0.047562294353446849,
      0.12964515870270403, -0.11927366341550478, 0.068308027345855742,
      -0.023770514914689325, 0.002529391787439232, 0.001888690316398722,
      -0.00077983203042845542, -0.00010515951430802023, 0.00012509811046590528,
      4.9482252431883122e-6, -2.0096488951806805e-5, -7.2773316931892043e-7,
      3.4636901087184283e-6, 3.4913253432206377e-7, -6.0459806713366933e-7,
      -1.3114298770307866e-7, 9.156244231434985e-8, 3.2852433981759873e-8,
      -8.4057218052148833e-9, -4.1709678137948286e-9);
}

template <typename T>
T Erfc(T x) {
  using Bits = typename Format<T>::Bits;
  const T size = Min(std::fabs(x), T(28));
  // The square of its upper half is exact.
  const T head = BitCast<T>(BitCast<Bits>(size) &
                            ~Bits{0} << (Format<T>::kFractionBits + 2) / 2);
  const T bell = Exp(-head * head, (head - size) * (head + size));
  const T tail = bell * (Tail((size - 3) / (size + 3)) / (1 + 2 * size));
  return x < 0 ? 2 - tail : x == 0 ? 1 : tail;
}

template <typename T>
T Erf(T x) {
  const T far = std::copysign(1 - Erfc(std::fabs(x)), x);
  return std::fabs(x) < 1 ? x * NearZero(x * x) : far;
}

// For a base that is not negative. Each uses a wider type.
inline float PowOfSize(float base, float exponent) {
  return Exp(exponent * Log<double>(base));
}
double PowOfSize(double base, double exponent);

template <typename T>
T Pow(T base, T exponent) {
  const T size = std::fabs(base), power = PowOfSize(size, exponent);
  // Any larger number is whole.
  constexpr T kWhole = typename Format<T>::Bits{1} << Format<T>::kFractionBits;
  const auto is_whole = [](T x) {
    return (x >= kWhole) | (x + kWhole - kWhole == x);
  };
  const bool is_real = is_whole(std::fabs(exponent));
  const bool is_odd = is_real & !is_whole(std::fabs(exponent) / 2);
  const T magnitude = ((size == 1) & (is_real | (base == 1))) ? 1 : power;
  const bool has_none = (base < 0) & (size <= Limits<T>::max()) & !is_real;
  return exponent == 0 ? 1
         : has_none    ? Limits<T>::quiet_NaN()
         : is_odd      ? std::copysign(magnitude, base)
                       : magnitude;
}

void SinCos(float x, float* sin, float* cos);
void SinCos(double x, double* sin, double* cos);

template <typename T>
T Sin(T x) {
  T sin, cos;
  SinCos(x, &sin, &cos);
  return sin;
}

template <typename T>
T Cos(T x) {
  T sin, cos;
  SinCos(x, &sin, &cos);
  return cos;
}

}  // namespace portable

}  // namespace deterministic
}  // namespace tensorflow
