// Convolutions in two and three dimensions, and their gradients.

#include <algorithm>
#include <string>
#include <vector>

#include "tensorflow/core/kernels/deterministic/portable/call.h"
#include "tensorflow/core/kernels/deterministic/portable/convolution.h"
#include "tensorflow/core/kernels/deterministic/portable/fusion.h"

namespace tensorflow {
namespace deterministic {
namespace {

using Numbers = std::vector<int32_t>;

class Convolve {
 public:
  explicit Convolve(OpKernelConstruction* node)
      : rank_(NameHas(node, "3D") ? 5 : 4),
        is_depthwise_(NameHas(node, "Depthwise")),
        wants_input_(NameHas(node, "BackpropInput")),
        wants_filter_(NameHas(node, "BackpropFilter")),
        padding_(Attribute<std::string>(node, "padding")),
        strides_(Attribute<Numbers>(node, "strides")),
        dilations_(AttributeOr(node, "dilations", Numbers(rank_, 1))),
        paddings_(AttributeOr(node, "explicit_paddings", Numbers())),
        fusion_(node) {
    OP_REQUIRES(node, !HasChannelsFirst(node),
                errors::Unimplemented(node->def().op(),
                                      " is portable only with channels last."));
    const int paddings = padding_ == "EXPLICIT" ? 2 * rank_ : 0;
    const auto is_negative = [](int32_t number) { return number < 0; };
    OP_REQUIRES(
        node,
        static_cast<int>(paddings_.size()) == paddings &&
            std::none_of(paddings_.begin(), paddings_.end(), is_negative),
        errors::InvalidArgument("explicit_paddings must be ", paddings,
                                " numbers that are not negative"));
    paddings_.resize(2 * rank_);
    for (const Numbers& steps : {strides_, dilations_}) {
      bool is_valid = static_cast<int>(steps.size()) == rank_ &&
                      steps.front() == 1 && steps.back() == 1;
      for (const int32_t step : steps) is_valid &= step > 0;
      OP_REQUIRES(node, is_valid,
                  errors::InvalidArgument(
                      "Strides and dilations must be ", rank_,
                      " positive numbers, with 1 for the batch and channels"));
    }
  }

  template <typename T>
  Status Run(Call& call) const {
    Dims input, filter, output;
    TF_RETURN_IF_ERROR(ShapeAt(call[1], wants_filter_, "filter", &filter));
    if (wants_input_ && call[0].NumElements() == 2 && call[2].dims() == 4) {
      input = {call[2].dim_size(0), IntegerAt(call[0], 0),
               IntegerAt(call[0], 1), filter[2]};
    } else {
      TF_RETURN_IF_ERROR(ShapeAt(call[0], wants_input_, "input", &input));
    }
    Convolution shape;
    TF_RETURN_IF_ERROR(Measure(input, filter, &shape, &output));
    if ((wants_input_ || wants_filter_) && DimsOf(call[2]) != output) {
      return WrongShape("out_backprop", call[2], "be shaped as the output is");
    }
    Epilogue<T> epilogue;
    TF_RETURN_IF_ERROR(
        fusion_.EpilogueFor(call, output.back(), shape.outputs, &epilogue));
    T* result = call.Output<T>(0, wants_input_    ? input
                                  : wants_filter_ ? filter
                                                  : output);
    if (!call.cpu.ok() || call.context->mutable_output(0)->NumElements() == 0) {
      return Status();
    }
    const bool is_direct =
        rank_ == 4 && shape.inputs == 1 && shape.outputs == 1 && !epilogue;
    if (wants_input_) {
      (is_direct ? Depthwise<T>::InputGrad : Convolutions<T>::InputGrad)(
          call.cpu, shape, call.Input<T>(1), call.Input<T>(2), result);
    } else if (wants_filter_) {
      (is_direct ? Depthwise<T>::FilterGrad : Convolutions<T>::FilterGrad)(
          call.cpu, shape, call.Input<T>(0), call.Input<T>(2), result);
    } else if (is_direct) {
      Depthwise<T>::Forward(call.cpu, shape, call.Input<T>(0), call.Input<T>(1),
                            result);
    } else {
      Convolutions<T>::Forward(call.cpu, shape, call.Input<T>(0),
                               call.Input<T>(1), result, epilogue);
    }
    return Status();
  }

 private:
  // The tensor's own shape, or the one that it lists.
  Status ShapeAt(const Tensor& tensor, bool lists_it, const char* name,
                 Dims* dims) const {
    if (!lists_it) {
      *dims = DimsOf(tensor);
      return CheckRank(name, tensor, rank_);
    }
    TF_RETURN_IF_ERROR(CheckVector(name, tensor, rank_));
    for (int i = 0; i < rank_; ++i) dims->push_back(IntegerAt(tensor, i));
    TensorShape unused;
    return ShapeOf(*dims, sizeof(double), &unused);
  }

  Status Measure(const Dims& input, const Dims& filter, Convolution* shape,
                 Dims* output) const {
    const int64_t channels = input.back(), depth = filter[rank_ - 2];
    const int64_t groups =
        is_depthwise_ ? depth : channels / Max<int64_t>(depth, 1);
    if (depth == 0 || groups == 0 || channels % depth != 0 ||
        (is_depthwise_ ? channels != depth : filter.back() % groups != 0)) {
      return errors::InvalidArgument(
          "The input's depth of ", channels, " does not suit a filter with ",
          depth, " input and ", filter.back(), " output channels");
    }
    *shape = {input[0], Slides(), groups, channels / groups,
              filter.back() / (is_depthwise_ ? 1 : groups)};
    *output = {input[0]};
    for (int axis = 1; axis < rank_ - 1; ++axis) {
      Slide& slide = shape->slides[axis + 4 - rank_];
      slide = {input[axis],      0,
               filter[axis - 1], strides_[axis],
               dilations_[axis], paddings_[2 * axis]};
      const int64_t reach = (slide.taps - 1) * slide.dilation + 1;
      const int64_t padded =
          slide.inputs + slide.padding + paddings_[2 * axis + 1];
      slide.outputs = (padded - reach + slide.stride) / slide.stride;
      if (padding_ == "SAME") {
        slide.outputs = CeilDiv(slide.inputs, slide.stride);
        const int64_t needed = (slide.outputs - 1) * slide.stride + reach;
        slide.padding = Max<int64_t>(0, needed - slide.inputs) / 2;
      }
      if (slide.taps == 0 || slide.outputs < 0) {
        return errors::InvalidArgument(
            "Computed output size would be negative, or the filter is empty: ",
            "it reaches over ", reach, " of ", slide.inputs, " inputs");
      }
      output->push_back(slide.outputs);
    }
    output->push_back(groups * shape->outputs);
    return Status();
  }

  const int rank_;
  const bool is_depthwise_;
  const bool wants_input_;
  const bool wants_filter_;
  const std::string padding_;
  const Numbers strides_;
  const Numbers dilations_;
  Numbers paddings_;
  const Fusion fusion_;
};

Portable<Convolve> convolve{"Conv2D",
                            "Conv2DBackpropFilter",
                            "Conv2DBackpropInput",
                            "Conv3D",
                            "Conv3DBackpropFilterV2",
                            "Conv3DBackpropInputV2",
                            "DepthwiseConv2dNative",
                            "DepthwiseConv2dNativeBackpropFilter",
                            "DepthwiseConv2dNativeBackpropInput",
                            "_FusedConv2D"};

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
