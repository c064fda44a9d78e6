// What a kernel needs from any device: scratch memory, and a way to fail.

#pragma once

#include <cstdint>

namespace tensorflow {
namespace deterministic {

// A device serves one call of one op. It keeps its first failure and runs
// nothing after that, so a plan reads as straight-line code.
class Device {
 public:
  virtual ~Device() = default;

  virtual bool ok() const = 0;

  // Uninitialized memory that outlasts the work given to this device.
  template <typename T>
  T* Allocate(int64_t count) {
    return static_cast<T*>(AllocateBytes(count * sizeof(T)));
  }

 private:
  virtual void* AllocateBytes(int64_t bytes) = 0;
};

}  // namespace deterministic
}  // namespace tensorflow
