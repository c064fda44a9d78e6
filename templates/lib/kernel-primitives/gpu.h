// Kernel launches, described without any CUDA header.
//
// A kernel is a struct of arguments with a __device__ overload of RunKernel.
// Every launch is a line of blocks of kBlockSize threads.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/device.h"
#include "tensorflow/core/kernels/deterministic/numeric.h"

namespace tensorflow {
namespace deterministic {

constexpr int kBlockSize = 256;

// The least that must fit one multiprocessor. Left to choose, ptxas spills
// registers in order to fit more.
constexpr int kResidentBlocks = 2;

// Where a kernel's compiled code is. ops/gpu_entry.h defines both.
struct GpuEntry;
template <typename Kernel>
const GpuEntry& EntryOf();

template <typename Body>
struct ForEachKernel {
  int64_t count;
  Body body;
};

template <typename Body>
struct Cells {
  int64_t columns;
  Body body;

  HOST_AND_DEVICE void operator()(int64_t cell) const {
    const int64_t row = cell / columns;
    body(row, cell - row * columns);
  }
};

template <typename Body>
using ForEachCellKernel = ForEachKernel<Cells<Body>>;

// Work is queued on one stream, and runs in the order given.
class Gpu : public Device {
 public:
  template <typename Kernel>
  void Launch(int64_t blocks, const Kernel& kernel) {
    if (ok() && blocks > 0) LaunchEntry(EntryOf<Kernel>(), blocks, &kernel);
  }

  // Calls body(i) for each i in [0, count), each in a thread of its own.
  template <typename Body>
  void ForEach(int64_t count, const Body& body) {
    Launch(CeilDiv(count, kBlockSize), ForEachKernel<Body>{count, body});
  }

  // Calls body(row, column) for each cell of a matrix.
  template <typename Body>
  void ForEachCell(int64_t rows, int64_t columns, const Body& body) {
    ForEach(rows * columns, Cells<Body>{columns, body});
  }

 private:
  virtual void LaunchEntry(const GpuEntry& entry, int64_t blocks,
                           const void* kernel) = 0;
};

#ifdef __CUDACC__

__device__ inline int64_t GlobalThreadIndex() {
  return int64_t{blockIdx.x} * kBlockSize + threadIdx.x;
}

template <typename Body>
__device__ inline void RunKernel(const ForEachKernel<Body>& kernel) {
  const int64_t i = GlobalThreadIndex();
  if (i < kernel.count) kernel.body(i);
}

#endif  // __CUDACC__

}  // namespace deterministic
}  // namespace tensorflow
