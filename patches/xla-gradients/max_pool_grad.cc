// The gradient of max pooling, with the plain 2-D CPU kernel's bits.
//
// A window is won by the first of its largest pixels. A NaN wins only as the
// window's first pixel. Each pixel then adds the gradients of the windows that
// it won, in their order. Winners are found one axis at a time, so the
// program's size grows with how much the windows overlap, and not with their
// area.
//
// A tensor's shape may be only a bound, as after a boolean mask. So indices are
// computed in the program, where XLA folds them if the sizes are static.

#include <cmath>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "tensorflow/core/kernels/deterministic/numeric.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/kernels/deterministic/xla/forms.h"

namespace tensorflow {
namespace deterministic {
namespace {

using Numbers = std::vector<int32_t>;

constexpr int32_t kNowhere = std::numeric_limits<int32_t>::max();

struct Axis {
  int number;
  int64_t pixels, taps, stride, windows;
  Tensor true_pixels, true_windows, padding;  // Scalars.

  // So many windows in a row include all that hold any one pixel.
  int64_t overlap() const { return Min(CeilDiv(taps, stride), windows); }
};

class Gradient {
 public:
  Gradient(OpKernelContext* context, std::vector<Axis> axes, bool is_same)
      : run_(context),
        axes_(std::move(axes)),
        image_(context->input(0)),
        grad_(context->input(2)) {
    for (Axis& axis : axes_) {
      const Tensor number = Scalar(run_, axis.number);
      axis.true_pixels = Take(run_, run_("Shape", {image_}), number, 0);
      axis.true_windows = Take(run_, run_("Shape", {grad_}), number, 0);
      const Tensor span =
          With("Add", With("Mul", axis.true_windows, axis.stride),
               axis.taps - axis.stride);
      const Tensor extra =
          With("Maximum", run_("Sub", {span, axis.true_pixels}), 0);
      axis.padding = is_same ? With("Div", extra, 2) : Scalar(run_, 0);
    }
  }

  Tensor Sum() {
    positions_ = Along(0, 1);
    for (const Axis& axis : axes_) {
      positions_ = run_("Add", {With("Mul", positions_, axis.pixels),
                                Along(axis.number, axis.pixels)});
    }
    sum_ = run_("ZerosLike", {image_});
    AddWins(0, Winners(), grad_);
    return sum_;
  }

 private:
  Tensor With(const char* op, const Tensor& tensor, int32_t number) const {
    return run_(op, {tensor, Scalar(run_, number)});
  }

  Tensor Counting(const TensorShape& shape) const {
    Numbers numbers(shape.num_elements());
    std::iota(numbers.begin(), numbers.end(), 0);
    return run_.Constant(HostInts(numbers, shape));
  }

  // Counts along one axis of an image, and broadcasts along the others.
  Tensor Along(int axis, int64_t count) const {
    TensorShape line;
    for (int i = 0; i < image_.dims(); ++i) line.AddDim(i == axis ? count : 1);
    return Counting(line);
  }

  Tensor Gather(const Tensor& from, const Tensor& indices,
                const Axis& axis) const {
    return Take(run_, from, indices, axis.number);
  }

  // A tap in the padding repeats the pixel at the edge.
  Tensor PixelsAt(const Axis& axis, const Tensor& windows,
                  const Tensor& taps) const {
    const Tensor padded =
        run_("Add", {With("Mul", windows, axis.stride), taps});
    const Tensor pixels = run_("Minimum", {run_("Sub", {padded, axis.padding}),
                                           With("Sub", axis.true_pixels, 1)});
    return With("Maximum", pixels, 0);
  }

  // For each pixel, the first of overlap() windows.
  Tensor FirstWindows(const Axis& axis) const {
    const Tensor padded = run_("Add", {Counting({axis.pixels}), axis.padding});
    const Tensor past =
        With("Maximum", With("Add", padded, axis.stride - axis.taps), 0);
    return With("Minimum", With("Div", past, axis.stride),
                axis.windows - axis.overlap());
  }

  Tensor Unless(const Tensor& is_out, const Tensor& positions) const {
    return run_("Maximum", {positions, With("Mul", run_.Cast(is_out, DT_INT32),
                                            kNowhere)});
  }

  // The position of the first of each window's largest values.
  Tensor FirstLargest(Tensor values) const {
    Tensor positions = positions_;
    for (const Axis& axis : axes_) {
      const Tensor pixels =
          PixelsAt(axis, Counting({axis.windows, 1}), Counting({axis.taps}));
      const Tensor taps = Scalar(run_, axis.number + 1);
      const Tensor spans = Gather(values, pixels, axis);
      values = run_("Max", {spans, taps});
      const Tensor loses =
          run_("Less", {spans, run_("ExpandDims", {values, taps})});
      positions =
          run_("Min", {Unless(loses, Gather(positions, pixels, axis)), taps});
    }
    return positions;
  }

