// Gives kernels their entry points. A .cu.cc file names each in a GPU_ENTRY, so
// launching a kernel that has none is a link error.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_GPU_ENTRY_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_GPU_ENTRY_H_

#ifdef __CUDACC__
#define EIGEN_USE_GPU
#endif

#include <cstdint>
#include <limits>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/gpu.h"

#ifdef __CUDACC__
#include "tensorflow/core/util/gpu_kernel_helper.h"
#endif

namespace tensorflow {
namespace deterministic {

struct GpuEntry {
  Status (*launch)(OpKernelContext* context, int64_t blocks,
                   const void* kernel);
};

#ifdef __CUDACC__

template <typename Kernel>
__global__ void __launch_bounds__(kBlockSize) KernelEntry(const Kernel kernel) {
  RunKernel(kernel);
}

template <typename Kernel>
Status LaunchKernel(OpKernelContext* context, int64_t blocks,
                    const void* kernel) {
  if (blocks > std::numeric_limits<int32_t>::max()) {
    return errors::InvalidArgument("The op needs more blocks than CUDA allows");
  }
  return GpuLaunchKernel(KernelEntry<Kernel>, dim3(blocks), dim3(kBlockSize), 0,
                         context->eigen_gpu_device().stream(),
                         *static_cast<const Kernel*>(kernel));
}

template <typename Kernel>
const GpuEntry& EntryOf() {
  static const GpuEntry entry{LaunchKernel<Kernel>};
  return entry;
}

#define GPU_ENTRY(name, ...) template const GpuEntry& EntryOf<__VA_ARGS__>();

#else

#define GPU_ENTRY(name, ...)

#endif  // __CUDACC__

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_GPU_ENTRY_H_
