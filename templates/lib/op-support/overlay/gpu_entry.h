// Gives kernels their entry points. Include it from .cu files only.
//
// The build compiles each .cu twice. nvcc makes a fatbin of it, with a
// __global__ function for each GPU_ENTRY. The host compiler embeds that fatbin,
// and defines EntryOf for the same kernels. So launching a kernel that has no
// entry is a link error, and the library needs no CUDA runtime.

#pragma once

#include "tensorflow/core/kernels/deterministic/gpu.h"

#ifdef __CUDACC__

#define GPU_ENTRY(name, ...)                                                \
  extern "C" __global__ void __launch_bounds__(kBlockSize, kResidentBlocks) \
      samebits_##name(const Launched<__VA_ARGS__> launched) {               \
    RunKernel(launched);                                                    \
  }

#else

#include "tensorflow/core/kernels/deterministic/overlay/cuda_driver.h"

// The section is the one where cuobjdump looks. The label is local to the file.
asm(".pushsection .nv_fatbin, \"a\"\n"
    ".balign 8\n"
    "samebits_fatbin: .incbin \"" SAMEBITS_FATBIN
    "\"\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char samebits_fatbin[];

#define GPU_ENTRY(name, ...)                                         \
  template <>                                                        \
  const GpuEntry& EntryOf<__VA_ARGS__>() {                           \
    static const GpuEntry entry{samebits_fatbin, "samebits_" #name}; \
    return entry;                                                    \
  }

#endif  // __CUDACC__
