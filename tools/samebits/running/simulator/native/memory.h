// Device memory. An address is a tag, an allocation's number and an offset. So
// the host crashes if it reads one, and an overrun never lands in a neighbor.
//
// Callers hold the machine's lock.

#pragma once

#include <string>

#include "kernel.h"

namespace simulator {

constexpr int kAnyDevice = -1;

// Poisoned memory, or 0 if the device is full.
u64 Allocate(int device, u64 size);

// False if no allocation starts there.
bool Free(u64 address);

u64 FreeBytes(int device);

bool IsDeviceAddress(u64 address);

// The host address, or null unless all the bytes are in one live allocation.
u8* Find(int device, u64 address, u64 size);

// Says where an address is that Find refused.
std::string Whereabouts(int device, u64 address);

}  // namespace simulator
