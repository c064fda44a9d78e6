// The GPU entry points of stable grouping.

#include "tensorflow/core/kernels/deterministic/group_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/gpu_entry.h"

namespace tensorflow {
namespace deterministic {

GPU_ENTRY(group_count_digits, CountDigits)
GPU_ENTRY(group_scan_digits, ScanDigits)
GPU_ENTRY(group_move_by_digit, MoveByDigit)
GPU_ENTRY(group_find_starts, ForEachKernel<FindGroupStart>)

}  // namespace deterministic
}  // namespace tensorflow
