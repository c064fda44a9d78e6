#include "tensorflow/core/kernels/deterministic/ops/add_n_op.h"

#include <numeric>
#include <vector>

#include "tensorflow/core/kernels/deterministic/math/add_n_cpu.h"
#include "tensorflow/core/kernels/deterministic/math/add_n_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct Add {
  static void Run(OpKernelContext* context) {
    std::vector<const T*> addends(context->num_inputs());
    for (int i = 0; i < context->num_inputs(); ++i) {
      addends[i] = Input<T>(context, i);
    }
    AnyDevice device(context);
    AddInOrder(device, addends, CountOf<T>(context->input(0)),
               Output<T>(context, 0));
  }
};

}  // namespace

void AddN(OpKernelContext* context) {
  const Tensor& first = context->input(0);
  for (int i = 1; i < context->num_inputs(); ++i) {
    OP_REQUIRES_OK(context,
                   CheckShape("each input", context->input(i), first.shape()));
  }
  // Whichever input lends its buffer, the order stays.
  std::vector<int> inputs(context->num_inputs());
  std::iota(inputs.begin(), inputs.end(), 0);
  Tensor* output = nullptr;
  OP_REQUIRES_OK(context, context->forward_input_or_allocate_output(
                              inputs, 0, first.shape(), &output));
  Dispatch<Add, Floats>(context, RealType(first.dtype()));
}

}  // namespace deterministic
}  // namespace tensorflow
