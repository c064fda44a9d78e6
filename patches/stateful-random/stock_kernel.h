// Makes stock's kernel of a random op anew, with other seeds.

#pragma once

#include <cstdint>
#include <memory>

#include "tensorflow/core/framework/node_def.pb.h"
#include "tensorflow/core/framework/node_def_util.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace tensorflow {
namespace deterministic {

// A node with this attribute gets stock's kernel as it is.
constexpr char kStockAttribute[] = "_samebits_stock";

class StockKernels {
 public:
  StockKernels(OpKernelConstruction* construction, const NodeDef& node)
      : node_(node),
        device_type_(construction->device_type()),
        version_(construction->graph_def_version()) {}

  // If it is null, the call's status says why.
  std::unique_ptr<OpKernel> Make(OpKernelContext* context, int64_t seed,
                                 int64_t seed2) const {
    using Int = EnumToDataType<DT_INT64>::Type;
    NodeDef changes, node = node_;
    AddNodeAttr("seed", Int{seed}, &changes);
    AddNodeAttr("seed2", Int{seed2}, &changes);
    AddNodeAttr(kStockAttribute, true, &changes);
    // The fractional pools take no seed without it.
    if (HasNodeAttr(node, "deterministic")) {
      AddNodeAttr("deterministic", true, &changes);
    }
    node.MergeFrom(changes);
    Status status;
    DeviceBase* device = context->device();
    auto kernel = CreateOpKernel(device_type_, device, device->GetAllocator({}),
                                 node, version_, &status);
    if (status.ok()) return kernel;
    context->SetStatus(status);
    return nullptr;
  }

 private:
  const NodeDef node_;
  const DeviceType device_type_;
  const int version_;
};

}  // namespace deterministic
}  // namespace tensorflow
