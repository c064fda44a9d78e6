#include "tensorflow/core/kernels/deterministic/random/marker.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <utility>

#include "tensorflow/core/kernels/deterministic/overlay/seeding.h"

namespace tensorflow {
namespace deterministic {
namespace {

using data::IteratorBase;
using data::IteratorContext;
using data::IteratorStateReader;

// An explicit instantiation may name a private member. Nothing else says which
// iterator made another, on whatever thread.
const IteratorBase* ParentOf(const IteratorBase* iterator);

template <const IteratorBase* IteratorBase::* kParent>
struct ParentAccess {
  friend const IteratorBase* ParentOf(const IteratorBase* iterator) {
    return iterator->*kParent;
  }
};

template struct ParentAccess<&IteratorBase::parent_>;

// Lasts while a marker calls its input. Only a call for an element has context.
struct Call {
  explicit Call(Ledger* ledger, IteratorContext* context = nullptr)
      : ledger(ledger), context(context), outer(innermost) {
    innermost = this;
  }
  ~Call() { innermost = outer; }

  static thread_local const Call* innermost;
  Ledger* const ledger;
  IteratorContext* const context;
  const Call* const outer;
  bool is_restoring = outer && outer->is_restoring;
  bool has_saved_ledger = false;
};

thread_local const Call* Call::innermost = nullptr;

// Lines differ in whether a key repeats its iterator's name.
bool HasKey(IteratorStateReader* reader, const std::string& name,
            const std::string& key) {
  const std::string full =
      data::kFullNameRandomHex + (data::kPipe + name) + data::kColon + key;
  return reader->Contains(name, key) || reader->Contains(full);
}

class Iterator : public ForwardingIterator<Marker> {
 public:
  Iterator(const Marker* marker, const std::string& prefix)
      : ForwardingIterator(Params{marker, prefix + "::Marker"}),
        input_prefix_(prefix) {}

  ~Iterator() override {
    if (input_ && mark().role == Mark::kZipInput) LookForEnd();
    // Restoring makes and drops iterators that were never part of the run.
    const bool is_restoring = Call::innermost && Call::innermost->is_restoring;
    input_.reset();
    if (parent_) --parent_->children_;
    if (ledger_ && !is_restoring) ledger_->HandBack(delivered_, has_ended_);
  }

  Status Initialize(IteratorContext* context) override {
    for (auto* up = ParentOf(this); up && !parent_; up = ParentOf(up)) {
      parent_ = dynamic_cast<Iterator*>(const_cast<IteratorBase*>(up));
    }
    if (parent_) ++parent_->children_;
    if (parent_ && parent_->prefix() == prefix()) depth_ = parent_->depth_ + 1;
    Ledger* above = parent_ ? parent_->ledger_.get() : nullptr;
    const int64_t fork = parent_ ? parent_->ForkFor(input_prefix_) : 0;
    ledger_.reset(new Ledger(mark(), above, fork));
    return MakeInput(context, kPlain);
  }

 protected:
  Status GetNextInternal(IteratorContext* context, std::vector<Tensor>* element,
                         bool* end) override {
    *end = true;
    if (input_ && !IsSpentCache() && !HasNothingToSelect()) {
      const Call call(ledger_.get(), context);
      TF_RETURN_IF_ERROR(input_->GetNext(context, element, end));
    }
    has_ended_ = *end;
    if (*end) return Status();
    ++delivered_;
    dataset()->Finish(mark().role == Mark::kKey ? NextKey() : Place{}, element);
    return Status();
  }

  // The input goes first. A thread that reads ahead may then hand a ledger back
  // too early for this checkpoint, which is harmless, but never too late.
  Status SaveInternal(data::SerializationContext* context,
                      data::IteratorStateWriter* writer) override {
    if (input_) {
      const Call call(ledger_.get());
      TF_RETURN_IF_ERROR(SaveInput(context, writer, input_));
    }
    std::vector<int64_t> state = {delivered_, has_ended_, forks_, input_form_};
    ledger_->Save(&state);
    Tensor saved(DT_INT64, {static_cast<Int>(state.size())});
    std::copy(state.begin(), state.end(), saved.flat<Int>().data());
    return writer->WriteTensor(StateKey(), saved);
  }

