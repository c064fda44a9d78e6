// Finds the boxes that an op must refuse, on the device that holds them.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/image/crop.h"

namespace tensorflow {
namespace deterministic {

enum BoxFault { kNoSuchImage = 1, kNotFinite = 2 };

// The faults of boxes first, first + stride, and so on, or-ed together.
HOST_AND_DEVICE int32_t FindBoxFaults(Boxes boxes, int64_t batch,
                                      int64_t first = 0, int64_t stride = 1) {
  constexpr uint32_t kExponent = 0x7f800000;
  int32_t faults = 0;
  for (int64_t box = first; box < boxes.count; box += stride) {
    if (boxes.image[box] < 0 || boxes.image[box] >= batch) {
      faults |= kNoSuchImage;
    }
    for (int i = 0; i < 4; ++i) {
      const uint32_t bits = BitCast<uint32_t>(boxes.corners[4 * box + i]);
      if ((bits & kExponent) == kExponent) faults |= kNotFinite;
    }
  }
  return faults;
}

// One block.
struct CheckBoxes {
  Boxes boxes;
  int64_t batch;
  int32_t* faults;
};

#ifdef __CUDACC__

__device__ inline void RunKernel(const CheckBoxes& kernel) {
  __shared__ int32_t found[kBlockSize];
  found[threadIdx.x] =
      FindBoxFaults(kernel.boxes, kernel.batch, threadIdx.x, kBlockSize);
  __syncthreads();
  if (threadIdx.x != 0) return;
  int32_t faults = 0;
  for (const int32_t fault : found) faults |= fault;
  *kernel.faults = faults;
}

#endif  // __CUDACC__

}  // namespace deterministic
}  // namespace tensorflow
