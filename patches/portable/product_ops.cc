// MatMul and its batched forms, each as the einsum that it is.

#include <algorithm>
#include <string>
#include <vector>

#include "tensorflow/core/kernels/deterministic/portable/call.h"
#include "tensorflow/core/kernels/deterministic/portable/contraction.h"
#include "tensorflow/core/kernels/deterministic/portable/fusion.h"

namespace tensorflow {
namespace deterministic {
namespace {

// The subscripts of each role, with a single dot for an ellipsis.
struct Equation {
  explicit Equation(std::string text) {
    for (size_t at; (at = text.find("...")) != text.npos;) text.erase(at, 2);
    int role = kLeft;
    for (const char letter : text) {
      if (letter == ',' || letter == '>') {
        role = letter == ',' ? kRight : kResult;
        marks += letter;
      } else if (letter != '-' && letter != ' ') {
        subscripts[role] += letter;
      }
    }
  }

  bool Suits(int inputs) const {
    for (const std::string& own : subscripts) {
      if (std::count(own.begin(), own.end(), '.') > 1) return false;
    }
    return inputs <= 2 && marks == (inputs == 1 ? ">" : ",>");
  }

  // Gives the labels, the result's first, and the result's shape.
  Status Bind(const Call& call, int operands, Labels* labels,
              Dims* dims) const {
    int dots = 0;
    for (int role = 0; role < operands; ++role) {
      const int extra = call[role].dims() - Letters(role);
      if (extra < 0 || (extra > 0 && !HasDots(role))) {
        return WrongShape("An operand", call[role], "have ", Letters(role),
                          HasDots(role) ? " or more" : "", " dimensions");
      }
      dots = Max(dots, extra);
    }
    if (dots > 0 && !HasDots(kResult)) {
      return errors::InvalidArgument("The output needs an ellipsis");
    }
    std::vector<int> known;
    const auto find = [&](int name) -> Label& {
      const size_t at =
          std::find(known.begin(), known.end(), name) - known.begin();
      if (at == known.size()) {
        known.push_back(name);
        labels->push_back({-1, {}});
      }
      return (*labels)[at];
    };
    const std::vector<int> result = Names(kResult, dots);
    for (const int name : result) find(name);
    for (int role = 0; role < operands; ++role) {
      const Tensor& operand = call[role];
      const std::vector<int> names =
          Names(role, operand.dims() - Letters(role));
      for (const int name : names) find(name);
      int64_t stride = 1;
      for (int axis = operand.dims() - 1; axis >= 0; --axis) {
        Label& label = find(names[axis]);
        const int64_t size = operand.dim_size(axis);
        const bool broadcasts =
            names[axis] < 0 && (size == 1 || label.size == 1);
        if (label.size >= 0 && label.size != size && !broadcasts) {
          return errors::InvalidArgument(
              "Matrix size-incompatible: In[0]: ",
              call[0].shape().DebugString(),
              ", In[1]: ", call[operands - 1].shape().DebugString());
        }
        if (label.size < 0 || size != 1) label.size = size;
        if (size != 1) label.strides[role] += stride;
        stride *= size;
      }
    }
    uint64_t stride = 1;
    dims->resize(result.size());
    for (size_t axis = result.size(); axis-- > 0; stride *= (*dims)[axis]) {
      Label& label = find(result[axis]);
      if (label.size < 0) {
        return errors::InvalidArgument("No operand has an output's label");
      }
      (*dims)[axis] = label.size;
      label.strides[kResult] += stride;
    }
    return Status();
  }

  bool HasDots(int role) const {
    return subscripts[role].find('.') != std::string::npos;
  }

  int Letters(int role) const {
    return subscripts[role].size() - HasDots(role);
  }

  // The axes under an ellipsis count back from -1, so that they align.
  std::vector<int> Names(int role, int dots) const {
    std::vector<int> names;
    for (const unsigned char letter : subscripts[role]) {
      if (letter != '.') names.push_back(letter);
      for (int i = dots; letter == '.' && i > 0; --i) names.push_back(-i);
    }
    return names;
  }

  std::string subscripts[3];
  std::string marks;  // Its commas and arrows.
};

std::string EquationOf(OpKernelConstruction* node) {
  if (NameHas(node, "Einsum")) return Attribute<std::string>(node, "equation");
  const bool is_batched = NameHas(node, "Batch");
  const auto turns = [&](const char* batched, const char* plain) {
    return Attribute<bool>(node, is_batched ? batched : plain);
  };
  const std::string dots = is_batched ? "..." : "";
  return dots + (turns("adj_x", "transpose_a") ? "ki," : "ik,") + dots +
         (turns("adj_y", "transpose_b") ? "jk->" : "kj->") + dots + "ij";
}

class Einsum {
 public:
  explicit Einsum(OpKernelConstruction* node)
      : equation_(EquationOf(node)),
        operands_(Min(2, node->num_inputs())),
        fusion_(node) {
    const int inputs = NameHas(node, "Einsum") ? node->num_inputs() : 2;
    OP_REQUIRES(node, equation_.Suits(inputs),
                errors::InvalidArgument("The einsum equation is not one of ",
                                        inputs, " inputs and an output"));
  }

  template <typename T>
  Status Run(Call& call) const {
    Labels labels;
    Dims dims;
    TF_RETURN_IF_ERROR(equation_.Bind(call, operands_, &labels, &dims));
    Epilogue<T> epilogue;
    const int64_t width = dims.empty() ? 1 : dims.back();
    TF_RETURN_IF_ERROR(fusion_.EpilogueFor(call, width, 0, &epilogue));
    T* result = call.Output<T>(0, dims);
    if (!call.cpu.ok()) return Status();
    const int64_t count = call.context->mutable_output(0)->NumElements();
    int64_t reached = 1;
    bool has_terms = true;
    for (const Label& label : labels) {
      if (label.strides[kResult] != 0) reached *= label.size;
      has_terms &= label.size > 0;
    }
    // A label that the output repeats fills only its diagonal.
    if (!has_terms || reached < count) std::fill_n(result, count, 0);
    if (has_terms) {
      Contract(call.cpu, labels, call.Input<T>(0),
               operands_ == 2 ? call.Input<T>(1) : nullptr, result, epilogue);
    } else if (epilogue && count > 0) {
      epilogue(result, width, count / width, 0, {0, width});
    }
    return Status();
  }

 private:
  const Equation equation_;
  const int operands_;
  const Fusion fusion_;
};

Portable<Einsum> einsum{"BatchMatMul", "BatchMatMulV2", "BatchMatMulV3",
                        "Einsum",      "MatMul",        "_FusedMatMul"};

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
