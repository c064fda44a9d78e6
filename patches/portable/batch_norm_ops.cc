// Batch normalization and its gradient, by the fixed tree.

#include <cmath>

#include "tensorflow/core/kernels/deterministic/ops/op_tree.h"
#include "tensorflow/core/kernels/deterministic/portable/call.h"
#include "tensorflow/core/kernels/deterministic/portable/sums.h"

namespace tensorflow {
namespace deterministic {
namespace {

// Calls body(element, channel) for each element.
template <typename Body>
void ForEachElement(Cpu& cpu, TreeShape shape, Body body) {
  if (shape.inner == 1) {
    return cpu.ForEachCell(shape.outer, shape.channels,
                           [=](int64_t row, int64_t channel) {
                             body(row * shape.channels + channel, channel);
                           });
  }
  cpu.ForEachCell(shape.outer * shape.channels, shape.inner,
                  [=](int64_t row, int64_t i) {
                    body(row * shape.inner + i, row % shape.channels);
                  });
}

// All of these ops have statistics in float.
class BatchNorm {
 public:
  explicit BatchNorm(OpKernelConstruction* node)
      : is_gradient_(NameHas(node, "Grad")),
        has_channels_first_(HasChannelsFirst(node)),
        is_training_(Attribute<bool>(node, "is_training")),
        epsilon_(Attribute<float>(node, "epsilon")),
        rate_(AttributeOr(node, "exponential_avg_factor", 1.0f)) {}

  template <typename>
  Status Run(Call& call) const {
    const Tensor& x = call[0];
    if (x.dims() != 4 && x.dims() != 5)
      return WrongShape("x", x, "be 4-D or 5-D");
    const TreeShape shape =
        AlongAxis(x, has_channels_first_ ? 1 : x.dims() - 1);
    const bool reads_statistics = is_gradient_ || !is_training_ || rate_ != 1;
    if (is_gradient_) TF_RETURN_IF_ERROR(CheckShape("x", call[1], x.shape()));
    for (int i = 1 + is_gradient_; i < (reads_statistics ? 5 : 3); ++i) {
      TF_RETURN_IF_ERROR(
          CheckVector("a channel's parameter", call[i], shape.channels));
    }
    is_gradient_ ? Backward(call, shape) : Forward(call, shape);
    return Status();
  }

 private:
  void Forward(Call& call, TreeShape shape) const {
    Cpu& cpu = call.cpu;
    const Dims each{shape.channels};
    const float *x = call.Input<float>(0), *scale = call.Input<float>(1),
                *offset = call.Input<float>(2),
                *old_mean = call.Input<float>(3),
                *old_variance = call.Input<float>(4);
    float *y = call.OutputOver<float>(0),
          *new_mean = call.Output<float>(1, each),
          *new_variance = call.Output<float>(2, each),
          *mean = call.Output<float>(3, each),
          *variance = call.Output<float>(4, each);
    if (call.context->num_outputs() > 5) Unused(call, 5, {});
    if (is_training_) {
      const float count = shape.terms();
      const float unbiased = count / Max(count - 1, 1.0f);
      const float* sums = Reduce(cpu, shape, Stored<float>{x, 0});
      cpu.ForEach(shape.channels,
                  [&](int64_t c) { mean[c] = sums[c] / count; });
      const float* squares = SumOfTerms<float>(cpu, shape, [=](Place at) {
        const float centered = x[at.element] - mean[at.channel];
        return centered * centered;
      });
      cpu.ForEach(shape.channels, [&](int64_t c) {
        variance[c] = squares[c] / count;
        new_mean[c] = Blend(old_mean, c, mean[c]);
        new_variance[c] = Blend(old_variance, c, variance[c] * unbiased);
      });
    } else {
      cpu.ForEach(shape.channels, [&](int64_t c) {
        new_mean[c] = mean[c] = old_mean[c];
        new_variance[c] = variance[c] = old_variance[c];
      });
    }
    float* factor = cpu.Allocate<float>(shape.channels);
    cpu.ForEach(shape.channels, [&](int64_t c) {
      factor[c] = Inverse(variance[c]) * scale[c];
    });
    ForEachElement(cpu, shape, [=](int64_t i, int64_t c) {
      y[i] = (x[i] - mean[c]) * factor[c] + offset[c];
    });
  }

  void Backward(Call& call, TreeShape shape) const {
    Cpu& cpu = call.cpu;
    const Dims each{shape.channels};
    const float *dy = call.Input<float>(0), *x = call.Input<float>(1),
                *scale = call.Input<float>(2), *mean = call.Input<float>(3),
                *variance = call.Input<float>(4);
    float *dx = call.OutputOver<float>(0),
          *dscale = call.Output<float>(1, each),
          *doffset = call.Output<float>(2, each);
    for (const int index : {3, 4}) Unused(call, index, {0});
    const float* sums = Reduce(cpu, shape, Moments{dy, x, mean});
    float* factor = cpu.Allocate<float>(3 * shape.channels);
    float *level = factor + shape.channels, *slope = level + shape.channels;
    const float count = shape.terms();
    cpu.ForEach(shape.channels, [&](int64_t c) {
      const float inverse = Inverse(variance[c]);
      doffset[c] = sums[c];
      // An empty batch has no variance, and must not spoil the scale.
      dscale[c] = count == 0 ? 0 : sums[shape.channels + c] * inverse;
      factor[c] = inverse * scale[c];
      level[c] = doffset[c] / count;
      slope[c] = dscale[c] * inverse / count;
    });
    if (!is_training_) {
      return ForEachElement(
          cpu, shape, [=](int64_t i, int64_t c) { dx[i] = dy[i] * factor[c]; });
    }
    ForEachElement(cpu, shape, [=](int64_t i, int64_t c) {
      dx[i] = (dy[i] - level[c] - (x[i] - mean[c]) * slope[c]) * factor[c];
    });
  }

  struct Moments {
    using Traits = TreeTerms<float, 2>;

    const float *dy, *x, *mean;

    template <typename Add>
    void operator()(Place at, const Add& add) const {
      add(0, dy[at.element]);
      add(1, dy[at.element] * (x[at.element] - mean[at.channel]));
    }
  };

  // An output that only cuDNN fills.
  static void Unused(Call& call, int index, const Dims& dims) {
    float* output = call.Output<float>(index, dims);
    call.cpu.ForEach(dims.empty(), [=](int64_t) { *output = 0; });
  }

  float Inverse(float variance) const {
    return 1 / std::sqrt(variance + epsilon_);
  }

  float Blend(const float* old, int64_t channel, float value) const {
    return rate_ == 1 ? value : (1 - rate_) * old[channel] + rate_ * value;
  }

  const bool is_gradient_;
  const bool has_channels_first_;
  const bool is_training_;
  const float epsilon_;
  const float rate_;
};

Portable<BatchNorm> batch_norm{"FusedBatchNorm",       "FusedBatchNormV2",
                               "FusedBatchNormV3",     "FusedBatchNormGrad",
                               "FusedBatchNormGradV2", "FusedBatchNormGradV3"};

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
