// Seeds the random ops of compiled functions, whose own seeds XLA ignores.
//
// A function has an executable for each shape, which counts its own draws. Its
// key comes from the order in which all functions were compiled or, from 2.22,
// from a seed that each run takes from the system. We replace both with a hash
// of the function's seeds and of how often it has been called on that device.

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>

#include "tensorflow/core/framework/function.h"
#include "tensorflow/core/framework/function.pb.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/ops/determinism.h"
#include "tensorflow/core/kernels/deterministic/overlay/redirect.h"
#include "tensorflow/core/kernels/deterministic/overlay/seeding.h"
#include "tensorflow/core/platform/protobuf.h"

namespace tensorflow {
namespace deterministic {
namespace {

// XLA takes 0 to mean no seed, and has room for 31 bits.
int32_t SeedFrom(uint64_t digest, uint64_t count) {
  return Mix(digest, count) >> 29 | 1;
}

class Launches {
 public:
  // The seed of this call, or 0 if none of its ops has one.
  int32_t Next(OpKernelContext* launch) {
    const NodeDef& node = launch->op_kernel().def();
    const auto& library =
        *launch->function_library()->GetFunctionLibraryDefinition();
    std::lock_guard<std::mutex> lock(mutex_);
    const uint64_t digest = OfNode(library, node);
    if (digest == 0) return 0;
    std::string name = launch->device()->name() + node.op();
    for (const auto& attribute : node.attr()) {
      name += attribute.second.func().name();
    }
    return SeedFrom(digest, calls_[name]++);
  }

 private:
  // Digests are summed, since the order of nodes and attributes is not fixed.
  // Names play no part: they are numbered in the order of tracing.
  uint64_t OfNode(const FunctionLibraryDefinition& library,
                  const NodeDef& node) {
    uint64_t digest = OfFunction(library, node.op());
    for (const auto& attribute : node.attr()) {
      const AttrValue& value = attribute.second;
      if (attribute.first == "seed" && value.i()) digest += Mix(1, value.i());
      if (attribute.first == "seed2" && value.i()) digest += Mix(2, value.i());
      if (value.has_func()) digest += OfFunction(library, value.func().name());
      for (const NameAttrList& branch : value.list().func()) {
        digest += OfFunction(library, branch.name());
      }
    }
    return digest;
  }

  uint64_t OfFunction(const FunctionLibraryDefinition& library,
                      const std::string& name) {
    const FunctionDef* function = library.Find(name);
    if (function == nullptr) return 0;
    const auto entry = digests_.emplace(name, 0);
    uint64_t& digest = entry.first->second;
    if (entry.second) {
      for (const NodeDef& node : function->node_def()) {
        digest += OfNode(library, node);
      }
    }
    return digest;
  }

  std::mutex mutex_;
  std::unordered_map<std::string, uint64_t> digests_, calls_;
};

// Of the call that this thread is compiling or running.
thread_local int32_t launch_seed = 0;

// The kernel of a compiled function. The older form has no third argument.
using Launch = void(OpKernel*, OpKernelContext*, void* done);
Launch *stock_compute, *stock_compute_async;

template <Launch** kStock>
void SeededLaunch(OpKernel* kernel, OpKernelContext* context, void* done) {
  static auto* launches = new Launches;
  const int32_t outer = launch_seed;
  launch_seed = OpDeterminismRequired() ? launches->Next(context) : 0;
  (*kStock)(kernel, context, done);
  launch_seed = outer;
}

// A result that is returned by value is built where the first argument points.
protobuf::Message* (*stock_compile_options)(protobuf::Message* result);

protobuf::Message* CompileOptions(protobuf::Message* result) {
  stock_compile_options(result);
  if (launch_seed != 0) {
    const auto* field = result->GetDescriptor()->FindFieldByName("seed");
    result->GetReflection()->SetUInt64(result, field, launch_seed);
  }
  return result;
}

void* (*stock_set_run_seed)(void* options, int seed);

// Unseeded ops, and XLA's own clusters, go by the order of all such runs.
void* SetRunSeed(void* options, int seed) {
  static std::atomic<uint64_t> runs{0};
  if (launch_seed != 0) {
    seed = launch_seed;
  } else if (OpDeterminismRequired() && GlobalSeed().value != 0) {
    seed = SeedFrom(GlobalSeed().value, runs++);
  }
  return stock_set_run_seed(options, seed);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void samebits_seed_xla() {
  static std::once_flag once;
  std::call_once(once, [] {
    Redirect({{"_ZN10tensorflow18XlaLocalLaunchBase7ComputeE",
               SeededLaunch<&stock_compute>, &stock_compute},
              {"_ZN10tensorflow18XlaLocalLaunchBase12ComputeAsyncE",
               SeededLaunch<&stock_compute_async>, &stock_compute_async},
              {"_ZN3xla29CreateDefaultExecutionOptionsEv", CompileOptions,
               &stock_compile_options},
              {"_ZN3xla20ExecutableRunOptions12set_rng_seedEi", SetRunSeed,
               &stock_set_run_seed}});
  });
}

}  // namespace deterministic
}  // namespace tensorflow
