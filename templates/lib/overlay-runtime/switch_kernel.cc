#include "tensorflow/core/kernels/deterministic/overlay/switch_kernel.h"

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "tensorflow/core/kernels/deterministic/ops/determinism.h"

namespace tensorflow {
namespace deterministic {
namespace {

// A kernel, or why its constructor refused.
struct Candidate {
  std::unique_ptr<OpKernel> kernel;
  Status status;

  bool IsAsync() const { return kernel && kernel->AsAsync() != nullptr; }
};

// Takes the constructor's verdict out of `context`, where it would fail the
// node whichever way the switch stands.
Candidate Adopt(OpKernelConstruction* context, OpKernel* kernel) {
  Candidate candidate{std::unique_ptr<OpKernel>(kernel), context->status()};
  const_cast<Status&>(context->status()) = Status();
  if (!candidate.status.ok()) candidate.kernel.reset();
  return candidate;
}

class Choice {
 public:
  Choice(OpKernelConstruction* context, Candidate stock, Candidate ours,
         CallFilter takes, Tally* tally)
      : stock_(std::move(stock)),
        ours_(std::move(ours)),
        takes_(takes),
        tally_(tally),
        device_type_(context->device_type()),
        graph_def_version_(context->graph_def_version()) {}

  // The kernel for this call. If it is null, the call's status says why.
  OpKernel* Choose(OpKernelContext* context) {
    if (!OpDeterminismRequired()) {
      return stock_.kernel ? stock_.kernel.get() : LateStock(context);
    }
    const bool is_ours = takes_ == nullptr || takes_(context);
    const Candidate& chosen = is_ours ? ours_ : stock_;
    if (!chosen.kernel) context->SetStatus(chosen.status);
    if (is_ours && chosen.kernel)
      tally_->calls.fetch_add(1, std::memory_order_relaxed);
    return chosen.kernel.get();
  }

  OpKernel* stock() const { return stock_.kernel.get(); }

 private:
  // Stock refused to be built while the switch was on. Now it is off, so ask
  // again. What comes back is another switch, this time with stock inside.
  OpKernel* LateStock(OpKernelContext* context) {
    std::lock_guard<std::mutex> lock(mutex_);
    if (!late_stock_) {
      Status status;
      late_stock_ = CreateOpKernel(
          device_type_, context->device(), context->device()->GetAllocator({}),
          context->op_kernel().def(), graph_def_version_, &status);
      context->SetStatus(status);
    }
    return late_stock_.get();
  }

  const Candidate stock_;
  const Candidate ours_;
  const CallFilter takes_;
  Tally* const tally_;
  const DeviceType device_type_;
  const int graph_def_version_;
  std::mutex mutex_;
  std::unique_ptr<OpKernel> late_stock_;
};

template <typename Base>
class Switch : public Base {
 public:
  template <typename... Parts>
  explicit Switch(OpKernelConstruction* context, Parts... parts)
      : Base(context), choice_(context, std::move(parts)...) {}

  bool IsExpensive() override {
    return choice_.stock() ? choice_.stock()->IsExpensive()
                           : Base::IsExpensive();
  }

  OpKernel* stock() const { return choice_.stock(); }

 protected:
  Choice choice_;
};

class SyncSwitch : public Switch<OpKernel> {
 public:
  using Switch::Switch;

  void Compute(OpKernelContext* context) override {
    if (OpKernel* kernel = choice_.Choose(context)) kernel->Compute(context);
  }
};

class AsyncSwitch : public Switch<AsyncOpKernel> {
 public:
  using Switch::Switch;

  void ComputeAsync(OpKernelContext* context, DoneCallback done) override {
    choice_.Choose(context)->AsAsync()->ComputeAsync(context, std::move(done));
  }
};

}  // namespace

void RunStockKernel(OpKernelContext* context) {
  const auto& running = static_cast<const SyncSwitch&>(context->op_kernel());
  OP_REQUIRES(context, running.stock() != nullptr,
              errors::Unimplemented("TensorFlow's own ", running.type_string(),
                                    " does not run with determinism on."));
  running.stock()->Compute(context);
}

OpKernel* NewSwitchKernel(OpKernelConstruction* context,
                          kernel_factory::OpKernelFactory& stock_factory,
                          const KernelOverride& with, Tally* tally) {
  Candidate ours = Adopt(context, with.make(context));
  if (!ours.kernel && ours.status.ok()) return stock_factory.Create(context);

  Candidate stock = Adopt(context, stock_factory.Create(context));
  const bool refused_determinism =
      static_cast<int>(stock.status.code()) == error::UNIMPLEMENTED &&
      stock.status.ToString().find("eterminis") != std::string::npos;
  if (!stock.status.ok() && !refused_determinism) {
    context->SetStatus(stock.status);
    return nullptr;
  }
  // OP_REQUIRES aborts the process under an asynchronous kernel, so a lone one
  // is waited for instead.
  if (stock.IsAsync() && ours.IsAsync()) {
    return new AsyncSwitch(context, std::move(stock), std::move(ours),
                           with.takes, tally);
  }
  return new SyncSwitch(context, std::move(stock), std::move(ours), with.takes,
                        tally);
}

}  // namespace deterministic
}  // namespace tensorflow
