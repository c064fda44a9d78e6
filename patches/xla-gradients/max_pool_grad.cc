// The gradient of max pooling, with the plain 2-D CPU kernel's bits.
//
// A window is won by the first of its largest pixels. A NaN wins only as the
// window's first pixel. Each pixel then adds the gradients of the windows that
// it won, in their order. Winners are found one axis at a time, so the
// program's size grows with how much the windows overlap, and not with their
// area.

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
  int64_t pixels, taps, stride, padding, windows;

  // [window, tap]. A tap in the padding repeats the pixel at the edge.
  Tensor Pixels(int64_t count) const {
    Numbers indices;
    for (int64_t window = 0; window < windows; ++window) {
      for (int64_t tap = 0; tap < count; ++tap) {
        const int64_t pixel = window * stride - padding + tap;
        indices.push_back(Min(Max<int64_t>(0, pixel), pixels - 1));
      }
    }
    return HostInts(indices, {windows, count});
  }

  // So many windows in a row include all that hold any one pixel.
  int64_t overlap() const { return Min(CeilDiv(taps, stride), windows); }

  // For each pixel, the `k`th of those.
  Tensor Windows(int64_t k) const {
    Numbers indices;
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      const int64_t first =
          CeilDiv(Max<int64_t>(0, pixel + padding - taps + 1), stride);
      indices.push_back(Min(first, windows - overlap()) + k);
    }
    return HostInts(indices);
  }
};

class Gradient {
 public:
  Gradient(OpKernelContext* context, std::vector<Axis> axes)
      : run_(context), axes_(std::move(axes)), image_(context->input(0)) {}

  Tensor Of(const Tensor& grad) {
    positions_ = Positions();
    sum_ = run_("ZerosLike", {image_});
    AddWins(0, Winners(), grad);
    return sum_;
  }

 private:
  // Numbers the pixels of one image and channel.
  Tensor Positions() const {
    TensorShape point;
    for (int i = 0; i < image_.dims(); ++i) point.AddDim(1);
    Tensor positions = run_.Constant(HostInts({0}, point));
    for (const Axis& axis : axes_) {
      Numbers own(axis.pixels);
      std::iota(own.begin(), own.end(), 0);
      TensorShape line = point;
      line.set_dim(axis.number, axis.pixels);
      positions =
          run_("Add", {run_("Mul", {positions, Scalar(run_, axis.pixels)}),
                       run_.Constant(HostInts(own, line))});
    }
    return positions;
  }

  Tensor Unless(const Tensor& is_out, const Tensor& positions) const {
    const Tensor far =
        run_("Mul", {run_.Cast(is_out, DT_INT32), Scalar(run_, kNowhere)});
    return run_("Maximum", {positions, far});
  }

  // The position of the first of each window's largest values.
  Tensor FirstLargest(Tensor values) const {
    Tensor positions = positions_;
    for (const Axis& axis : axes_) {
      const Tensor pixels = axis.Pixels(axis.taps);
      const Tensor taps = Scalar(run_, axis.number + 1);
      const Tensor spans = Take(run_, values, pixels, axis.number);
      values = run_("Max", {spans, taps});
      const Tensor loses =
          run_("Less", {spans, run_("ExpandDims", {values, taps})});
      positions = run_(
          "Min",
          {Unless(loses, Take(run_, positions, pixels, axis.number)), taps});
    }
    return positions;
  }

  Tensor AtFirstPixels(Tensor values) const {
    for (const Axis& axis : axes_) {
      Tensor first;
      CHECK(first.CopyFrom(axis.Pixels(1), {axis.windows}));
      values = Take(run_, values, first, axis.number);
    }
    return values;
  }

  Tensor Winners() const {
    const Tensor is_nan = run_("IsNan", {image_});
    const Tensor least =
        run_.Cast(run_.Constant(Tensor(-INFINITY)), image_.dtype());
    const Tensor values =
        run_("Select", {is_nan, run_("Add", {sum_, least}), image_});
    const Tensor first_nan = Unless(run_("LogicalNot", {AtFirstPixels(is_nan)}),
                                    AtFirstPixels(positions_));
    return run_("Minimum", {FirstLargest(values), first_nan});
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
    for (int64_t k = 0; k < axis.overlap(); ++k) {
      const Tensor windows = axis.Windows(k);
      AddWins(done + 1, Take(run_, winners, windows, axis.number),
              Take(run_, grad, windows, axis.number));
    }
  }

  const Steps run_;
  const std::vector<Axis> axes_;
  const Tensor image_;
  Tensor positions_, sum_;
};

Status MaxPoolGrad(OpKernelContext* context, int rank, Numbers size,
                   Numbers strides, bool is_same) {
  const Steps run(context);
  if (context->num_inputs() == 5) {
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
    Axis axis{i, image.dim_size(i), size[i], strides[i], 0, 0};
    if (axis.taps < 1 || axis.stride < 1) {
      return errors::InvalidArgument("ksize and strides must be positive");
    }
    const int64_t starts = is_same ? axis.pixels : axis.pixels - axis.taps + 1;
    axis.windows = CeilDiv(Max<int64_t>(0, starts), axis.stride);
    const int64_t span = (axis.windows - 1) * axis.stride + axis.taps;
    axis.padding = Max<int64_t>(0, span - axis.pixels) / 2;
    pooled.AddDim(axis.windows);
    if (axis.taps > 1 || axis.stride > 1) axes.push_back(axis);
  }
  TF_RETURN_IF_ERROR(CheckShape("orig_output", context->input(1), pooled));
  TF_RETURN_IF_ERROR(CheckShape("grad", context->input(2), pooled));
  context->set_output(0, pooled.num_elements() == 0
                             ? run("ZerosLike", {image})
                             : Gradient(context, axes).Of(context->input(2)));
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
