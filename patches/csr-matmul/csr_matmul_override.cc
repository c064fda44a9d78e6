// Overrides SparseMatrixMatMul.

#include "tensorflow/core/framework/variant.h"
#include "tensorflow/core/framework/variant_tensor_data.h"
#include "tensorflow/core/kernels/deterministic/linalg/csr.h"
#include "tensorflow/core/kernels/deterministic/ops/op_scatter.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/ops/sparse_dense_matmul_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/kernels/deterministic/overlay/steps.h"

namespace tensorflow {
namespace deterministic {
namespace {

struct Form {
  bool transposes;
  bool conjugates;
};

// In the order in which a CSRSparseMatrix encodes itself. No wheel has its
// header. The first two are on the host.
struct Csr {
  Tensor shape, batch_starts, row_starts, columns, values;

  int rank() const { return shape.NumElements(); }
  int32_t batch() const { return batch_starts.NumElements() - 1; }
  int32_t height() const { return IntegerAt(shape, rank() - 2); }
  int32_t width() const { return IntegerAt(shape, rank() - 1); }
};

Status Unpack(const Tensor& input, Csr* csr) {
  TF_RETURN_IF_ERROR(CheckRank("a", input, 0));
  VariantTensorData parts;
  input.scalar<Variant>()().Encode(&parts);
  if (parts.type_name() != "tensorflow::CSRSparseMatrix") {
    return errors::InvalidArgument("a is not a CSRSparseMatrix");
  }
  *csr = {parts.tensors(0), parts.tensors(1), parts.tensors(2),
          parts.tensors(3), parts.tensors(4)};
  for (const int axis : {csr->rank() - 2, csr->rank() - 1}) {
    if (IntegerAt(csr->shape, axis) > INT32_MAX / Max(1, csr->batch())) {
      return errors::InvalidArgument(
          "a must have under 2^31 rows and columns, over its whole batch");
    }
  }
  return Status();
}

// A thread that takes whole rows need not search. If the indices were not
// sorted, some nonzeros may lie past the last row.
void ListByRows(OpKernelContext* context, const ListCoordinates& list) {
  OpCpu cpu(context);
  const int workers = cpu.WorkersFor(list.height, 2 * list.count);
  cpu.ParallelFor(workers, list.height + int64_t{1}, [&](int, int64_t row) {
    const ListCoordinates own = list;  // No store can change this one.
    const auto start = [&](int64_t at) {
      return Min<int64_t>(own.count,
                          at > own.height ? own.count : own.row_starts[at]);
    };
    const int64_t first = start(row);
    VectorFor(start(row + 1) - first,
              [=](int64_t i) { own.Write(first + i, row); });
  });
}

// Into the two rows of `coordinates`.
void List(OpKernelContext* context, const Csr& a, const Tensor& coordinates) {
  for (int32_t block = 0; block < a.batch(); ++block) {
    const int64_t first = IntegerAt(a.batch_starts, block);
    int32_t* rows = DataOf<int32_t>(coordinates) + first;
    const ListCoordinates list{
        DataOf<const int32_t>(a.row_starts) + block * (a.height() + int64_t{1}),
        DataOf<const int32_t>(a.columns) + first,
        IntegerAt(a.batch_starts, block + 1) - first,
        block,
        a.height(),
        a.width(),
        rows,
        rows + coordinates.dim_size(1)};
    if (IsOnCpu(context)) {
      ListByRows(context, list);
    } else {
      OpGpu(context).ForEach(list.count, list);
    }
  }
}

Tensor InForm(OpKernelContext* context, Tensor matrices, Form form) {
  const Steps run(context);
  if (form.conjugates && DataTypeIsComplex(matrices.dtype())) {
    matrices = run("Conj", {matrices});
  }
  if (!form.transposes) return matrices;
  return run("Transpose",
             {matrices,
              matrices.dims() == 2 ? HostInts({1, 0}) : HostInts({0, 2, 1})});
}

// A batch of matrices, one above the other.
Tensor Stacked(const Tensor& matrices) {
  const int64_t width = matrices.dim_size(matrices.dims() - 1);
  Tensor stacked;
  CHECK(stacked.CopyFrom(matrices, {matrices.NumElements() / width, width}));
  return stacked;
}

Status MatMul(OpKernelContext* context, Form of_a, Form of_b, Form of_output) {
  Csr a;
  TF_RETURN_IF_ERROR(Unpack(context->input(0), &a));
  TF_RETURN_IF_ERROR(CheckRank("b", context->input(1), a.rank()));
  const Tensor b = InForm(context, context->input(1), of_b);
  TF_RETURN_IF_ERROR(context->status());
  const int64_t height = of_a.transposes ? a.width() : a.height();
  const int64_t inner = of_a.transposes ? a.height() : a.width();
  if (b.dtype() != a.values.dtype() || b.dim_size(a.rank() - 2) != inner ||
      (a.rank() == 3 && b.dim_size(0) != a.batch())) {
    return WrongShape("b", context->input(1), "match a's type, batch of ",
                      a.batch(), " and inner dimension of ", inner);
  }

  TensorShape shape = b.shape();
  if (shape.dim_size(a.rank() - 1) >
      kNoMost / Max<int64_t>(1, height * a.batch())) {
    return errors::InvalidArgument("The output's element count overflows");
  }
  shape.set_dim(a.rank() - 2, height);
  Tensor product, coordinates;
  TF_RETURN_IF_ERROR(context->allocate_temp(b.dtype(), shape, &product));
  if (product.NumElements() > 0) {
    const int64_t count = IntegerAt(a.batch_starts, a.batch());
    TF_RETURN_IF_ERROR(
        context->allocate_temp(DT_INT32, {2, count}, &coordinates));
    List(context, a, coordinates);
    const auto axis = [&](bool second) {
      return Indices{DataOf<int32_t>(coordinates) + second * count, count, 1,
                     false};
    };
    Tensor output = Stacked(product);
    Multiply(context, {{axis(of_a.transposes), 1, output.dim_size(0)},
                       axis(!of_a.transposes),
                       a.values,
                       of_a.conjugates,
                       Stacked(b),
                       false,
                       &output});
  }
  context->set_output(0, InForm(context, product, of_output));
  return Status();
}

OpKernel* Make(OpKernelConstruction* node) {
  const auto is = [node](const char* name) {
    return Attribute<bool>(node, name);
  };
  const Form a{is("transpose_a") || is("adjoint_a"), is("adjoint_a")};
  const Form b{is("transpose_b") || is("adjoint_b"), is("adjoint_b")};
  const Form output{is("transpose_output"), is("conjugate_output")};
  // Otherwise each of stock's CPU threads owns whole rows.
  if (!a.transposes && node->device_type() == DeviceType(DEVICE_CPU)) {
    return nullptr;
  }
  return NewKernel(node, [=](OpKernelContext* context) {
    context->SetStatus(MatMul(context, a, b, output));
  });
}

KernelOverride ours("SparseMatrixMatMul", Make);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
