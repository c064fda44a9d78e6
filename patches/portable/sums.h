// The fixed tree, for terms that a lambda gives.

#pragma once

#include "tensorflow/core/kernels/deterministic/tree_cpu.h"

namespace tensorflow {
namespace deterministic {

template <typename T, typename Term>
struct Computed {
  using Traits = TreeTerms<T>;

  Term term;

  template <typename Add>
  void operator()(Place at, const Add& add) const {
    add(0, term(at));
  }
};

template <typename T, typename Term>
const T* SumOfTerms(Cpu& cpu, TreeShape shape, Term term) {
  return Reduce(cpu, shape, Computed<T, Term>{term});
}

}  // namespace deterministic
}  // namespace tensorflow
