// What the driver and a translated kernel know of each other. Every kernel is
// compiled on first use, so this includes nothing.

#pragma once

namespace simulator {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long;

constexpr u32 kWarpSize = 32;

struct Dim {
  u32 x, y, z;
};

enum Space { kGeneric, kGlobal, kShared, kLocal, kParam, kConst };

// An address in a space other than kGlobal is an offset. This makes it generic.
constexpr u64 Window(Space space) {
  return space > kGlobal ? u64{space} << 32 : 0;
}

enum Access { kRead, kWrite, kAtomic };

// Why a thread stopped running.
enum State { kRunnable, kAtBarrier, kAtWarpSync, kExited };

// A thread's whole state is here, so it can stop and resume without a stack.
struct Thread {
  Dim tid, ntid, ctaid, nctaid;
  u32 lane;
  u64* registers;
  bool carry;
  u32 resume;  // 0, or the number of the place where it waits.
  u64 instructions;

  // At a warp sync each lane of `mask` makes an offer, and then sees them all.
  u32 mask;
  u32 offer;
  u32 present;  // The lanes that took part.
  const u32* offers;
  // At a barrier it may offer 0 or 1, and then sees how many threads offered 1.
  u32 ayes;

  // The checked host address of `size` bytes.
  void* (*locate)(const Thread&, Space, u64 address, u32 size, Access);
  void (*fault)(const Thread&, const char* what);
};

struct Param {
  u32 offset, size;
};

struct Kernel {
  State (*run)(Thread&);
  u32 registers;
  u32 shared_bytes;
  u32 local_bytes;
  u32 max_threads;
  u32 param_count;
  const Param* params;
  u32 const_bytes;
  const u8* constants;
  u32 target;  // The architecture that its PTX is for, such as 70.
};

}  // namespace simulator
