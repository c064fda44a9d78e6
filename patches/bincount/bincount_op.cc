#include "tensorflow/core/kernels/deterministic/ops/bincount_op.h"

#include "tensorflow/core/kernels/deterministic/math/bins_cpu.h"
#include "tensorflow/core/kernels/deterministic/math/bins_gpu.h"
#include "tensorflow/core/kernels/deterministic/ops/op_scatter.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct Bins {
  static void Run(OpKernelContext* context, const Destinations& to,
                  bool is_binary, Dropped* dropped) {
    Tensor* output = context->mutable_output(0);
    const Tensor& weights = context->input(2);
    if (!is_binary && weights.NumElements() > 0) {
      *dropped = ScatterRows(context, to, weights, nullptr, output);
    } else if (to.total() > 0) {
      AnyDevice device(context);
      Counts counts;
      *dropped = CountItems(device, to, &counts);
      device.ForEachCell(1, to.total(),
                         StoreCounts<T>{counts, is_binary, DataOf<T>(*output)});
    }
  }
};

// `dims` is the output's shape, less its last axis.
void FillBins(OpKernelContext* context, Dims dims, bool is_binary) {
  const Indices values = IndicesOf(context->input(0));
  const Tensor& weights = context->input(2);
  OP_REQUIRES_OK(context, CheckElements("size", context->input(1), {}));
  const int64_t bins = IntegerAt(context->input(1), 0);
  OP_REQUIRES(
      context, bins >= 0,
      errors::InvalidArgument("size (", bins, ") must be non-negative"));
  OP_REQUIRES(
      context,
      weights.NumElements() == 0 || weights.NumElements() == values.count,
      WrongShape("weights", weights, "be empty or match the values"));

  const Destinations to{values, dims.empty() ? 1 : dims[0], bins};
  dims.push_back(bins);
  Tensor* output = nullptr;
  OP_REQUIRES_OK(context, AllocateOutput(context, dims, &output));
  Dropped dropped = Dropped::Any();
  Dispatch<Bins, Types<DT_INT32, DT_FLOAT>,
           Types<DT_INT32, DT_FLOAT, DT_DOUBLE>>(context, weights.dtype(), to,
                                                 is_binary, &dropped);
  if (!dropped.has_negative()) return;
  OP_REQUIRES_OK(context, CheckIndices(context, "values", values, 0, kNoMost));
}

}  // namespace

void Bincount(OpKernelContext* context) { FillBins(context, {}, false); }

void DenseBincount(OpKernelContext* context, bool binary_output) {
  const Tensor& values = context->input(0);
  const Tensor& weights = context->input(2);
  OP_REQUIRES(context, values.dims() <= 2,
              WrongShape("input", values, "be at most rank 2"));
  if (weights.NumElements() > 0) {
    const auto check = values.dims() == 2 ? CheckShape : CheckElements;
    OP_REQUIRES_OK(context, check("weights", weights, values.shape()));
  }
  Dims rows;
  if (values.dims() == 2) rows.push_back(values.dim_size(0));
  FillBins(context, rows, binary_output);
}

}  // namespace deterministic
}  // namespace tensorflow
