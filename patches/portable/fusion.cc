#include "tensorflow/core/kernels/deterministic/portable/fusion.h"

#include <vector>

#include "tensorflow/core/kernels/deterministic/portable/functions.h"

namespace tensorflow {
namespace deterministic {
namespace {

// x becomes (x - mean) * factor + offset, or with no mean, x + offset.
template <typename T>
struct Shift {
  const T* mean;
  const T* factor;
  const T* offset;
  int64_t group;

  template <typename Activation>
  Epilogue<T> Then(Activation activate) const {
    return [own = *this, activate](T* row, int64_t stride, int64_t rows,
                                   int64_t batch, Span columns) {
      const int64_t first = batch * own.group + columns.first;
      RunExactly([=]() {
        for (int64_t number = 0; number < rows; ++number) {
          own.Apply(row + number * stride, first, columns.count, activate);
        }
      });
    };
  }

  template <typename Activation>
  void Apply(T* x, int64_t first, int64_t count, Activation activate) const {
    if (mean != nullptr) {
      const T *means = mean + first, *factors = factor + first;
#pragma omp simd
      for (int64_t i = 0; i < count; ++i) x[i] = (x[i] - means[i]) * factors[i];
    }
    const T* offsets = offset + first;
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) x[i] = activate(x[i] + offsets[i]);
  }
};

}  // namespace

Fusion::Fusion(OpKernelConstruction* node)
    : epsilon_(AttributeOr(node, "epsilon", 0.0f)),
      alpha_(AttributeOr(node, "leakyrelu_alpha", 0.0f)) {
  if (!node->HasAttr("fused_ops")) return;
  std::vector<std::string> ops;
  node->SetStatus(node->GetAttr("fused_ops", &ops));
  for (const std::string& op : ops)
    (shift_.empty() ? shift_ : activation_) += op;
}

template <typename T>
Status Fusion::EpilogueFor(Call& call, int64_t channels, int64_t group,
                           Epilogue<T>* epilogue) const {
  if (shift_.empty()) return Status();
  const bool normalizes = shift_ == "FusedBatchNorm";
  for (int input = 2; input < call.context->num_inputs(); ++input) {
    if (call[input].NumElements() != channels) {
      return WrongShape("bias", call[input], "have ", channels, " elements");
    }
  }
  if (call.context->num_inputs() != (normalizes ? 6 : 3)) {
    return errors::InvalidArgument("The number of arguments is wrong");
  }
  Shift<T> shift{nullptr, nullptr, call.Input<T>(normalizes ? 3 : 2), group};
  if (normalizes) {
    const T *scale = call.Input<T>(2), *variance = call.Input<T>(5);
    T* factor = call.cpu.Allocate<T>(channels);
    call.cpu.ForEach(channels, [&](int64_t c) {
      factor[c] = 1 / std::sqrt(variance[c] + epsilon_) * scale[c];
    });
    shift.mean = call.Input<T>(4);
    shift.factor = factor;
  }
  const T alpha = alpha_;
  if (activation_.empty()) {
    *epilogue = shift.Then([](T x) { return x; });
  } else if (activation_ == "Relu") {
    *epilogue = shift.Then([](T x) { return Max(x, T(0)); });
  } else if (activation_ == "Relu6") {
    *epilogue = shift.Then([](T x) { return Min(Max(x, T(0)), T(6)); });
  } else if (activation_ == "LeakyRelu") {
    *epilogue = shift.Then([=](T x) { return x > 0 ? x : x * alpha; });
  } else if (activation_ == "Elu") {
    *epilogue = shift.Then([](T x) { return portable::Elu(x); });
  } else if (activation_ == "Tanh") {
    *epilogue = shift.Then([](T x) { return portable::Tanh(x); });
  } else if (activation_ == "Sigmoid") {
    *epilogue = shift.Then([](T x) { return portable::Sigmoid(x); });
  }
  if (*epilogue && (normalizes || shift_ == "BiasAdd")) return Status();
  return errors::Unimplemented("There is no portable kernel that fuses ",
                               shift_, " and ", activation_,
                               ". Turn off Grappler's remapping.");
}

template Status Fusion::EpilogueFor(Call&, int64_t, int64_t,
                                    Epilogue<float>*) const;
template Status Fusion::EpilogueFor(Call&, int64_t, int64_t,
                                    Epilogue<double>*) const;

}  // namespace deterministic
}  // namespace tensorflow
