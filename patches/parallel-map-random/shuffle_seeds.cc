// Seeds each pass of a stock shuffle from the ledger of the marker above it.
// The seeds are those of stock's generator, which is only told where to be.

#include <atomic>
#include <memory>
#include <string>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/resource_mgr.h"
#include "tensorflow/core/kernels/data/random_seed_ops.h"
#include "tensorflow/core/kernels/deterministic/overlay/seeding.h"
#include "tensorflow/core/kernels/deterministic/random/marker.h"

namespace tensorflow {
namespace {

std::atomic<uint64_t> stock_type_hash{0};

}  // namespace

// Stock finds the resource by this hash, which on 2.3 is a private address.
template <>
TypeIndex TypeIndex::Make<data::SeedGeneratorManager>() {
  return TypeIndex(stock_type_hash, typeid(data::SeedGeneratorManager).name());
}

// Stock's definition is in a library that we do not link to.
std::string data::SeedGeneratorManager::DebugString() const {
  return "A shuffle's seeds";
}

namespace deterministic {
namespace {

constexpr Int kSamplesInPass = 2;

// With no marker above it, as when sharding has moved it, it counts by itself.
class ShuffleSeeds : public data::SeedGenerator {
 public:
  ShuffleSeeds(int64_t id, Int seed, Int seed2)
      : id_(id), seeds_(seed, seed2) {}

  Int seed() const override { return seeds_.seed(); }
  Int seed2() const override { return seeds_.seed2(); }
  bool reshuffle_each_iteration() const override { return true; }
  void Reset() override {}

  void GenerateSeeds(Int* first, Int* second) override {
    const Int pass = NextPass(/*take=*/!CallerOf(id_).is_restoring);
    random::PhiloxRandom philox(seed(), seed2());
    philox.Skip(pass / 2);
    const auto samples = philox();
    *first = samples[pass % 2 * kSamplesInPass];
    *second = samples[pass % 2 * kSamplesInPass + 1];
  }

  // A shuffle saves this. Stock's generator would count up to it one by one.
  Int num_random_samples() const override {
    return kSamplesInPass * (NextPass(/*take=*/false) % (1 << 24));
  }

  void set_num_random_samples(Int samples) override {
    own_passes_ = samples / kSamplesInPass;
    const Caller caller = CallerOf(id_);
    if (caller.ledger && !caller.has_saved_ledger) {
      caller.ledger->Seek(id_, own_passes_);
    }
  }

 private:
  Int NextPass(bool take) const {
    Ledger* ledger = CallerOf(id_).ledger;
    if (!ledger) return own_passes_.fetch_add(take);
    const Place place = take ? ledger->Take(id_) : ledger->Peek(id_);
    return place.iterator + place.position;
  }

  const int64_t id_;
  const data::RandomSeeds seeds_;
  mutable std::atomic<Int> own_passes_{0};
};

// A variant that deletes the resource when its last copy goes.
struct Owner {
  std::string TypeName() const { return "samebits::Owner"; }
  void Encode(VariantTensorData*) const {}
  bool Decode(const VariantTensorData&) { return false; }

  std::shared_ptr<void> resource;
};

class ShuffleSeedsKernel : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const ResourceHandle& stock = HandleFromInput(context, 0);
    stock_type_hash = stock.hash_code();
    const auto input = [&](int i) { return context->input(i).scalar<Int>()(); };
    const int64_t id = input(1);
    ResourceMgr* resources = context->resource_manager();
    // A graph that is sent away keeps the name, and must find no other by it.
    const auto name = std::to_string(Mix(Mix(id, input(2)), input(3)));
    const ResourceHandle ours = MakeResourceHandle<data::SeedGeneratorManager>(
        context, "samebits", name);
    auto* seeds = new ShuffleSeeds(id, input(2), input(3));
    OP_REQUIRES_OK(context,
                   resources->Create(ours.container(), ours.name(),
                                     new data::SeedGeneratorManager(seeds)));
    const auto release = [=](void*) {
      resources->Delete(ours).IgnoreError();
      Ledger::Forget(id);
    };
    Tensor handle(DT_RESOURCE, {}), owner(DT_VARIANT, {});
    handle.scalar<ResourceHandle>()() = ours;
    owner.scalar<Variant>()() = Owner{{nullptr, release}};
    context->set_output(0, handle);
    context->set_output(1, owner);
  }
};

// `stock` is any generator of stock's, and only shows its type.
REGISTER_OP("SamebitsShuffleSeeds")
    .Input("stock: resource")
    .Input("id: int64")
    .Input("seed: int64")
    .Input("seed2: int64")
    .Output("handle: resource")
    .Output("owner: variant")
    .SetIsStateful()
    .SetShapeFn(shape_inference::UnknownShape);
REGISTER_KERNEL_BUILDER(Name("SamebitsShuffleSeeds").Device(DEVICE_CPU),
                        ShuffleSeedsKernel);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
