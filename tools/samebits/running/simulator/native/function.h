// A kernel in a fatbin or in PTX text, translated at its first launch.

#pragma once

#include <string>
#include <string_view>

#include "kernel.h"

namespace simulator {

// All the bytes of the image that starts at `start`, or none if it is neither.
std::string_view ImageAt(const void* start);

struct Function {
  // What its launch bounds allow in a block.
  u32 MaxThreads();

  // False if a GPU would refuse the launch.
  bool LaunchOn(int device, Dim grid, Dim block, u32 shared_bytes,
                void** arguments);

  std::string_view image;
  std::string name;
  const Kernel* kernel = nullptr;
};

}  // namespace simulator
