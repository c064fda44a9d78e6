// What Grappler fuses onto a product or a convolution. The bits are those of
// the separate ops, in float and double.

#pragma once

#include <cstdint>
#include <string>

#include "tensorflow/core/kernels/deterministic/portable/call.h"
#include "tensorflow/core/kernels/deterministic/portable/product.h"

namespace tensorflow {
namespace deterministic {

class Fusion {
 public:
  explicit Fusion(OpKernelConstruction* node);

  // For an output with so many channels, in groups of `group`. It stays empty
  // if nothing is fused.
  template <typename T>
  Status EpilogueFor(Call& call, int64_t channels, int64_t group,
                     Epilogue<T>* epilogue) const;

 private:
  std::string shift_;  // BiasAdd or FusedBatchNorm.
  std::string activation_;
  float epsilon_;
  float alpha_;
};

}  // namespace deterministic
}  // namespace tensorflow
