#include "counts.h"

#include <algorithm>

#include "machine.h"
#include "memory.h"

namespace simulator {

constexpr u64 kSectorBytes = 32;

static u64 SectorsIn(u64 address, u64 size) {
  return (address + size - 1) / kSectorBytes - address / kSectorBytes + 1;
}

void CountFill(u64 to, u64 size) {
  if (counts) counts->sectors += SectorsIn(to, size);
}

void CountCopy(u64 to, u64 from, u64 size) {
  if (!counts || !IsDeviceAddress(from)) return;
  counts->sectors += SectorsIn(from, size);
  if (IsDeviceAddress(to)) {
    counts->sectors += SectorsIn(to, size);
  } else {
    ++counts->downloads;
  }
}

void Traffic::Add(u32 warp, u32 earlier, u64 address, Access access) {
  const u64 sector = address / kSectorBytes;
  const u64 request = (u64{earlier} * kMaxThreadsPerBlock + warp + 1) * 2;
  moves_.emplace_back(access == kRead ? 0 : request, sector);
  if (access == kAtomic) moves_.emplace_back(request + 1, sector);
}

u64 Traffic::TakeSectors() {
  std::sort(moves_.begin(), moves_.end());
  const u64 count = std::unique(moves_.begin(), moves_.end()) - moves_.begin();
  moves_.clear();
  return count;
}

extern "C" void samebits_simulator_start_counting() {
  const auto lock = LockMachine();
  counts.emplace();
}

extern "C" void samebits_simulator_stop_counting(Counts* result) {
  const auto lock = LockMachine();
  *result = counts.value_or(Counts{});
  counts.reset();
}

}  // namespace simulator
