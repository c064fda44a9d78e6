// The simulated machine: its settings, its limits, and how it stops.

#pragma once

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

#include "kernel.h"

namespace simulator {

constexpr char kDeviceName[] = "samebits simulated GPU";
constexpr u64 kDeviceBytes = u64{8} << 30;
constexpr u32 kMaxThreadsPerBlock = 1024;
constexpr u32 kMaxSharedBytes = 48 << 10;
constexpr Dim kMaxBlock{1024, 1024, 64};
constexpr Dim kMaxGrid{0x7fffffff, 65535, 65535};
constexpr u8 kPoison = 0xff;  // A NaN in every float type.

// Not an error code: TensorFlow ignores some, and goes on with garbage.
[[noreturn]] inline void Fault(const std::string& what) {
  fprintf(stderr, "Simulated GPU fault: %s\n", what.c_str());
  _Exit(70);
}

// One of the variables that machine.py sets.
inline u64 Setting(const std::string& name) {
  const std::string variable = "SAMEBITS_SIMULATOR_" + name;
  const char* value = getenv(variable.c_str());
  if (value == nullptr) Fault(variable + " is not set");
  return strtoull(value, nullptr, 10);
}

// All work is done, one call at a time, before the call that queues it returns.
inline std::unique_lock<std::mutex> LockMachine() {
  static std::mutex mutex;
  return std::unique_lock<std::mutex>(mutex);
}

}  // namespace simulator
