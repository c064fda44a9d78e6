#include "tensorflow/core/kernels/deterministic/ops/bincount_op.h"

#include "tensorflow/core/kernels/deterministic/math/bins.h"
#include "tensorflow/core/kernels/deterministic/ops/op_scatter.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <typename AnyDevice, typename T>
struct Bins {
  static void Run(OpKernelContext* context, const Destinations& to,
                  bool is_binary) {
    Tensor* output = context->mutable_output(0);
    Tensor weights = context->input(2);
    AnyDevice device(context);
    if (is_binary || weights.NumElements() == 0) {
      OP_REQUIRES_OK(context,
                     context->allocate_temp(output->dtype(), {}, &weights));
      device.ForEach(1, SetToOne<T>{DataOf<T>(weights)});
    }
    ScatterRows(context, to, weights, nullptr, output);
    if (is_binary) {
      device.ForEachCell(1, to.total(), CapAtOne<T>{DataOf<T>(*output)});
    }
  }
};

// `dims` is the output's shape, less its last axis.
void Count(OpKernelContext* context, Dims dims, bool is_binary) {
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
  OP_REQUIRES_OK(context, CheckIndices(context, "values", values, 0, kNoMost));

  const Destinations to{values, dims.empty() ? 1 : dims[0], bins};
  dims.push_back(bins);
  Tensor* output = nullptr;
  OP_REQUIRES_OK(context, AllocateOutput(context, dims, &output));
  Dispatch<Bins, Types<DT_INT32, DT_FLOAT>,
           Types<DT_INT32, DT_FLOAT, DT_DOUBLE>>(context, weights.dtype(), to,
                                                 is_binary);
}

}  // namespace

void Bincount(OpKernelContext* context) { Count(context, {}, false); }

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
  Count(context, rows, binary_output);
}

}  // namespace deterministic
}  // namespace tensorflow
