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
  int32_t block;
  int32_t height;
  int32_t width;
  int32_t* rows;
  int32_t* columns;

  HOST_AND_DEVICE void Write(int64_t i, int32_t row) const {
    const int32_t column = own_columns[i];
    rows[i] = IsIndex(row, height) ? block * height + row : -1;
    columns[i] = IsIndex(column, width) ? block * width + column : -1;
  }

  HOST_AND_DEVICE void operator()(int64_t i) const {
    Write(i, FirstWhere(int64_t{height},
                        [&](int64_t row) { return row_starts[row + 1] > i; }));
  }
};

}  // namespace deterministic
}  // namespace tensorflow
