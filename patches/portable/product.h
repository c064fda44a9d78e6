// The matrix product under every dense layer and convolution.
//
// Each element's terms are cut into runs of 64, which are summed in turn from
// zero, with one fused multiply-add each. The sums of 64 runs are added in turn
// to make a block, and the blocks' sums are added in turn. So the order depends
// only on the number of terms. Within a block, subnormals count as zero.

#pragma once

#include <cstdint>
#include <functional>

#include "tensorflow/core/kernels/deterministic/cpu.h"

namespace tensorflow {
namespace deterministic {

constexpr int64_t kRun = 64;
constexpr int64_t kBlock = 64 * kRun;
constexpr int64_t kStage = 4 * kRun;  // So many terms are copied at a time.

struct Span {
  int64_t first;
  int64_t count;
};

// A batch of matrices, whose rows are contiguous.
template <typename T>
struct Matrices {
  T* data;
  const int64_t* offsets;
  int64_t stride;

  T* At(int64_t batch, int64_t row, int64_t column) const {
    return data + offsets[batch] + row * stride + column;
  }
};

// A batch of matrices that need not exist in memory.
template <typename T>
class Source {
 public:
  // At most kStage rows.
  virtual void Copy(int64_t batch, Span rows, Span columns, T* to,
                    int64_t stride) const = 0;

 protected:
  ~Source() = default;
};

template <typename T>
class StoredSource final : public Source<T> {
 public:
  explicit StoredSource(Matrices<const T> matrices) : matrices_(matrices) {}

  void Copy(int64_t batch, Span rows, Span columns, T* to,
            int64_t stride) const override {
    for (int64_t row = 0; row < rows.count; ++row) {
      memcpy(to + row * stride,
             matrices_.At(batch, rows.first + row, columns.first),
             columns.count * sizeof(T));
    }
  }

 private:
  const Matrices<const T> matrices_;
};

// Changes finished rows of the output while they are still in the cache.
template <typename T>
using Epilogue = std::function<void(T* first, int64_t stride, int64_t rows,
                                    int64_t batch, Span columns)>;

template <typename T>
struct Product {
  int64_t batches;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  const Source<T>& a;
  bool is_a_transposed;
  Matrices<const T> b;
  bool is_b_transposed;
  Matrices<T> out;
  Epilogue<T> epilogue;
};

template <typename T>
void Multiply(Cpu& cpu, const Product<T>& product);

// to[column][row] = from[row][column]
void Transpose(const float* from, int64_t from_stride, int64_t rows,
               int64_t columns, float* to, int64_t to_stride);
void Transpose(const double* from, int64_t from_stride, int64_t rows,
               int64_t columns, double* to, int64_t to_stride);

}  // namespace deterministic
}  // namespace tensorflow
