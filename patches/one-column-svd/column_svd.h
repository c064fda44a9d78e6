// The SVD of a column x is s = |x|, u = x / s and v = 1. The other columns of a
// full U are those of the Householder reflection that takes u to the first
// axis, as on stock's CPU. All of it is computed in double.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/tree.h"

namespace tensorflow {
namespace deterministic {

using Double = Exact<double>;

HOST_AND_DEVICE Double Magnitude(Double x) { return x < 0.0 ? 0.0 - x : x; }

HOST_AND_DEVICE Double Root(double x) {
#ifdef __CUDA_ARCH__
  asm("sqrt.rn.f64 %0, %0;" : "+d"(x));
  return x;
#else
  return sqrt(x);
#endif
}

// Squares are summed at three scales, which are powers of two. Whatever the
// column holds, one of those sums neither overflows nor loses digits.
HOST_AND_DEVICE Double Scale(int k) {
  return BitCast<double>((uint64_t{1023} - 600 + 600 * k) << 52);
}

template <typename T>
struct Squares {
  using Traits = TreeTerms<double, 3>;

  const T* columns;
  int64_t height;

  template <typename Add>
  HOST_AND_DEVICE void operator()(Place at, const Add& add) const {
    const Double x = columns[at.group * height + at.element];
    for (int k = 0; k < 3; ++k) add(k, (x * Scale(k)) * (x * Scale(k)));
  }
};

// An output is null if it is empty or not wanted.
template <typename T>
struct Decomposition {
  const T* columns;
  int64_t count;
  int64_t height;
  int64_t width;  // Of U.
  T* s;
  T* u;
  T* v;
};

template <typename T>
struct TakeLengths {
  Decomposition<T> svd;
  const double* squares;  // [scale, column]
  double* lengths;

  HOST_AND_DEVICE void operator()(int64_t n) const {
    const Double plain = squares[svd.count + n];
    const int k = plain > 1e250 ? 0 : plain < 1e-250 ? 2 : 1;
    // As in stock, all is NaN unless the column is finite.
    const Double one = 1.0 + Double(squares[n]) * 0.0;
    const Double length = Root(squares[k * svd.count + n]) / Scale(k) * one;
    lengths[n] = length;
    if (svd.s != nullptr) svd.s[n] = Exact<T>(length);
    if (svd.v != nullptr) svd.v[n] = Exact<T>(one);
  }
};

template <typename T>
struct FillU {
  Decomposition<T> svd;
  const double* lengths;

  HOST_AND_DEVICE Double Unit(int64_t n, int64_t i) const {
    const Double length = lengths[n];
    if (length <= 0.0) return i == 0 ? 1.0 : 0.0;
    return Double(svd.columns[n * svd.height + i]) / length;
  }

  HOST_AND_DEVICE void operator()(int64_t n, int64_t cell) const {
    const int64_t i = svd.width == 1 ? cell : cell / svd.width;
    const int64_t j = cell - i * svd.width;
    Double value = Unit(n, i);
    if (j > 0) {
      if (i == 0) value += value < 0.0 ? -1.0 : 1.0;
      const Double reflected = Unit(n, j) / (1.0 + Magnitude(Unit(n, 0)));
      value = (i == j ? 1.0 : 0.0) - value * reflected;
    }
    svd.u[n * svd.height * svd.width + cell] = Exact<T>(value);
  }
};

template <typename AnyDevice, typename T>
void Decompose(AnyDevice& device, Decomposition<T> svd) {
  const double* squares = Reduce(device, TreeShape{svd.count, 1, 1, svd.height},
                                 Squares<T>{svd.columns, svd.height});
  double* lengths = device.template Allocate<double>(svd.count);
  device.ForEach(svd.count, TakeLengths<T>{svd, squares, lengths});
  if (svd.u == nullptr) return;
  device.ForEachCell(svd.count, svd.height * svd.width, FillU<T>{svd, lengths});
}

}  // namespace deterministic
}  // namespace tensorflow
