// The innermost loops of the product, for each width of vector.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/portable/product.h"

namespace tensorflow {
namespace deterministic {

// How far apart the rows of a copy of A lie. Each is an odd number of cache
// lines, so that the rows spread over the whole cache.
constexpr int64_t kPlainStride = kStage + 16;
constexpr int64_t kTransposedRows = 192;
constexpr int64_t kTransposedStride = kTransposedRows + 16;

// Sums one stage for some rows and vectors of columns, onto `out` if it `adds`.
// Each row of `b` is two vectors long, and of a transposed `a`, kMostRows.
template <typename T>
using Tile = void (*)(int64_t depth, const T* a, const T* b, T* out,
                      int64_t stride, bool adds);

template <typename T>
struct Tiles {
  static constexpr int kMostRows = 12;

  int rows;
  int lanes;
  // By whether A is transposed, and by vectors and rows less one.
  Tile<T> tiles[2][2][kMostRows];

  // Copies `depth` rows of B, as panels of two vectors that lie `apart`. It
  // pads the last with zeros.
  void (*pack)(const T* from, int64_t stride, int64_t depth, int64_t columns,
               T* to, int64_t apart);

  // For a single row of A, whose run is summed straight from B's rows.
  void (*row)(int64_t depth, const T* a, int64_t a_stride, const T* b,
              int64_t b_stride, int64_t columns, T* sums);
};

// For the active instruction set, or AVX2 if that is narrower.
template <typename T>
const Tiles<T>& ActiveTiles();

}  // namespace deterministic
}  // namespace tensorflow
