#include "scheduler.h"

#include <cxxabi.h>
#include <xmmintrin.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "counts.h"
#include "machine.h"
#include "memory.h"

namespace simulator {
namespace {

std::mt19937_64& Random() {
  static std::mt19937_64 random(Setting("SEED"));
  return random;
}

u64 Volume(Dim dim) { return u64{dim.x} * dim.y * dim.z; }

bool Within(Dim dim, Dim most) {
  return Volume(dim) > 0 && dim.x <= most.x && dim.y <= most.y &&
         dim.z <= most.z;
}

Dim IndexIn(Dim dim, u64 i) {
  return {u32(i % dim.x), u32(i / dim.x % dim.y), u32(i / dim.x / dim.y)};
}

std::string Show(Dim dim) {
  return "(" + std::to_string(dim.x) + "," + std::to_string(dim.y) + "," +
         std::to_string(dim.z) + ")";
}

std::vector<u64> Indices(u64 count) {
  std::vector<u64> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

class Block {
 public:
  explicit Block(const Launch& launch)
      : launch_(launch),
        kernel_(launch.kernel),
        order_(Indices(Volume(launch.block))),
        threads_(order_.size()),
        registers_(order_.size() * kernel_.registers),
        offers_(order_.size() + kWarpSize, ~u32{0}),
        local_(order_.size() * kernel_.local_bytes),
        shared_(kernel_.shared_bytes + launch.shared_bytes),
        constants_(kernel_.constants, kernel_.constants + kernel_.const_bytes) {
    for (u32 i = 0; i < kernel_.param_count; ++i) {
      const Param param = kernel_.params[i];
      params_.resize(param.offset + param.size);
      memcpy(&params_[param.offset], launch.arguments[i], param.size);
    }
    for (u32 i = 0; i < threads_.size(); ++i) {
      Member& thread = threads_[i];
      thread.block = this;
      thread.tid = IndexIn(launch.block, i);
      thread.ntid = launch.block;
      thread.nctaid = launch.grid;
      thread.lane = i % kWarpSize;
      thread.registers = registers_.data() + i * kernel_.registers;
      thread.offers = &offers_[i - thread.lane];
      thread.local = local_.data() + i * kernel_.local_bytes;
      thread.locate = Locate;
      thread.fault = Stop;
    }
  }

  void Run(Dim index) {
    std::fill(registers_.begin(), registers_.end(), ~u64{0});
    std::fill(local_.begin(), local_.end(), kPoison);
    std::fill(shared_.begin(), shared_.end(), kPoison);
    for (Member& thread : threads_) {
      thread.ctaid = index;
      thread.resume = 0;
      thread.instructions = 0;
      thread.writes = 0;
      thread.state = kRunnable;
    }
    do {
      std::shuffle(order_.begin(), order_.end(), Random());
      for (const u64 i : order_) {
        Member& thread = threads_[i];
        if (thread.state == kRunnable) thread.state = kernel_.run(thread);
      }
    } while (ReleaseWarps() || ReleaseBarrier());
    if (counts) Count();
  }

  u64 longest_thread() const { return longest_thread_; }

 private:
  struct Member : Thread {
    Block* block;
    State state;
    u8* local;
    mutable u32 writes;  // To global memory.
  };

  void Count() {
    counts->sectors += traffic_.TakeSectors();
    for (const Member& thread : threads_) {
      counts->instructions += thread.instructions;
      longest_thread_ = std::max(longest_thread_, thread.instructions);
    }
  }

  // Lanes that have exited, or were never launched, are not waited for.
  bool ReleaseWarps() {
    bool released = false;
    for (u32 i = 0; i < threads_.size(); ++i) {
      if (threads_[i].state != kAtWarpSync) continue;
      const u32 first = i - threads_[i].lane, mask = threads_[i].mask;
      if (!(mask >> threads_[i].lane & 1)) {
        Stop(threads_[i], "syncs with a mask that leaves it out");
      }
      u32 present = 0, late = 0;
      for (u32 lane = 0; lane < kWarpSize; ++lane) {
        if (!(mask >> lane & 1) || first + lane >= threads_.size()) continue;
        const Member& peer = threads_[first + lane];
        if (peer.state == kExited) continue;
        (peer.state == kAtWarpSync && peer.mask == mask ? present : late) |=
            1u << lane;
      }
      if (late) continue;
      for (u32 lane = 0; lane < kWarpSize; ++lane) {
        if (!(present >> lane & 1)) continue;
        Member& peer = threads_[first + lane];
        offers_[first + lane] = peer.offer;
        peer.present = present;
        peer.state = kRunnable;
      }
      released = true;
    }
    return released;
  }

  bool ReleaseBarrier() {
    bool released = false;
    u32 ayes = 0;
    for (const Member& thread : threads_) {
      ayes += thread.state == kAtBarrier && thread.offer == 1;
    }
    for (Member& thread : threads_) {
      thread.ayes = ayes;
      if (thread.state == kAtWarpSync) {
        Stop(thread, "waits for lanes that never arrive");
      }
      if (thread.state != kAtBarrier) continue;
      thread.state = kRunnable;
      released = true;
    }
    return released;
  }

  static void* Locate(const Thread& thread, Space space, u64 address, u32 size,
                      Access access) {
    const Member& member = static_cast<const Member&>(thread);
    Block& block = *member.block;
    const auto refuse = [&](const std::string& where) {
      Stop(thread, ((access == kRead ? "reads " : "writes ") +
                    std::to_string(size) + " bytes " + where)
                       .c_str());
    };
    if (address & (size - 1)) refuse("at a misaligned address");
    // A module's global tables are kept with its constants.
    if (space == kGeneric || (space == kGlobal && address >> 32 == kConst)) {
      const u64 window = address >> 32;
      space = window > kGlobal && window <= kConst ? Space(window) : kGlobal;
      address -= Window(space);
    }
    if (space == kGlobal) {
      u8* data = Find(block.launch_.device, address, size);
      if (data == nullptr) refuse(Whereabouts(block.launch_.device, address));
      if (counts) {
        const u32 warp = (&member - block.threads_.data()) / kWarpSize;
        block.traffic_.Add(warp, member.writes, address, access);
        member.writes += access != kRead;
      }
      return data;
    }

    const auto within = [&](u8* data, u64 bytes, const char* name) {
      if (size > bytes || address > bytes - size) {
        refuse(std::string("out of bounds, in ") + name);
      }
      return data + address;
    };
    if (space == kShared) {
      return within(block.shared_.data(), block.shared_.size(),
                    "shared memory");
    }
    if (space == kLocal) {
      return within(member.local, block.kernel_.local_bytes, "local memory");
    }
    if (access != kRead) refuse("in memory that is read-only");
    std::vector<u8>& bytes = space == kParam ? block.params_ : block.constants_;
    return within(bytes.data(), bytes.size(), "its parameters or constants");
  }

  [[noreturn]] static void Stop(const Thread& thread, const char* what) {
    FaultIn(static_cast<const Member&>(thread).block->launch_.name,
            "thread " + Show(thread.tid) + " of block " + Show(thread.ctaid) +
                " " + what);
  }

  const Launch& launch_;
  const Kernel& kernel_;
  std::vector<u64> order_;
  std::vector<Member> threads_;
  std::vector<u64> registers_;
  std::vector<u32> offers_;
  std::vector<u8> local_, shared_, constants_, params_;
  Traffic traffic_;
  u64 longest_thread_ = 0;
};

}  // namespace

bool FitsDevice(const Launch& launch) {
  return Within(launch.grid, kMaxGrid) && Within(launch.block, kMaxBlock) &&
         Volume(launch.block) <=
             std::min(kMaxThreadsPerBlock, launch.kernel.max_threads) &&
         u64{launch.kernel.shared_bytes} + launch.shared_bytes <=
             kMaxSharedBytes;
}

void Run(const Launch& launch) {
  // A GPU does not inherit the launching thread's flush-to-zero.
  const unsigned saved = _mm_getcsr();
  _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_NEAREST);
  std::vector<u64> order = Indices(Volume(launch.grid));
  std::shuffle(order.begin(), order.end(), Random());
  Block block(launch);
  for (const u64 i : order) block.Run(IndexIn(launch.grid, i));
  if (counts) {
    counts->longest_thread += block.longest_thread();
    ++counts->launches;
  }
  _mm_setcsr(saved);
}

void Reseed(u64 seed) { Random().seed(seed); }

void FaultIn(const std::string& kernel, const std::string& what) {
  const char* plain = abi::__cxa_demangle(kernel.c_str(), 0, 0, 0);
  Fault(std::string(plain ? plain : kernel).substr(0, 200) + ": " + what);
}

}  // namespace simulator
