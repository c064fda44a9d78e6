// A marker is a dataset that passes its input's elements on, and keeps a
// ledger. Its input is checkpointed under the names that it would have with no
// marker. In a graph it is a stock op that changes nothing, with one more
// attribute, so that stock's rewrites and stock wheels see through it.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tensorflow/core/kernels/deterministic/random/forwarding_dataset.h"
#include "tensorflow/core/kernels/deterministic/random/ledger.h"

namespace tensorflow {
namespace deterministic {

constexpr char kMarkAttribute[] = "_samebits_mark";

class Marker : public ForwardingDataset {
 public:
  // It keeps the tensors `kept` alive.
  Marker(data::DatasetContext context, const DatasetBase* input, Mark mark,
         std::vector<Tensor> kept);

  const Mark& mark() const { return mark_; }

  const DataTypeVector& output_dtypes() const override { return types_; }

  const std::vector<PartialTensorShape>& output_shapes() const override {
    return shapes_;
  }

  std::string DebugString() const override { return input()->DebugString(); }

  // Adds or drops the key, if that is its role. A key is two numbers: one that
  // a new iterator replays, and one that it does not.
  void Finish(Place place, std::vector<Tensor>* element) const;

 protected:
  void FinishElementAt(Int index, std::vector<Tensor>* element) const override {
    Finish({0, index}, element);
  }

  std::unique_ptr<data::IteratorBase> MakeIteratorInternal(
      const std::string& prefix) const override;

  Status AsGraphDefInternal(data::SerializationContext* context,
                            DatasetGraphDefBuilder* builder,
                            Node** node) const override;

 private:
  const Mark mark_;
  const std::vector<Tensor> kept_;
  DataTypeVector types_;
  std::vector<PartialTensorShape> shapes_;
};

// The innermost marker that this thread is calling through.
struct Caller {
  Ledger* ledger;  // Null unless it lists the source that asks.
  bool is_restoring;
  bool has_saved_ledger;
};

Caller CallerOf(int64_t id);

}  // namespace deterministic
}  // namespace tensorflow
