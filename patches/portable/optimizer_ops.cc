// The optimizers' steps that take a square root, which stock may approximate.

#include <cmath>
#include <vector>

#include "tensorflow/core/framework/tensor_util.h"
#include "tensorflow/core/kernels/deterministic/overlay/variable.h"
#include "tensorflow/core/kernels/deterministic/portable/call.h"

namespace tensorflow {
namespace deterministic {
namespace {

// A step's inputs are its variables, and then scalars and a gradient.
template <typename Rule>
class Step {
 public:
  explicit Step(OpKernelConstruction* node) : rule_(node) {}

  template <typename T>
  Status Run(Call& call) const {
    const int gradient = Rule::kVariables + Rule::kScalars;
    T scalars[Rule::kScalars];
    for (int i = 0; i < Rule::kScalars; ++i) {
      const int input = Rule::kVariables + i;
      TF_RETURN_IF_ERROR(CheckRank("a setting", call[input], 0));
      const T* value = call.Input<T>(input);
      scalars[i] = call.cpu.ok() ? *value : 0;
    }
    // Steps of one variable exclude each other, whatever use_locking says.
    std::vector<core::RefCountPtr<Var>> variables;
    for (int i = 0; i < Rule::kVariables; ++i) {
      Var* variable = nullptr;
      TF_RETURN_IF_ERROR(VariableAt(call.context, i, &variable));
      variables.emplace_back(variable);
    }
    mutex_lock lock(*variables[0]->mu());
    T* values[Rule::kVariables];
    for (int i = 0; i < Rule::kVariables; ++i) {
      Tensor* value = variables[i]->tensor();
      if (!value->IsInitialized() || value->dtype() != call[gradient].dtype()) {
        return errors::FailedPrecondition(
            "A variable is uninitialized, or has another type than the "
            "gradient");
      }
      TF_RETURN_IF_ERROR(CheckShape("grad", call[gradient], value->shape()));
      // Whoever has read the old value keeps it.
      if (!value->RefCountIsOne()) *value = tensor::DeepCopy(*value);
      values[i] = call.Updating<T>(*value);
    }
    rule_.Apply(call.cpu, call[gradient].NumElements(), values, scalars,
                call.Input<T>(gradient));
    call.Finish();
    return Status();
  }

 private:
  const Rule rule_;
};

struct Adam {
  static constexpr int kVariables = 3, kScalars = 6;

  explicit Adam(OpKernelConstruction* node)
      : looks_ahead(Attribute<bool>(node, "use_nesterov")) {}

  template <typename T>
  void Apply(Cpu& cpu, int64_t count, T* const* variables, const T* scalars,
             const T* grad) const {
    T *x = variables[0], *m = variables[1], *v = variables[2];
    const T rate = scalars[2] * std::sqrt(1 - scalars[1]) / (1 - scalars[0]);
    const T beta1 = scalars[3], beta2 = scalars[4], epsilon = scalars[5];
    const bool ahead = looks_ahead;
    cpu.ForEachCell(1, count, [=](int64_t, int64_t i) {
      m[i] += (grad[i] - m[i]) * (1 - beta1);
      v[i] += (grad[i] * grad[i] - v[i]) * (1 - beta2);
      const T direction = ahead ? grad[i] * (1 - beta1) + beta1 * m[i] : m[i];
      x[i] -= direction * rate / (std::sqrt(v[i]) + epsilon);
    });
  }

  const bool looks_ahead;
};

struct RmsProp : NoAttributes {
  using NoAttributes::NoAttributes;
  static constexpr int kVariables = 3, kScalars = 4;

  template <typename T>
  void Apply(Cpu& cpu, int64_t count, T* const* variables, const T* scalars,
             const T* grad) const {
    T *x = variables[0], *squares = variables[1], *velocity = variables[2];
    const T rate = scalars[0], rho = scalars[1], momentum = scalars[2],
            epsilon = scalars[3];
    cpu.ForEachCell(1, count, [=](int64_t, int64_t i) {
      squares[i] += (grad[i] * grad[i] - squares[i]) * (1 - rho);
      velocity[i] = velocity[i] * momentum +
                    grad[i] * rate / std::sqrt(squares[i] + epsilon);
      x[i] -= velocity[i];
    });
  }
};

struct Adagrad {
  static constexpr int kVariables = 2, kScalars = 2;

  explicit Adagrad(OpKernelConstruction* node)
      : accumulates(Attribute<bool>(node, "update_slots")) {}

  template <typename T>
  void Apply(Cpu& cpu, int64_t count, T* const* variables, const T* scalars,
             const T* grad) const {
    T *x = variables[0], *squares = variables[1];
    const T rate = scalars[0], epsilon = scalars[1];
    const bool adds = accumulates;
    cpu.ForEachCell(1, count, [=](int64_t, int64_t i) {
      squares[i] += adds ? grad[i] * grad[i] : 0;
      x[i] -= grad[i] * rate / (std::sqrt(squares[i]) + epsilon);
    });
  }

  const bool accumulates;
};

Portable<Step<Adam>> adam{"ResourceApplyAdam"};
Portable<Step<RmsProp>> rms_prop{"ResourceApplyRMSProp"};
Portable<Step<Adagrad>> adagrad{"ResourceApplyAdagradV2"};

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
