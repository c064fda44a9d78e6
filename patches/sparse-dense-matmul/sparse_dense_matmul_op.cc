#include "tensorflow/core/kernels/deterministic/ops/sparse_dense_matmul_op.h"

#include <atomic>

#include "tensorflow/core/kernels/deterministic/linalg/sparse_matmul.h"
#include "tensorflow/core/kernels/deterministic/ops/op_scatter.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/scatter_cpu.h"
#include "tensorflow/core/kernels/deterministic/scatter_gpu.h"

namespace tensorflow {
namespace deterministic {
namespace {

template <int kParts>
struct Product {
  template <typename AnyDevice, typename T>
  struct Op {
    static void Run(OpKernelContext* context, const SparseProduct& product,
                    bool* is_in_bounds) {
      std::atomic<bool> has_stray(false);
      const int64_t width = product.output->dim_size(1) * kParts;
      const ScaledRows<T, kParts> terms{
          DataOf<const T>(product.values),
          product.conjugates,
          product.dense_row,
          DataOf<const T>(product.dense),
          product.dense.dim_size(product.adjoint_dense),
          width,
          &has_stray};
      AnyDevice device(context);
      const Dropped dropped =
          SparseMatMul(device, product.to, terms, product.adjoint_dense,
                       DataOf<T>(*product.output));
      *is_in_bounds = !has_stray && !dropped.has_any();
    }
  };
};

// Programs match on the words of this message.
Status CheckColumn(OpKernelContext* context, const char* axis, Indices indices,
                   int column, int64_t size) {
  const int64_t i = FirstStray(context, indices, 0, size - 1);
  if (i < 0) return Status();
  return errors::InvalidArgument(axis, " (", indices[i], ") from index[", i,
                                 ",", column, "] out of bounds (>=", size, ")");
}

}  // namespace

bool Multiply(OpKernelContext* context, const SparseProduct& product) {
  const DataType type = product.dense.dtype();
  bool is_in_bounds = false;
  if (DataTypeIsComplex(type)) {
    Dispatch<Product<2>::Op, Types<DT_FLOAT, DT_DOUBLE>>(
        context, RealType(type), product, &is_in_bounds);
  } else {
    Dispatch<Product<1>::Op, Floats>(context, type, product, &is_in_bounds);
  }
  return is_in_bounds;
}

void SparseTensorDenseMatMul(OpKernelContext* context, bool adjoint_a,
                             bool adjoint_b) {
  const Tensor& indices = context->input(0);
  const Tensor& values = context->input(1);
  const Tensor& a_shape = context->input(2);
  const Tensor& b = context->input(3);
  OP_REQUIRES(context, values.dims() == 1,
              WrongShape("a_values", values, "be a vector"));
  OP_REQUIRES_OK(context,
                 CheckShape("a_indices", indices, {values.dim_size(0), 2}));
  OP_REQUIRES_OK(context, CheckVector("a_shape", a_shape, 2));
  OP_REQUIRES(context, b.dims() == 2, WrongShape("b", b, "be a matrix"));

  const int64_t rows = IntegerAt(a_shape, adjoint_a);
  const int64_t inner = IntegerAt(a_shape, !adjoint_a);
  OP_REQUIRES(context, b.dim_size(adjoint_b) == inner,
              WrongShape("b", b, "have the inner dimension of a, ", inner));
  Tensor* output = nullptr;
  OP_REQUIRES_OK(
      context,
      AllocateOutput(context, {rows, b.dim_size(!adjoint_b)}, &output));
  if (output->NumElements() == 0) return;

  Destinations to{IndicesOf(indices, adjoint_a), 1, rows};
  Indices dense_row = IndicesOf(indices, !adjoint_a);
  if (inner == 0) to.ids.count = dense_row.count = 0;
  const SparseProduct product{to, dense_row, values, adjoint_a,
                              b,  adjoint_b, output};
  if (Multiply(context, product)) return;
  OP_REQUIRES_OK(context,
                 CheckColumn(context, "k", dense_row, !adjoint_a, inner));
  OP_REQUIRES_OK(context, CheckColumn(context, "m", to.ids, adjoint_a, rows));
}

}  // namespace deterministic
}  // namespace tensorflow
