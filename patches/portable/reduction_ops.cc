// Reductions and softmax, by the fixed tree.

#include <limits>
#include <vector>

#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/portable/call.h"
#include "tensorflow/core/kernels/deterministic/portable/functions.h"
#include "tensorflow/core/kernels/deterministic/portable/sums.h"

namespace tensorflow {
namespace deterministic {
namespace {

struct Times {
  template <typename T>
  static T Identity() {
    return 1;
  }
  template <typename T>
  static T Combine(T a, T b) {
    return a * b;
  }
};

// NaN wins.
template <int kSign>
struct Extreme {
  template <typename T>
  static T Identity() {
    return -kSign * std::numeric_limits<T>::infinity();
  }
  template <typename T>
  static T Combine(T a, T b) {
    return ((kSign > 0 ? b > a : b < a) | (b != b)) ? b : a;
  }
};

// Reduces the last two runs of reduced axes at once, until none is left.
template <typename Operation, typename T>
const T* ReduceAxes(Cpu& cpu, const T* data, Dims dims,
                    std::vector<bool> is_reduced) {
  for (bool is_done = false; !is_done;) {
    const auto take = [&](bool reduced) {
      int64_t size = 1;
      while (!dims.empty() &&
             (is_reduced.back() == reduced || dims.back() == 1)) {
        size *= dims.back();
        dims.pop_back();
        is_reduced.pop_back();
      }
      return size;
    };
    TreeShape shape{1, 1, 1, take(true)};
    shape.channels = take(false);
    shape.outer = take(true);
    is_done = true;
    for (size_t i = 0; i < dims.size(); ++i) {
      shape.groups *= dims[i];
      is_done &= !is_reduced[i];
    }
    if (shape.terms() == 0) shape = {shape.groups, 0, shape.channels, 1};
    if (shape.terms() != 1) {
      data = Reduce(cpu, shape, Stored<T, Operation>{data, shape.group_size()});
    }
    dims.push_back(shape.channels);
    is_reduced.push_back(false);
  }
  return data;
}

template <typename Operation, bool kAverages = false>
class Reduction {
 public:
  explicit Reduction(OpKernelConstruction* node)
      : keeps_dims_(Attribute<bool>(node, "keep_dims")) {}

  template <typename T>
  Status Run(Call& call) const {
    const Dims dims = DimsOf(call[0]);
    const int64_t rank = dims.size();
    std::vector<bool> is_reduced(rank);
    for (int64_t i = 0; i < call[1].NumElements(); ++i) {
      const int64_t axis = IntegerAt(call[1], i);
      if (axis < -rank || axis >= rank) {
        return errors::InvalidArgument("Invalid reduction dimension (", axis,
                                       " for input with ", rank,
                                       " dimension(s)");
      }
      is_reduced[(axis + rank) % rank] = true;
    }
    Dims kept;
    int64_t terms = 1, count = 1;
    for (int64_t axis = 0; axis < rank; ++axis) {
      (is_reduced[axis] ? terms : count) *= dims[axis];
      if (!is_reduced[axis]) kept.push_back(dims[axis]);
      if (is_reduced[axis] && keeps_dims_) kept.push_back(1);
    }
    T* out = call.Output<T>(0, kept);
    if (count == 0) return Status();
    const T* sums =
        ReduceAxes<Operation>(call.cpu, call.Input<T>(0), dims, is_reduced);
    const T divisor = terms;
    call.cpu.ForEachCell(1, count, [=](int64_t, int64_t i) {
      out[i] = kAverages ? sums[i] / divisor : sums[i];
    });
    return Status();
  }

 private:
  const bool keeps_dims_;
};

Portable<Reduction<Plus>> sum{"Sum"};
Portable<Reduction<Plus, true>> mean{"Mean"};
Portable<Reduction<Times>> prod{"Prod"};
Portable<Reduction<Extreme<1>>> max{"Max"};
Portable<Reduction<Extreme<-1>>> min{"Min"};

class BiasAddGrad {
 public:
  explicit BiasAddGrad(OpKernelConstruction* node)
      : has_channels_first_(HasChannelsFirst(node)) {}

  template <typename T>
  Status Run(Call& call) const {
    const Tensor& grad = call[0];
    if (grad.dims() < 2)
      return WrongShape("out_backprop", grad, "be at least 2-D");
    const TreeShape shape =
        AlongAxis(grad, has_channels_first_ ? 1 : grad.dims() - 1);
    const T* sums = Reduce(call.cpu, shape, Stored<T>{call.Input<T>(0), 0});
    call.cpu.ForEach(shape.channels,
                     NarrowSums<T>{sums, call.Output<T>(0, {shape.channels})});
    return Status();
  }

 private:
  const bool has_channels_first_;
};

Portable<BiasAddGrad> bias_add_grad{"BiasAddGrad"};

struct L2Loss : NoAttributes {
  using NoAttributes::NoAttributes;

  template <typename T>
  Status Run(Call& call) const {
    const T* x = call.Input<T>(0);
    T* out = call.Output<T>(0, {});
    const T* sum =
        SumOfTerms<T>(call.cpu, {1, 1, 1, call[0].NumElements()},
                      [=](Place at) { return x[at.element] * x[at.element]; });
    call.cpu.ForEach(1, [=](int64_t) { *out = *sum / 2; });
    return Status();
  }
};

Portable<L2Loss> l2_loss{"L2Loss"};

template <bool kIsLog>
struct Softmax : NoAttributes {
  using NoAttributes::NoAttributes;

  template <typename T>
  Status Run(Call& call) const {
    const Tensor& logits = call[0];
    if (logits.dims() < 1) return WrongShape("logits", logits, "have an axis");
    const T* x = call.Input<T>(0);
    T* out = call.OutputOver<T>(0);
    if (logits.NumElements() == 0) return Status();
    const int64_t classes = logits.dim_size(logits.dims() - 1);
    const int64_t rows = logits.NumElements() / classes;
    Cpu& cpu = call.cpu;
    const TreeShape shape{1, 1, rows, classes};
    const T* most = Reduce(cpu, shape, Stored<T, Extreme<1>>{x, 0});
    const T* sums;
    if (kIsLog) {
      T* exps = cpu.Allocate<T>(rows * classes);
      Exps(cpu, shape, x, most, exps);
      sums = Reduce(cpu, shape, Stored<T>{exps, 0});
    } else {
      Exps(cpu, shape, x, most, out);
      sums = Reduce(cpu, shape, Stored<T>{out, 0});
    }
    T* totals = cpu.Allocate<T>(rows);
    cpu.ForEachCell(1, rows, [=](int64_t, int64_t row) {
      totals[row] = kIsLog ? portable::Log(sums[row]) : sums[row];
    });
    cpu.ForEachCell(rows, classes, [=](int64_t row, int64_t column) {
      const int64_t i = row * classes + column;
      out[i] = kIsLog ? x[i] - most[row] - totals[row] : out[i] / totals[row];
    });
    return Status();
  }

  template <typename T>
  static void Exps(Cpu& cpu, TreeShape shape, const T* x, const T* most,
                   T* to) {
    cpu.ForEachCell(shape.channels, shape.inner,
                    [=](int64_t row, int64_t column) {
                      const int64_t i = row * shape.inner + column;
                      to[i] = portable::Exp(x[i] - most[row]);
                    });
  }
};

Portable<Softmax<false>> softmax{"Softmax"};
Portable<Softmax<true>> log_softmax{"LogSoftmax"};

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
