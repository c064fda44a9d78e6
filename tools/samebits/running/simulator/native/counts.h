// Counts what a device is made to do. These are no times. Callers hold the
// machine's lock.

#pragma once

#include <optional>
#include <vector>

#include "kernel.h"

namespace simulator {

struct Counts {
  u64 sectors;         // Of global memory.
  u64 instructions;    // Of PTX, in all threads.
  u64 longest_thread;  // Its instructions, summed over the launches.
  u64 launches;
  u64 downloads;  // The host has to wait for each.
};

// Empty unless someone is counting.
inline std::optional<Counts> counts;

void CountFill(u64 to, u64 size);

// An upload does not count: it is how an op gets its input.
void CountCopy(u64 to, u64 from, u64 size);

// The sectors that one block moves. It reads each once, as its cache allows.
// Writes are not cached, and merge only when the lanes of a warp make them
// together. An atomic is a read and a write of that kind.
class Traffic {
 public:
  // `earlier` is how many writes the thread has made before this access.
  void Add(u32 warp, u32 earlier, u64 address, Access access);

  // Also forgets them, for the next block.
  u64 TakeSectors();

 private:
  using Move = std::pair<u64, u64>;  // A request, and a sector.
  std::vector<Move> moves_;
};

}  // namespace simulator