  Tensor AtFirstPixels(Tensor values) const {
    for (const Axis& axis : axes_) {
      values = Gather(values,
                      PixelsAt(axis, Counting({axis.windows}), Scalar(run_, 0)),
                      axis);
    }
    return values;
  }

  // By the bits, since XLA's fast math takes IsNan to be false.
  Tensor IsNan(const Tensor& values) const {
    const Tensor bits =
        run_("Bitcast", {run_.Cast(values, DT_FLOAT)}, "type", DT_INT32);
    return With("Greater", With("BitwiseAnd", bits, 0x7fffffff), 0x7f800000);
  }

  Tensor Winners() const {
    const Tensor is_nan = IsNan(image_);
    const Tensor least =
        run_.Cast(run_.Constant(Tensor(-INFINITY)), image_.dtype());
    const Tensor values =
        run_("Select", {is_nan, run_("Add", {sum_, least}), image_});
    const Tensor first_nan = Unless(run_("LogicalNot", {AtFirstPixels(is_nan)}),
                                    AtFirstPixels(positions_));
    Tensor winners = run_("Minimum", {FirstLargest(values), first_nan});
    for (const Axis& axis : axes_) {
      winners = Unless(run_("GreaterEqual", {Along(axis.number, axis.windows),
                                             axis.true_windows}),
                       winners);
    }
    return winners;
  }

  // Along the axes before `done`, both tensors have an element for each pixel.
  void AddWins(size_t done, const Tensor& winners, const Tensor& grad) {
    if (done == axes_.size()) {
      const Tensor has_won = run_("Equal", {winners, positions_});
      sum_ = run_(
          "Add",
          {sum_, run_("Select", {has_won, grad, run_("ZerosLike", {grad})})});
      return;
    }
    const Axis& axis = axes_[done];
    const Tensor first = FirstWindows(axis);
    for (int64_t k = 0; k < axis.overlap(); ++k) {
      const Tensor windows = With("Add", first, k);
      AddWins(done + 1, Gather(winners, windows, axis),
              Gather(grad, windows, axis));
    }
  }

  const Steps run_;
  std::vector<Axis> axes_;
  const Tensor image_, grad_;
  Tensor positions_;  // They number the pixels of one image and channel.
  Tensor sum_;
};

Status MaxPoolGrad(OpKernelContext* context, int rank, Numbers size,
                   Numbers strides, bool is_same) {
  const Steps run(context);
  if (context->num_inputs() == 5) {
    TF_RETURN_IF_ERROR(CheckVector("ksize", context->input(3), rank));
    TF_RETURN_IF_ERROR(CheckVector("strides", context->input(4), rank));
    size = ValuesOf(run, context->input(3));
    strides = ValuesOf(run, context->input(4));
    TF_RETURN_IF_ERROR(context->status());
  }
  const Tensor& image = context->input(0);
  TF_RETURN_IF_ERROR(CheckRank("orig_input", image, rank));
  if (static_cast<int>(size.size()) != rank || strides.size() != size.size()) {
    return errors::InvalidArgument("ksize and strides need ", rank, " numbers");
  }
  std::vector<Axis> axes;
  TensorShape pooled;
  for (int i = 0; i < rank; ++i) {
    Axis axis{i, image.dim_size(i), size[i], strides[i]};
    if (axis.taps < 1 || axis.stride < 1) {
      return errors::InvalidArgument("ksize and strides must be positive");
    }
    const int64_t starts = is_same ? axis.pixels : axis.pixels - axis.taps + 1;
    axis.windows = CeilDiv(Max<int64_t>(0, starts), axis.stride);
    pooled.AddDim(axis.windows);
    if (axis.taps > 1 || axis.stride > 1) axes.push_back(axis);
  }
  TF_RETURN_IF_ERROR(CheckShape("orig_output", context->input(1), pooled));
  TF_RETURN_IF_ERROR(CheckShape("grad", context->input(2), pooled));
  context->set_output(0, pooled.num_elements() == 0
                             ? run("ZerosLike", {image})
                             : Gradient(context, axes, is_same).Sum());
  return Status();
}

}  // namespace

OpKernel* NewXlaMaxPoolGrad(OpKernelConstruction* node) {
  const std::string padding = Attribute<std::string>(node, "padding");
  if (padding == "EXPLICIT" || !IsFloating(node, "T")) return nullptr;
  const int rank = node->def().op() == "MaxPool3DGrad" ? 5 : 4;
  Numbers size, strides;
  if (node->num_inputs() == 3) {
    size = Attribute<Numbers>(node, "ksize");
    strides = Attribute<Numbers>(node, "strides");
  }
  return NewKernel(node, [=](OpKernelContext* context) {
    context->SetStatus(
        MaxPoolGrad(context, rank, size, strides, padding == "SAME"));
  });
}

}  // namespace deterministic
}  // namespace tensorflow
