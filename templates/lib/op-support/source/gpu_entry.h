// Gives kernels their entry points. A .cu.cc file names each in a GPU_ENTRY, so
// launching a kernel that has none is a link error.
//
// OpGpu does the launching, so device code includes none of the framework's
// headers, and compiles in a fraction of the time.

#pragma once

#include "tensorflow/core/kernels/deterministic/gpu.h"

namespace tensorflow {
namespace deterministic {

struct GpuEntry {
  const void* function;
};

#ifdef __CUDACC__

template <typename Kernel>
__global__ void __launch_bounds__(kBlockSize, kResidentBlocks)
    KernelEntry(const Launched<Kernel> launched) {
  RunKernel(launched);
}

template <typename Kernel>
const GpuEntry& EntryOf() {
  void (*function)(Launched<Kernel>) = KernelEntry<Kernel>;
  static const GpuEntry entry{reinterpret_cast<const void*>(function)};
  return entry;
}

#define GPU_ENTRY(name, ...) template const GpuEntry& EntryOf<__VA_ARGS__>();

#else

#define GPU_ENTRY(name, ...)

#endif  // __CUDACC__

}  // namespace deterministic
}  // namespace tensorflow
