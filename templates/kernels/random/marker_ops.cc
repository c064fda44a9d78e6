// The ops that make markers.

#include <cstring>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/deterministic/overlay/takeover.h"
#include "tensorflow/core/kernels/deterministic/random/marker.h"

namespace tensorflow {
namespace deterministic {
namespace {

class MarkerKernel : public data::UnaryDatasetOpKernel {
 public:
  explicit MarkerKernel(OpKernelConstruction* node)
      : UnaryDatasetOpKernel(node) {
    std::vector<Int> numbers;
    const char* name = node->HasAttr("mark") ? "mark" : kMarkAttribute;
    OP_REQUIRES_OK(node, node->GetAttr(name, &numbers));
    OP_REQUIRES(node, Mark::Parse({numbers.begin(), numbers.end()}, &mark_),
                errors::InvalidArgument("This dataset's mark is malformed."));
  }

 protected:
  void MakeDataset(OpKernelContext* context, data::DatasetBase* input,
                   data::DatasetBase** output) override {
    Mark mark = mark_;
    std::vector<Tensor> others;
    for (int i = 1; i < context->num_inputs(); ++i) {
      const Tensor& other = context->input(i);
      if (other.dtype() == DT_VARIANT) others.push_back(other);
      if (other.dtype() == DT_INT32 && other.NumElements() == 2) {
        std::memcpy(&mark.value, other.flat<int32_t>().data(), 8);
      }
    }
    *output = new Marker(name(), input, std::move(mark), std::move(others));
  }

 private:
  Mark mark_;
};

// Eager ops cannot be given an attribute that their definition lacks. `others`
// are variants to keep alive, or a key to use as the mark's value.
REGISTER_OP("SamebitsMarkerDataset")
    .Input("input_dataset: variant")
    .Input("others: Tothers")
    .Output("handle: variant")
    .Attr("mark: list(int)")
    .Attr("Tothers: list(type) >= 0")
    .SetShapeFn(shape_inference::ScalarShape);
REGISTER_KERNEL_BUILDER(Name("SamebitsMarkerDataset").Device(DEVICE_CPU),
                        MarkerKernel);

OpKernel* MarkerOrStock(OpKernelConstruction* node,
                        const std::function<OpKernel*()>& stock) {
  return node->HasAttr(kMarkAttribute) ? new MarkerKernel(node) : stock();
}

// No name skips it, since a saved graph may hold markers.
Takeover take("TakeDataset", "", MarkerOrStock);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
