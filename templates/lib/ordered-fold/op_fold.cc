#include "tensorflow/core/kernels/deterministic/ops/op_fold.h"

#include "tensorflow/core/kernels/deterministic/fold_cpu.h"
#include "tensorflow/core/kernels/deterministic/fold_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename T>
Folding<T> FoldingOf(const Destinations& to, const Tensor& data,
                     const Tensor& output) {
  const int64_t width = CountOf<T>(output) / to.rows;
  return {DataOf<const T>(data), CountOf<T>(data) == width ? 0 : width,
          DataOf<T>(output), width};
}

template <typename AnyDevice, typename T>
struct Compute {
  static void Run(OpKernelContext* context, Update update,
                  const Destinations& to, const Tensor& data,
                  const Tensor& output) {
    AnyDevice device(context);
    Fold(device, update, to, FoldingOf<T>(to, data, output));
  }
};

template <typename AnyDevice, typename Word>
struct Move {
  static void Run(OpKernelContext* context, const Destinations& to,
                  const Tensor& data, const Tensor& output) {
    AnyDevice device(context);
    Replace(device, to, FoldingOf<Word>(to, data, output));
  }
};

template <typename AnyDevice, typename T>
struct Ones {
  static void Run(OpKernelContext* context, const Tensor& output) {
    AnyDevice(context).ForEachCell(1, output.NumElements(),
                                   FillWithOnes<T>{DataOf<T>(output)});
  }
};

}  // namespace

void FoldRows(OpKernelContext* context, Update update, const Destinations& to,
              const Tensor& data, Tensor* output) {
  if (output->NumElements() == 0) return;
  if (update == Update::kReplace) {
    const DataType word = DataTypeSize(data.dtype()) < 4 ? DT_UINT8 : DT_UINT32;
    Dispatch<Move, Types<DT_UINT8, DT_UINT32>>(context, word, to, data,
                                               *output);
  } else {
    Dispatch<Compute, Floats>(context, RealType(data.dtype()), update, to, data,
                              *output);
  }
}

void SetToOnes(OpKernelContext* context, Tensor* output) {
  Dispatch<Ones, Floats>(context, output->dtype(), *output);
}

}  // namespace deterministic
}  // namespace tensorflow
