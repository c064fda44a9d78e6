// What a pixel scores in max pooling.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_NN_MAX_POOL_GRAD_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_NN_MAX_POOL_GRAD_H_

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/nn/winner.h"

namespace tensorflow {
namespace deterministic {

template <typename T>
struct PoolScore {
  const T* image;

  HOST_AND_DEVICE Exact<SumOf<T>> operator()(int64_t pixel, int64_t) const {
    return Widen(image[pixel]);
  }
};

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_NN_MAX_POOL_GRAD_H_