  Status RestoreInternal(IteratorContext* context,
                         IteratorStateReader* reader) override {
    Call call(ledger_.get());
    call.is_restoring = true;
    std::vector<int64_t> state = {0, false, 0, FormWithNoMarker(reader)};
    const bool was_saved = reader->Contains(StateKey());
    call.has_saved_ledger = was_saved;
    if (was_saved) TF_RETURN_IF_ERROR(RestoreLedger(reader, &state));
    if (state[3] != input_form_) {
      TF_RETURN_IF_ERROR(MakeInput(context, static_cast<InputForm>(state[3])));
    }
    delivered_ = state[0];
    has_ended_ = state[1];
    if (input_) {
      const Status status = RestoreInput(context, reader, input_);
      if (!status.ok() && !IsSpentCache()) return status;
    }
    forks_ = state[2];
    if (was_saved) ledger_->RestoreCounts();
    return Status();
  }

 private:
  // +det.3 zipped a function's input with its keys. A pass that was saved so is
  // finished under those names.
  enum InputForm : int64_t { kPlain, kZipped, kZippedAndEnded };

  const Mark& mark() const { return dataset()->mark(); }

  // Old versions restore the contents of a cache that this iterator has filled,
  // and then fail to find their place in it. That place is the end.
  bool IsSpentCache() const {
    return has_ended_ && mark().role == Mark::kCache;
  }

  // Once restored, old versions forget which inputs had ended, and would never
  // end.
  bool HasNothingToSelect() const {
    return mark().role == Mark::kSelector && parent_ && parent_->children_ == 1;
  }

  std::string StateKey() const {
    return full_name("ledger_" + std::to_string(depth_));
  }

  Status MakeInput(IteratorContext* context, InputForm form) {
    input_.reset();
    input_form_ = form;
    if (form == kZippedAndEnded) return Status();
    const Call call(ledger_.get());
    const char* zip = input_form_ == kZipped ? "::Zip[0]" : "";
    return dataset()->input()->MakeIterator(context, this, input_prefix_ + zip,
                                            &input_);
  }

  InputForm FormWithNoMarker(IteratorStateReader* reader) const {
    if (mark().role != Mark::kKey) return kPlain;
    const std::string zip = input_prefix_ + "::Zip";
    if (HasKey(reader, zip + "[1]::Concatenate", "i")) return kZipped;
    return HasKey(reader, zip, "input_impls_empty") ? kZippedAndEnded : kPlain;
  }

  Status RestoreLedger(IteratorStateReader* reader,
                       std::vector<int64_t>* state) {
    Tensor saved;
    TF_RETURN_IF_ERROR(reader->ReadTensor(StateKey(), &saved));
    const size_t own = state->size();
    if (saved.dtype() == DT_INT64) {
      const Int* numbers = saved.flat<Int>().data();
      state->assign(numbers, numbers + saved.NumElements());
    }
    if (state->size() < own ||
        !ledger_->Restore(state->data() + own, state->size() - own)) {
      return errors::FailedPrecondition(
          "This iterator was saved from a pipeline with another number of "
          "shuffles and random functions.");
    }
    return Status();
  }

  // The workers of a pipeline that is sharded further on must draw alike.
  Place NextKey() {
    Place place = ledger_->Take(mark().value);
    if (ledger_->worker() != 0 &&
        input_prefix_.find("::Shard") == std::string::npos) {
      place.iterator = Mix(place.iterator, ledger_->worker());
    }
    return place;
  }

