#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>
#include <limits>

#include "absl/status/status.h"
#include "tensorflow/core/framework/bounds_check.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"
#include "tensorflow/core/framework/tensor_types.h"
#include "tensorflow/core/kernels/gpu_ordered_scatter.cu.h"
#include "tensorflow/core/kernels/sparse_tensor_dense_matmul_op.h"
#include "tensorflow/core/kernels/sparse_tensor_dense_matmul_op_deterministic.h"

namespace tensorflow {
namespace functor {
namespace {

// One of the two indices of each nonzero.
template <typename Tindices>
struct IndexOfNonzero {
  __device__ int64_t operator()(int64_t nonzero) const {
    return first[2 * nonzero];
  }

  const Tindices* first;
};

template <typename T, typename Tindices>
struct Product {
  using Tsum = typename SumType<T>::type;

  __device__ Tsum operator()(int nonzero, int col) const {
    const int64_t k = inner_index(nonzero);
    // The atomic kernel cannot raise an error either, and also gives NaN.
    if (!FastBoundsCheck(k, inner_size)) return nan;
    const T a_value = a_values[nonzero];
    const T b_value = adjoint_b ? b[col * inner_size + k] : b[k * width + col];
    return static_cast<Tsum>(adjoint_a ? Eigen::numext::conj(a_value)
                                       : a_value) *
           static_cast<Tsum>(adjoint_b ? Eigen::numext::conj(b_value)
                                       : b_value);
  }

  IndexOfNonzero<Tindices> inner_index;
  const T* a_values;
  const T* b;
  int64_t inner_size;
  int64_t width;
  bool adjoint_a;
  bool adjoint_b;
  Tsum nan =
      Tsum(1) *
      std::numeric_limits<typename Eigen::NumTraits<Tsum>::Real>::quiet_NaN();
};

}  // namespace

template <typename T, typename Tindices>
absl::Status DeterministicSparseTensorDenseMatMul<T, Tindices>::operator()(
    OpKernelContext* ctx, typename TTypes<Tindices>::ConstMatrix a_indices,
    typename TTypes<T>::ConstVec a_values, bool adjoint_a,
    typename TTypes<T>::ConstMatrix b, bool adjoint_b,
    typename TTypes<T>::Matrix out) {
  const IndexOfNonzero<Tindices> row{a_indices.data() + (adjoint_a ? 1 : 0)};
  const IndexOfNonzero<Tindices> inner{a_indices.data() + (adjoint_a ? 0 : 1)};
  const Product<T, Tindices> product{inner,
                                     a_values.data(),
                                     b.data(),
                                     b.dimension(adjoint_b ? 1 : 0),
                                     out.dimension(1),
                                     adjoint_a,
                                     adjoint_b};
  return GpuOrderedScatterSum(ctx, a_values.size(), out.dimension(0),
                              out.dimension(1), row, product, out.data());
}

#define DEFINE_GPU_SPECS(T)                                         \
  template struct DeterministicSparseTensorDenseMatMul<T, int32_t>; \
  template struct DeterministicSparseTensorDenseMatMul<T, int64_t>;
TF_CALL_half(DEFINE_GPU_SPECS);
TF_CALL_float(DEFINE_GPU_SPECS);
TF_CALL_double(DEFINE_GPU_SPECS);
TF_CALL_COMPLEX_TYPES(DEFINE_GPU_SPECS);
#undef DEFINE_GPU_SPECS

}  // namespace functor
}  // namespace tensorflow

#endif  // GOOGLE_CUDA
