#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/framework/tensor_types.h"
#include "tensorflow/core/kernels/gpu_ordered_scatter.cu.h"
#include "tensorflow/core/kernels/scatter_functor_gpu.cu.h"
#include "tensorflow/core/kernels/scatter_op_deterministic.h"

namespace tensorflow {
namespace functor {
namespace {

template <typename Index>
struct RowOfUpdate {
  __device__ int64_t operator()(int item) const { return indices[item]; }

  const Index* indices;
};

template <typename T, scatter_op::UpdateOp op>
struct ApplyUpdates {
  __device__ void operator()(int64_t row, int col, const int* item,
                             const int* end) const {
    for (; item != end; ++item) {
      const T update = updates[is_scalar ? 0 : *item * width + col];
      scatter_op_gpu::ScatterOpKernelBody<T, op>()(params + row * width + col,
                                                   update);
    }
  }

  T* params;
  const T* updates;
  int64_t width;
  bool is_scalar;
};

}  // namespace

template <typename T, typename Index, scatter_op::UpdateOp op>
absl::Status DeterministicScatter<T, Index, op>::operator()(
    OpKernelContext* context, const Tensor& indices, const Tensor& updates,
    typename TTypes<T>::Matrix params) {
  const int64_t width = params.dimension(1);
  return GpuOrderedScatter(
      context, indices.NumElements(), params.dimension(0), width,
      RowOfUpdate<Index>{indices.flat<Index>().data()},
      ApplyUpdates<T, op>{params.data(), updates.flat<T>().data(), width,
                          updates.dims() == 0});
}

#define DEFINE_GPU_SPECS_OP(T, op)                                            \
  template struct DeterministicScatter<T, int32_t, scatter_op::UpdateOp::op>; \
  template struct DeterministicScatter<T, int64_t, scatter_op::UpdateOp::op>;
#define DEFINE_GPU_SPECS(T)      \
  DEFINE_GPU_SPECS_OP(T, ASSIGN) \
  DEFINE_GPU_SPECS_OP(T, ADD)    \
  DEFINE_GPU_SPECS_OP(T, SUB)    \
  DEFINE_GPU_SPECS_OP(T, MUL)    \
  DEFINE_GPU_SPECS_OP(T, DIV)    \
  DEFINE_GPU_SPECS_OP(T, MIN)    \
  DEFINE_GPU_SPECS_OP(T, MAX)
TF_CALL_GPU_NUMBER_TYPES(DEFINE_GPU_SPECS);
#undef DEFINE_GPU_SPECS
#undef DEFINE_GPU_SPECS_OP

}  // namespace functor
}  // namespace tensorflow

#endif  // GOOGLE_CUDA
