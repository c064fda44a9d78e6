// Launches embedded kernels through the CUDA driver. Neither the driver nor any
// GPU code is loaded before the first launch.

#pragma once

#include <cstdint>
#include <string>

namespace tensorflow {
namespace deterministic {

struct GpuEntry {
  const void* fatbin;
  const char* name;
};

// Queues `entry` on `stream`, in this thread's CUDA context, with `kernel` as
// its one argument. Returns why that failed, or else an empty string.
std::string LaunchOnStream(const GpuEntry& entry, int64_t blocks,
                           const void* kernel, void* stream);

// Likewise queues a copy of `from`, or of zeros if that is null.
std::string FillOnStream(void* to, const void* from, int64_t bytes,
                         void* stream);

}  // namespace deterministic
}  // namespace tensorflow