  // Counts an interleave's datasets from 1, and gives 0 for its input. A
  // parallel one opens them in any order, but puts the count in their names.
  int64_t ForkFor(const std::string& name) {
    if (mark().role != Mark::kInterleave) return 0;
    const size_t word = name.find(mark().value ? "FlatMap" : "Interleave",
                                  input_prefix_.size());
    const size_t after = name.find_first_of("[:", word);
    if (after == std::string::npos || name[after] != '[') return 0;
    const bool is_serial = name[word - 1] == ':';
    return is_serial ? ++forks_ : std::atoll(&name[after + 1]) + 1;
  }

  // Old versions' zip drops its later inputs once the first has ended. If they
  // are as long, they must be handed back as that one is.
  void LookForEnd() {
    const Call* call = Call::innermost;
    const auto is_unsure = [](const Source& source) {
      return source.pace > 1 || source.pace == Source::kUnknown;
    };
    if (has_ended_ || !parent_ || !call || !call->context ||
        call->ledger != parent_->ledger_.get() ||
        std::none_of(mark().sources.begin(), mark().sources.end(), is_unsure)) {
      return;
    }
    std::vector<Tensor> element;
    bool end = false;
    const Call inner(ledger_.get(), call->context);
    has_ended_ = input_->GetNext(call->context, &element, &end).ok() && end;
  }

  const std::string input_prefix_;
  Iterator* parent_ = nullptr;
  int depth_ = 0;  // Among markers that are stacked, and so have one name.
  std::unique_ptr<Ledger> ledger_;
  std::unique_ptr<IteratorBase> input_;
  InputForm input_form_ = kPlain;
  std::atomic<bool> has_ended_{false};
  std::atomic<int64_t> delivered_{0}, forks_{0}, children_{0};
};

}  // namespace

Marker::Marker(data::DatasetContext context, const DatasetBase* input,
               Mark mark, std::vector<Tensor> kept)
    : ForwardingDataset(std::move(context), input),
      mark_(std::move(mark)),
      kept_(std::move(kept)),
      types_(input->output_dtypes()),
      shapes_(input->output_shapes()) {
  if (mark_.role == Mark::kKey) {
    types_.push_back(DT_INT64);
    shapes_.push_back(PartialTensorShape({2}));
  } else if (mark_.role == Mark::kStrip) {
    types_.pop_back();
    shapes_.pop_back();
  }
}

void Marker::Finish(Place place, std::vector<Tensor>* element) const {
  if (mark_.role == Mark::kKey) {
    element->emplace_back(DT_INT64, TensorShape({2}));
    Int* key = element->back().flat<Int>().data();
    key[0] = place.position;
    key[1] = place.position + Mix(place.iterator, 0);
  } else if (mark_.role == Mark::kStrip) {
    element->pop_back();
  }
}

std::unique_ptr<IteratorBase> Marker::MakeIteratorInternal(
    const std::string& prefix) const {
  return std::unique_ptr<IteratorBase>(new Iterator(this, prefix));
}

Status Marker::AsGraphDefInternal(data::SerializationContext* context,
                                  DatasetGraphDefBuilder* builder,
                                  Node** node) const {
  const std::vector<int64_t> numbers = mark_.Numbers();
  AttrValue attribute;
  builder->BuildAttrValue(std::vector<Int>(numbers.begin(), numbers.end()),
                          &attribute);
  // A copy, since stock makes no iterator for a dataset with that op's name.
  auto* renamed = new Marker(data::DatasetContext({StockOp(), node_name()}),
                             input(), mark_, {});
  const core::ScopedUnref unref(renamed);
  return renamed->AddNode(context, builder, kMarkAttribute, attribute, node);
}

Caller CallerOf(int64_t id) {
  const Call* call = Call::innermost;
  if (!call || !call->ledger->mark().Find(id)) return {};
  return {call->ledger, call->is_restoring, call->has_saved_ledger};
}

}  // namespace deterministic
}  // namespace tensorflow
