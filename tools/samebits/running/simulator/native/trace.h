// Records all that is asked of a device, for trace.py to read, if
// SAMEBITS_SIMULATOR_TRACE names a file. Callers hold the machine's lock.

#pragma once

#include <string_view>

#include "kernel.h"

namespace simulator {

struct Launch;

void TraceAllocate(u64 address, u64 size);
void TraceCopy(u64 to, u64 from, u64 size);
void TraceFill(u64 to, u32 pattern, u64 size);
void TraceLaunch(const Launch& launch, std::string_view image);

}  // namespace simulator
