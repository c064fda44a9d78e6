// Runs a kernel's blocks, and each block's threads, in a seeded shuffled order.
// A thread runs until it waits or exits. Callers hold the machine's lock.

#pragma once

#include <string>

#include "kernel.h"

namespace simulator {

struct Launch {
  const std::string& name;
  const Kernel& kernel;
  int device;
  Dim grid, block;
  u32 shared_bytes;  // Beyond the kernel's own.
  void** arguments;
};

// False if a GPU would refuse the launch.
bool FitsDevice(const Launch& launch);

void Run(const Launch& launch);

// Each launch goes on from where the last left the sequence.
void Reseed(u64 seed);

[[noreturn]] void FaultIn(const std::string& kernel, const std::string& what);

}  // namespace simulator
