// Seeds the random ops of compiled functions, whose own seeds XLA ignores.
//
// Each executable counts its draws. Its key comes from the order in which
// functions were compiled or, from 2.22, from a seed that each run takes from
// the system. We replace both with a digest of the seeds in the function.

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

// Digests are summed, since the order of nodes and attributes is not fixed.
// Names play no part: they are numbered in the order of tracing.
class SeedDigests {
 public:
  uint64_t Of(OpKernelContext* launch) {
    std::lock_guard<std::mutex> lock(mutex_);
    return OfNode(*launch->function_library()->GetFunctionLibraryDefinition(),
                  launch->op_kernel().def());
  }

 private:
  uint64_t OfNode(const FunctionLibraryDefinition& library,
                  const NodeDef& node) {
    uint64_t digest = OfFunction(library, node.op());
    for (const auto& attribute : node.attr()) {
      const AttrValue& value = attribute.second;
      if (attribute.first == "seed") digest += Mix(1, value.i());
      if (attribute.first == "seed2") digest += Mix(2, value.i());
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
    const auto entry = by_name_.emplace(name, 0);
    uint64_t& digest = entry.first->second;
    if (entry.second) {
      for (const NodeDef& node : function->node_def()) {
        digest += OfNode(library, node);
      }
    }
    return digest;
  }

  std::mutex mutex_;
  std::unordered_map<std::string, uint64_t> by_name_;
};

// Of the function that this thread is compiling or running.
thread_local uint64_t launched_digest = 0;

// XLA takes 0 to mean no seed, and has room for 31 bits.
int32_t Seed() { return Mix(GlobalSeed().value, launched_digest) >> 29 | 1; }

// The kernel of a compiled function. The older form has no third argument.
using Launch = void(OpKernel*, OpKernelContext*, void* done);
Launch *stock_compute, *stock_compute_async;

template <Launch** kStock>
void LaunchWithDigest(OpKernel* kernel, OpKernelContext* context, void* done) {
  static auto* digests = new SeedDigests;
  const uint64_t outer = launched_digest;
  launched_digest = digests->Of(context);
  (*kStock)(kernel, context, done);
  launched_digest = outer;
}

// A result that is returned by value is built where the first argument points.
protobuf::Message* (*stock_compile_options)(protobuf::Message* result);

protobuf::Message* CompileOptions(protobuf::Message* result) {
  stock_compile_options(result);
  if (OpDeterminismRequired()) {
    const auto* field = result->GetDescriptor()->FindFieldByName("seed");
    result->GetReflection()->SetUInt64(result, field, Seed());
  }
  return result;
}

void* (*stock_set_run_seed)(void* options, int seed);

void* SetRunSeed(void* options, int seed) {
  return stock_set_run_seed(options, OpDeterminismRequired() ? Seed() : seed);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void samebits_seed_xla() {
  static std::once_flag once;
  std::call_once(once, [] {
    Redirect({{"_ZN10tensorflow18XlaLocalLaunchBase7ComputeE",
               LaunchWithDigest<&stock_compute>, &stock_compute},
              {"_ZN10tensorflow18XlaLocalLaunchBase12ComputeAsyncE",
               LaunchWithDigest<&stock_compute_async>, &stock_compute_async},
              {"_ZN3xla29CreateDefaultExecutionOptionsEv", CompileOptions,
               &stock_compile_options},
              {"_ZN3xla20ExecutableRunOptions12set_rng_seedEi", SetRunSeed,
               &stock_set_run_seed}});
  });
}

}  // namespace deterministic
}  // namespace tensorflow
