// Gives the nonzeros of a CSR matrix their coordinates.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

// A batch counts as one block-diagonal matrix, and this lists one block.
struct ListCoordinates {
  const int32_t* row_starts;
  const int32_t* own_columns;
  int64_t count;
  int64_t block;
  int64_t height;
  int64_t width;
  int64_t* rows;
  int64_t* columns;

  HOST_AND_DEVICE void Write(int64_t i, int64_t row) const {
    const int64_t column = own_columns[i];
    rows[i] = IsIndex(row, height) ? block * height + row : -1;
    columns[i] = IsIndex(column, width) ? block * width + column : -1;
  }

  HOST_AND_DEVICE void operator()(int64_t i) const {
    Write(i, FirstWhere(height,
                        [&](int64_t row) { return row_starts[row + 1] > i; }));
  }

  // One thread need not search.
  void WriteAll() const {
    for (int64_t i = 0, row = 0; i < count; ++i) {
      while (row < height && row_starts[row + 1] <= i) ++row;
      Write(i, row);
    }
  }
};

}  // namespace deterministic
}  // namespace tensorflow
