#pragma once

#include <cstdint>

#include "absl/types/span.h"
#include "xla/hlo/builder/padding.h"
#include "xla/hlo/builder/xla_builder.h"

namespace tensorflow {

// The gradient of max pooling, as SelectAndScatter with Ge and Add gives it,
// but built from deterministic instructions. There are a few for each element
// of the window. The dimensions that are pooled must be static.
xla::XlaOp DeterministicMaxPoolGrad(xla::XlaOp input, xla::XlaOp out_backprop,
                                    absl::Span<const int64_t> ksize,
                                    absl::Span<const int64_t> stride,
                                    xla::Padding padding);

}  // namespace tensorflow
