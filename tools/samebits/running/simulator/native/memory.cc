#include "memory.h"

#include <cstring>
#include <map>
#include <vector>

#include "machine.h"
#include "trace.h"

namespace simulator {
namespace {

constexpr int kOffsetBits = 36;
constexpr u64 kNumbers = 1 << 24;
constexpr u64 kTag = kNumbers << kOffsetBits;

// The GPU kit finds the pointers among a kernel's arguments by their values. A
// small number, with stale padding above it, must not look like one.
constexpr u64 kFirst = kTag + 0xa0000000;

struct Allocation {
  u8* data;  // Null once it is freed.
  u64 size;
  int device;
};

// Never destroyed: TensorFlow frees memory while the process exits.
auto& allocations = *new std::vector<Allocation>;
auto& used_bytes = *new std::map<int, u64>;

u64 OffsetOf(u64 address) {
  return (address - kFirst) & ((u64{1} << kOffsetBits) - 1);
}

Allocation* AllocationOf(u64 address) {
  const u64 number = (address - kFirst) >> kOffsetBits;
  return number < allocations.size() ? &allocations[number] : nullptr;
}

// A number is reused as late as can be, so that a use after free shows.
u64 NextNumber() {
  static u64 next = 0;
  while (next < allocations.size() && allocations[next].data != nullptr) {
    next = (next + 1) % kNumbers;
  }
  if (next == allocations.size()) allocations.emplace_back();
  const u64 number = next;
  next = (next + 1) % kNumbers;
  return number;
}

}  // namespace

u64 Allocate(int device, u64 size) {
  if (size > FreeBytes(device)) return 0;
  u8* data = static_cast<u8*>(malloc(size));
  if (data == nullptr) return 0;
  memset(data, kPoison, size);
  const u64 number = NextNumber();
  allocations[number] = {data, size, device};
  used_bytes[device] += size;
  const u64 address = kFirst + (number << kOffsetBits);
  TraceAllocate(address, size);
  return address;
}

bool Free(u64 address) {
  Allocation* allocation = AllocationOf(address);
  if (!allocation || !allocation->data || OffsetOf(address) != 0) return false;
  used_bytes[allocation->device] -= allocation->size;
  free(allocation->data);
  allocation->data = nullptr;
  return true;
}

u64 FreeBytes(int device) { return kDeviceBytes - used_bytes[device]; }

bool IsDeviceAddress(u64 address) { return address & kTag; }

u8* Find(int device, u64 address, u64 size) {
  const Allocation* allocation = AllocationOf(address);
  if (allocation == nullptr || allocation->data == nullptr ||
      size > allocation->size || OffsetOf(address) > allocation->size - size ||
      (device != kAnyDevice && device != allocation->device)) {
    return nullptr;
  }
  return allocation->data + OffsetOf(address);
}

std::string Whereabouts(int device, u64 address) {
  // An address just before an allocation has the number of the one before it.
  const Allocation* allocation =
      AllocationOf(address + (u64{1} << (kOffsetBits - 1)));
  if (allocation == nullptr) return "outside device memory";
  if (allocation->data == nullptr) return "in memory that was freed";
  if (device != kAnyDevice && device != allocation->device) {
    return "in the memory of another GPU";
  }
  const long offset =
      long(OffsetOf(address) << (64 - kOffsetBits)) >> (64 - kOffsetBits);
  return "out of bounds, at byte " + std::to_string(offset) +
         " of an allocation of " + std::to_string(allocation->size);
}

}  // namespace simulator
