// A sparse matrix times a dense one, as an ordered scatter: each nonzero adds a
// scaled row of the dense matrix to a row of the output.

#pragma once

#include <atomic>
#include <cstdint>

#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

// An element is kParts numbers: one if it is real, and two if it is complex.
template <typename T, int kParts>
struct ScaledRows {
  struct Row {
    const T* data;
    Exact<SumOf<T>> real;
    Exact<SumOf<T>> imaginary;

    HOST_AND_DEVICE SumOf<T> operator()(int64_t i) const {
      const auto straight = real * Widen(data[i]);
      if (kParts == 1) return straight;
      const auto crossed = imaginary * Widen(data[i ^ 1]);
      return i % 2 == 0 ? straight - crossed : straight + crossed;
    }
  };

  const T* values;
  bool conjugates;
  Indices dense_row;  // Of each nonzero.
  const T* dense;
  int64_t dense_rows;
  int64_t width;
  std::atomic<bool>* has_stray;  // On the host.

  // A nonzero that names no row of the dense matrix adds NaNs.
  HOST_AND_DEVICE Row Of(int64_t item) const {
    const int64_t row = dense_row[item];
    if (!IsIndex(row, dense_rows)) {
#ifndef __CUDA_ARCH__
      has_stray->store(true, std::memory_order_relaxed);
#endif
      return {dense, NAN, NAN};
    }
    const T* value = values + item * kParts;
    return {dense + row * width, Widen(value[0]),
            Exactly(value[kParts - 1]) * (conjugates ? -1 : 1)};
  }
};

template <typename T, int kParts>
struct TakeAdjoint {
  const T* from;
  int64_t rows;  // Of `to`, as is the width.
  int64_t width;
  T* to;

  HOST_AND_DEVICE void operator()(int64_t row, int64_t i) const {
    const T value = from[(i / kParts * rows + row) * kParts + i % kParts];
    to[row * width + i] =
        i % kParts == 0 ? value : Narrow<T>(Exactly(value) * -1);
  }
};

template <typename AnyDevice, typename T, int kParts>
Dropped SparseMatMul(AnyDevice& device, const Destinations& to,
                     ScaledRows<T, kParts> terms, bool adjoint_dense, T* out) {
  if (adjoint_dense) {
    T* adjoint = device.template Allocate<T>(terms.dense_rows * terms.width);
    device.ForEachCell(terms.dense_rows, terms.width,
                       TakeAdjoint<T, kParts>{terms.dense, terms.dense_rows,
                                              terms.width, adjoint});
    terms.dense = adjoint;
  }
  return Scatter(device, to, terms, Target<T>{out, terms.width, nullptr});
}

}  // namespace deterministic
}  // namespace tensorflow
