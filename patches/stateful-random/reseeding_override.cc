// Wraps the kernels that keep a generator where no checkpoint reaches it, and
// those that seed one from the system.

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "tensorflow/core/kernels/deterministic/ops/determinism.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/kernels/deterministic/overlay/seeding.h"
#include "tensorflow/core/kernels/deterministic/random/stock_kernel.h"

namespace tensorflow {
namespace deterministic {
namespace {

using MakeStock = std::function<OpKernel*()>;

int64_t SeedOf(OpKernelConstruction* node, const char* name) {
  EnumToDataType<DT_INT64>::Type seed = 0;
  node->SetStatus(node->GetAttr(name, &seed));
  return seed;
}

class Wrapper : public OpKernel {
 public:
  Wrapper(OpKernelConstruction* node, OpKernel* stock)
      : OpKernel(node), stock_(stock), others_(node, node->def()) {}

  bool IsExpensive() override { return stock_->IsExpensive(); }

 protected:
  const std::shared_ptr<OpKernel> stock_;
  const StockKernels others_;
  std::mutex mutex_;
};

// Stock's kernel until a step is set. Then its generator starts from that step.
class Stepped : public Wrapper {
 public:
  Stepped(OpKernelConstruction* node, OpKernel* stock)
      : Wrapper(node, stock),
        seed_(SeedOf(node, "seed")),
        seed2_(SeedOf(node, "seed2")) {}

  void Compute(OpKernelContext* context) override {
    if (const auto kernel = Current(context)) kernel->Compute(context);
  }

 private:
  // A Keras layer's number in the seed only gives it a kernel of its own.
  static constexpr int64_t kOwned = 0x5A3E;

  std::shared_ptr<OpKernel> Current(OpKernelContext* context) {
    const bool is_owned = seed_ >> 48 == kOwned;
    const int64_t seed = is_owned ? seed_ & 0xFFFFFFFF : seed_;
    const int64_t step = GlobalStep().value;
    if (step == 0 && !is_owned) return stock_;
    std::lock_guard<std::mutex> lock(mutex_);
    if (GlobalStep().IsNew(&steps_seen_) || !remade_) {
      remade_ = others_.Make(context, step ? Mix(step, seed) : seed, seed2_);
    }
    return remade_;
  }

  const int64_t seed_, seed2_;
  int64_t steps_seen_ = 0;
  std::shared_ptr<OpKernel> remade_;
};

// A seeded pool has the same regions in every call. One with no seed has new
// ones, so it gets new seeds.
class UnseededPool : public Wrapper {
 public:
  UnseededPool(OpKernelConstruction* node, OpKernel* stock)
      : Wrapper(node, stock) {
    // Its name alone is the same in many functions.
    for (char letter : name() + requested_input(0)) own_ = Mix(own_, letter);
  }

  void Compute(OpKernelContext* context) override {
    if (!OpDeterminismRequired()) return stock_->Compute(context);
    const int64_t seed = Mix(Mix(GlobalSeed().value, GlobalStep().value), own_);
    const auto kernel = others_.Make(context, seed, NextCall());
    if (kernel) kernel->Compute(context);
  }

 private:
  int64_t NextCall() {
    std::lock_guard<std::mutex> lock(mutex_);
    if (GlobalSeed().IsNew(&seeds_seen_)) calls_ = 0;
    if (GlobalStep().IsNew(&steps_seen_)) calls_ = 0;
    return ++calls_;
  }

  int64_t own_ = 0;
  int64_t seeds_seen_ = 0, steps_seen_ = 0, calls_ = 0;
};

bool HasSeed(OpKernelConstruction* node) {
  return SeedOf(node, "seed") != 0 || SeedOf(node, "seed2") != 0;
}

OpKernel* WrapGenerator(OpKernelConstruction* node, const MakeStock& make) {
  OpKernel* stock = make();
  const bool is_ours =
      node->status().ok() && !node->HasAttr(kStockAttribute) && HasSeed(node);
  return is_ours ? new Stepped(node, stock) : stock;
}

OpKernel* WrapPool(OpKernelConstruction* node, const MakeStock& make) {
  OpKernel* stock = make();
  const bool is_ours = node->status().ok() && !HasSeed(node) &&
                       !Attribute<bool>(node, "deterministic");
  return is_ours ? new UnseededPool(node, stock) : stock;
}

constexpr char kPatch[] = "stateful-random";

KernelOverride ourss[] = {
    {"FixedUnigramCandidateSampler", kPatch, WrapGenerator},
    {"FractionalAvgPool", kPatch, WrapPool},
    {"FractionalMaxPool", kPatch, WrapPool},
    {"LogUniformCandidateSampler", kPatch, WrapGenerator},
    {"Multinomial", kPatch, WrapGenerator},
    {"ParameterizedTruncatedNormal", kPatch, WrapGenerator},
    {"RandomGamma", kPatch, WrapGenerator},
    {"RandomPoissonV2", kPatch, WrapGenerator},
    {"RandomShuffle", kPatch, WrapGenerator},
    {"RandomStandardNormal", kPatch, WrapGenerator},
    {"RandomUniform", kPatch, WrapGenerator},
    {"RandomUniformInt", kPatch, WrapGenerator},
    {"SampleDistortedBoundingBoxV2", kPatch, WrapGenerator},
    {"TruncatedNormal", kPatch, WrapGenerator},
    {"UniformCandidateSampler", kPatch, WrapGenerator},
};

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
