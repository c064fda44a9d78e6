// The GPU entry points of SparseTensorDenseMatMul.

#include "tensorflow/core/kernels/deterministic/linalg/sparse_matmul.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"
#include "tensorflow/core/kernels/deterministic/scatter_gpu.h"

namespace tensorflow {
namespace deterministic {

#define ENTRIES(name, T, parts)                                       \
  GPU_ENTRY(name##_adjoint, ForEachCellKernel<TakeAdjoint<T, parts>>) \
  GPU_SCATTER_ENTRIES(name, ScaledRows<T, parts>, T)

ENTRIES(sparse_matmul_f16, Half, 1)
ENTRIES(sparse_matmul_bf16, BFloat16, 1)
ENTRIES(sparse_matmul_f32, float, 1)
ENTRIES(sparse_matmul_f64, double, 1)
ENTRIES(sparse_matmul_c64, float, 2)
ENTRIES(sparse_matmul_c128, double, 2)

}  // namespace deterministic
}  // namespace tensorflow
