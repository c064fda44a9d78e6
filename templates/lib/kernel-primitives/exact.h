// Arithmetic that rounds once and keeps subnormals, whatever the flags are.
//
// TensorFlow compiles device code with contraction and flush-to-zero on. So on
// the GPU, Exact<T> spells each operation as one PTX instruction, which neither
// changes. An operation is exact if either operand is. On the host, Exact<T> is
// T, and the compiler's flags decide.

#pragma once

#include <math.h>

#include <cstdint>
#include <type_traits>

#include "tensorflow/core/kernels/deterministic/numeric.h"

namespace tensorflow {
namespace deterministic {

#if !defined(__CUDA_ARCH__)

template <typename T>
using Exact = T;

HOST_AND_DEVICE float Floor(float x) { return floorf(x); }
HOST_AND_DEVICE float Ceil(float x) { return ceilf(x); }
HOST_AND_DEVICE float Sqrt(float x) { return sqrtf(x); }
HOST_AND_DEVICE uint32_t ToUnsigned(float x) { return x; }

#else

namespace ptx {

#define PTX_UNARY(To, Name, From, instruction, to, from)    \
  HOST_AND_DEVICE To Name(From x) {                         \
    To result;                                              \
    asm(instruction " %0, %1;" : "=" to(result) : from(x)); \
    return result;                                          \
  }

PTX_UNARY(float, Floor, float, "cvt.rmi.f32.f32", "f", "f")
PTX_UNARY(float, Ceil, float, "cvt.rpi.f32.f32", "f", "f")
PTX_UNARY(float, Sqrt, float, "sqrt.rn.f32", "f", "f")
PTX_UNARY(uint32_t, ToUnsigned, float, "cvt.rzi.u32.f32", "r", "f")
PTX_UNARY(float, ToFloat, double, "cvt.rn.f32.f64", "f", "d")
PTX_UNARY(double, ToDouble, float, "cvt.f64.f32", "d", "f")

#undef PTX_UNARY

template <typename To, typename From>
HOST_AND_DEVICE To Convert(From x) {
  return static_cast<To>(x);
}
template <>
HOST_AND_DEVICE float Convert<float, double>(double x) {
  return ToFloat(x);
}
template <>
HOST_AND_DEVICE double Convert<double, float>(float x) {
  return ToDouble(x);
}

}  // namespace ptx

using ptx::Ceil;
using ptx::Floor;
using ptx::Sqrt;
using ptx::ToUnsigned;

template <typename T>
class Exact {
 public:
  Exact() = default;

  template <typename From, typename = typename std::enable_if<
                               std::is_arithmetic<From>::value>::type>
  HOST_AND_DEVICE Exact(From x) : value_(ptx::Convert<T>(x)) {}

  template <typename From>
  HOST_AND_DEVICE Exact(Exact<From> x) : Exact(static_cast<From>(x)) {}

  HOST_AND_DEVICE operator T() const { return value_; }

  template <typename Term>
  HOST_AND_DEVICE Exact& operator+=(Term term) {
    return *this = *this + term;
  }

 private:
  T value_;
};

// The type in which C++ would compute with A and B, if either is Exact.
template <typename A, typename B>
struct Common {};
template <typename A, typename B>
struct Common<Exact<A>, B> : std::common_type<A, B> {};
template <typename A, typename B>
struct Common<A, Exact<B>> : std::common_type<A, B> {};
template <typename A, typename B>
struct Common<Exact<A>, Exact<B>> : std::common_type<A, B> {};

#define EXACT_ARITHMETIC(op, name)                                            \
  namespace ptx {                                                             \
  HOST_AND_DEVICE float name(float a, float b) {                              \
    asm(#name ".rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));              \
    return a;                                                                 \
  }                                                                           \
  HOST_AND_DEVICE double name(double a, double b) {                           \
    asm(#name ".rn.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b));              \
    return a;                                                                 \
  }                                                                           \
  HOST_AND_DEVICE int32_t name(int32_t a, int32_t b) { return a op b; }       \
  }                                                                           \
  template <typename A, typename B, typename T = typename Common<A, B>::type> \
  HOST_AND_DEVICE Exact<T> operator op(A a, B b) {                            \
    return ptx::name(T{Exact<T>(a)}, T{Exact<T>(b)});                         \
  }

EXACT_ARITHMETIC(+, add)
EXACT_ARITHMETIC(-, sub)
EXACT_ARITHMETIC(*, mul)
EXACT_ARITHMETIC(/, div)

#undef EXACT_ARITHMETIC

// Only floats are flushed, so doubles compare as they are.
#define EXACT_COMPARISON(op, name)                                            \
  namespace ptx {                                                             \
  HOST_AND_DEVICE bool name(float a, float b) {                               \
    int holds;                                                                \
    asm("{ .reg .pred p; setp." #name                                         \
        ".f32 p, %1, %2; selp.s32 %0, 1, 0, p; }"                             \
        : "=r"(holds)                                                         \
        : "f"(a), "f"(b));                                                    \
    return holds;                                                             \
  }                                                                           \
  HOST_AND_DEVICE bool name(double a, double b) { return a op b; }            \
  }                                                                           \
  template <typename A, typename B, typename T = typename Common<A, B>::type> \
  HOST_AND_DEVICE bool operator op(A a, B b) {                                \
    return ptx::name(T{Exact<T>(a)}, T{Exact<T>(b)});                         \
  }

EXACT_COMPARISON(<, lt)
EXACT_COMPARISON(<=, le)
EXACT_COMPARISON(>, gt)
EXACT_COMPARISON(>=, ge)

#undef EXACT_COMPARISON

#endif  // __CUDA_ARCH__

using Float = Exact<float>;

template <typename T>
HOST_AND_DEVICE Exact<SumOf<T>> Exactly(T stored) {
  return Widen(stored);
}

}  // namespace deterministic
}  // namespace tensorflow
