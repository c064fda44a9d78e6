// The GPU entry point of SparseMatrixMatMul.

#include "tensorflow/core/kernels/deterministic/gpu.h"
#include "tensorflow/core/kernels/deterministic/linalg/csr.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(csr_coordinates, ForEachKernel<ListCoordinates>)

}  // namespace deterministic
}  // namespace tensorflow
