#include "tensorflow/core/kernels/image/marker.h"
#include "tensorflow/core/kernels/scatter_functor.h"
#include "tensorflow/core/util/determinism.h"

namespace tensorflow {

template <scatter_op::UpdateOp op, typename Device = GPUDevice,
          typename T = double, typename Index = int64_t>
class ScatterUpdateOp : public OpKernel {
 public:
  explicit ScatterUpdateOp(OpKernelConstruction* c) : OpKernel(c) {
    if (std::is_same<Device, GPUDevice>::value) {
      OP_REQUIRES(c, !OpDeterminismRequired(),
                  errors::Unimplemented("No determinism in the miniature."));
    }
  }

  void Compute(OpKernelContext* c) override { DoCompute(c); }

  void DoCompute(OpKernelContext* c) {
    Tensor params = c->mutable_input(0, false);
    const Tensor &indices = c->input(1), &updates = c->input(2);
    auto params_flat = params.matrix<T>();
    c->forward_ref_input_to_ref_output(0, 0);
    TensorShapeUtils::IsScalar(updates.shape());
    DOES_NOT_COMPUTE(c);
  }
};

#define REGISTER(name, op) \
  REGISTER_ON(GPU, name, , ScatterUpdateOp<scatter_op::UpdateOp::op>)
REGISTER("ScatterUpdate", ASSIGN);
REGISTER("ScatterAdd", ADD);
REGISTER("ScatterSub", SUB);
REGISTER("ScatterMul", MUL);
REGISTER("ScatterDiv", DIV);
REGISTER("ScatterMin", MIN);
REGISTER("ScatterMax", MAX);

}  // namespace tensorflow
