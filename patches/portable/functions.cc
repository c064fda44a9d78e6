// The functions that do not vectorize. The x87 unit's basic arithmetic is as
// exactly defined as any other.

#include "tensorflow/core/kernels/deterministic/portable/functions.h"

namespace tensorflow {
namespace deterministic {

namespace portable {
namespace {

constexpr long double kLn2 = 0.693147180559945309417232121458176568L;
constexpr long double kPi = 3.141592653589793238462643383279502884L;

// The bits of 1 / (2 pi), from 64 places before the binary point.
constexpr uint64_t kTurns[] = {
    0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770,
    0x36d8a5664f10e410, 0x7f9458eaf7aef158, 0x6dc91b8e909374b8,
    0x01924bba82746487, 0x3f877ac72c4a69cf, 0xba208d7d4baed121,
    0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e,
    0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d,
    0xd3d18fd9a797fa8b, 0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba,
    0x9afed7ec47e35742, 0x1580cc11bf1edaea, 0xfc33ef0826bd0d87};

using Uint128 = unsigned __int128;

// The fraction of a turn that x radians come to, in units of 2^-128. Only a
// window of the constant's bits matters. x must be finite and at least 1/2.
Uint128 Turns(double x) {
  const uint64_t bits = BitCast<uint64_t>(x);
  const Uint128 digits = (bits & ((1ull << 52) - 1)) | 1ull << 52;
  const int start = static_cast<int>(bits >> 52) - 1075 + 64;
  const auto word = [&](int i) -> uint64_t {
    const uint64_t* pair = kTurns + start / 64 + i;
    return (Uint128{pair[0]} << 64 | pair[1]) >> (64 - start % 64);
  };
  return (digits * word(0) << 64) + digits * word(1) + (digits * word(2) >> 64);
}

template <typename Wide, int kTerms, typename T>
void SinCosIn(T x, T* sin, T* cos) {
  Wide angle = std::fabs(x);
  int quarters = 0;
  if (!(angle <= Limits<T>::max())) {
    angle = Limits<T>::quiet_NaN();
  } else if (angle > 0.75) {
    const Uint128 turns = Turns(std::fabs(x)) + (Uint128{1} << 125);
    quarters = turns >> 126;
    const __int128 rest = (turns << 2 >> 2) - (Uint128{1} << 125);
    constexpr Wide kWord = 18446744073709551616.0;
    angle = (static_cast<int64_t>(rest >> 64) +
             static_cast<uint64_t>(rest) / kWord) *
            (Wide{2 * kPi} / kWord);
  }
  const Wide square = angle * angle;
  Wide odd = 1, even = 1;
#pragma GCC unroll 16
  for (int n = 2 * kTerms; n > 0; n -= 2) {
    odd = 1 - odd * (square * (Wide{1} / (n * (n + 1))));
    even = 1 - even * (square * (Wide{1} / (n * (n - 1))));
  }
  const Wide cycle[] = {angle * odd, even, -angle * odd, -even};
  *sin = std::signbit(x) ? -cycle[quarters] : cycle[quarters];
  *cos = cycle[(quarters + 1) % 4];
}

}  // namespace

void SinCos(float x, float* sin, float* cos) {
  SinCosIn<double, 6>(x, sin, cos);
}

void SinCos(double x, double* sin, double* cos) {
  SinCosIn<long double, 10>(x, sin, cos);
}

double PowOfSize(double base, double exponent) {
  const double rough = exponent * Log(base);
  if (!(std::fabs(rough) < 750)) return Exp(rough);
  int whole;
  long double near_one = std::frexp(base, &whole);
  if (near_one < 0.7071067811865476) near_one *= 2, --whole;
  const long double z = (near_one - 1) / (near_one + 1);
  long double series = 0;
#pragma GCC unroll 16
  for (int n = 25; n > 0; n -= 2) series = series * (z * z) + 1.0L / n;
  // In two parts, so that the products with `whole` are exact.
  const long double head =
      BitCast<double>(BitCast<uint64_t>(exponent) & ~0xffffffull);
  const long double twos = head * whole, more = (exponent - head) * whole;
  const long double rest = exponent * (2 * z * series / kLn2);
  const int scale = std::llround(static_cast<double>(twos + more + rest));
  const long double small = (twos - scale + more + rest) * kLn2;
  long double power = 1;
#pragma GCC unroll 16
  for (int n = 16; n > 0; --n) power = 1 + power * (small * (1.0L / n));
  return std::ldexp(power, scale);
}

}  // namespace portable

}  // namespace deterministic
}  // namespace tensorflow
