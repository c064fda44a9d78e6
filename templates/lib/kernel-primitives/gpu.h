// Kernel launches, described without any CUDA header.
//
// A kernel is a struct of arguments with a __device__ overload of RunKernel.
// Every launch is a line of blocks of kBlockSize threads.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/device.h"
#include "tensorflow/core/kernels/deterministic/numeric.h"
#include "tensorflow/core/kernels/deterministic/tuning.h"

namespace tensorflow {
namespace deterministic {

constexpr int kBlockSize = 256;
constexpr int kWarpSize = 32;
constexpr int kWarps = kBlockSize / kWarpSize;

// The least that must fit one multiprocessor. Left to choose, ptxas spills
// registers in order to fit more.
constexpr int kResidentBlocks = 2;

// Where a kernel's compiled code is. ops/gpu_entry.h defines both.
struct GpuEntry;
template <typename Kernel>
const GpuEntry& EntryOf();

// The one argument of an entry point.
template <typename Kernel>
struct Launched {
  const int32_t* condition;  // See Gpu::OnlyIf.
  Kernel kernel;
};

template <typename Body>
struct ForEachKernel {
  int64_t count;
  Body body;
};

template <typename Body>
struct Cells {
  Divisor columns;
  Body body;

  HOST_AND_DEVICE void operator()(int64_t cell) const {
    const Divisor::Result at = columns.Divide(cell);
    body(at.quotient, at.remainder);
  }
};

template <typename Body>
using ForEachCellKernel = ForEachKernel<Cells<Body>>;

// The columns of a row that one thread owns, so that it looks the row up once
// for them all. They are spaced so that neighboring threads touch neighboring
// columns. One that the row does not have stands for the first, which lets
// every load be issued with no branch before it.
struct Share {
  int64_t first;
  int64_t spacing;
  int64_t width;

  HOST_AND_DEVICE bool Has(int k) const {
    return k == 0 || first + k * spacing < width;
  }
  HOST_AND_DEVICE int64_t operator[](int k) const {
    return Has(k) ? first + k * spacing : first;
  }
};

template <typename Body>
struct Shares {
  Divisor threads_per_row;
  int64_t width;
  Body body;

  HOST_AND_DEVICE void operator()(int64_t thread) const {
    const Divisor::Result at = threads_per_row.Divide(thread);
    body(at.quotient, Share{at.remainder, threads_per_row.value(), width});
  }
};

template <typename Body>
using ForEachShareKernel = ForEachKernel<Shares<Body>>;

constexpr int kPackLanes = 4;

// Neighboring elements, aligned so that they move in one access.
template <typename T, int kLanes>
struct alignas(sizeof(T) * kLanes) Pack {
  T lanes[kLanes];
};

template <typename T>
bool StartsPack(const T* data) {
  return reinterpret_cast<uintptr_t>(data) % sizeof(Pack<T, kPackLanes>) == 0;
}

// Work is queued on one stream, and runs in the order given.
class Gpu : public Device {
 public:
  template <typename Kernel>
  void Launch(int64_t blocks, const Kernel& kernel) {
    const Launched<Kernel> launched{condition_, kernel};
    if (ok() && blocks > 0) LaunchEntry(EntryOf<Kernel>(), blocks, &launched);
  }

  // Calls body(i) for each i in [0, count), each in a thread of its own.
  template <typename Body>
  void ForEach(int64_t count, const Body& body) {
    Launch(CeilDiv(count, kBlockSize), ForEachKernel<Body>{count, body});
  }

  // Calls body(row, column) for each cell of a matrix.
  template <typename Body>
  void ForEachCell(int64_t rows, int64_t columns, const Body& body) {
    ForEach(rows * columns, Cells<Body>{Divisor(columns), body});
  }

  // Calls body(row, share) for each share of Body::kColumns in a matrix.
  template <typename Body>
  void ForEachShare(int64_t rows, int64_t columns, const Body& body) {
    const int64_t threads = CeilDiv(columns, Body::kColumns);
    ForEach(rows * threads, Shares<Body>{Divisor(threads), columns, body});
  }

  // Copies `from`, or writes zeros if that is null.
  template <typename T>
  void Fill(T* to, const T* from, int64_t count) {
    if (ok() && count > 0 && to != from) FillBytes(to, from, count * sizeof(T));
  }

  template <typename T>
  T* AllocateZeros(int64_t count) {
    T* zeros = Allocate<T>(count);
    Fill<T>(zeros, nullptr, count);
    return zeros;
  }

  // The kernels that `plan` launches return at once unless an earlier one has
  // set `*flag`. So the host need not wait to learn whether they are needed.
  // Fills run regardless, and an inner flag takes an outer one's place.
  template <typename Plan>
  void OnlyIf(const int32_t* flag, const Plan& plan) {
    const int32_t* outer = condition_;
    condition_ = flag;
    plan();
    condition_ = outer;
  }

 private:
  virtual void LaunchEntry(const GpuEntry& entry, int64_t blocks,
                           const void* launched) = 0;
  virtual void FillBytes(void* to, const void* from, int64_t bytes) = 0;

  const int32_t* condition_ = nullptr;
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

template <typename Kernel>
__device__ inline void RunKernel(const Launched<Kernel>& launched) {
  if (launched.condition == nullptr || *launched.condition != 0) {
    RunKernel(launched.kernel);
  }
}

#endif  // __CUDACC__

}  // namespace deterministic
}  // namespace tensorflow
