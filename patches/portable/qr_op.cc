// Qr, with which Keras starts a recurrent layer. Householder's reflections are
// applied row by row, in double, and signed as stock signs them.

#include <cmath>
#include <vector>

#include "tensorflow/core/kernels/deterministic/portable/call.h"

namespace tensorflow {
namespace deterministic {
namespace {

struct Reflection {
  std::vector<double> vector;  // From its own row down.
  double weight = 0;

  // To the columns from `first` on, of the rows from `first` on.
  void Apply(double* matrix, int64_t width, int64_t first) const {
    std::vector<double> along(width);
    double* sums = along.data();
    const int64_t rows = vector.size();
    for (int64_t i = 0; i < rows; ++i) {
      const double factor = vector[i], *row = matrix + (first + i) * width;
#pragma omp simd
      for (int64_t j = first; j < width; ++j) sums[j] += factor * row[j];
    }
    for (int64_t i = 0; i < rows; ++i) {
      const double factor = weight * vector[i];
      double* row = matrix + (first + i) * width;
#pragma omp simd
      for (int64_t j = first; j < width; ++j) row[j] -= factor * sums[j];
    }
  }
};

// The one that clears a column below the diagonal.
Reflection Clearing(const double* matrix, int64_t height, int64_t width,
                    int64_t column) {
  Reflection reflection;
  double below = 0;
  for (int64_t i = column; i < height; ++i) {
    reflection.vector.push_back(matrix[i * width + column]);
    if (i > column)
      below += reflection.vector.back() * reflection.vector.back();
  }
  if (below == 0) return reflection;
  const double top = reflection.vector[0];
  const double length = std::sqrt(top * top + below);
  const double diagonal = top >= 0 ? -length : length;
  for (double& element : reflection.vector) element /= top - diagonal;
  reflection.vector[0] = 1;
  reflection.weight = (diagonal - top) / diagonal;
  return reflection;
}

class Qr {
 public:
  explicit Qr(OpKernelConstruction* node)
      : is_full_(Attribute<bool>(node, "full_matrices")) {}

  template <typename T>
  Status Run(Call& call) const {
    const int rank = call[0].dims();
    if (rank < 2) return WrongShape("input", call[0], "be at least 2-D");
    Dims q_dims = DimsOf(call[0]), r_dims = q_dims;
    const int64_t height = q_dims[rank - 2], width = q_dims[rank - 1];
    const int64_t steps = Min(height, width), kept = is_full_ ? height : steps;
    q_dims[rank - 1] = r_dims[rank - 2] = kept;
    const T* input = call.Input<T>(0);
    T *q = call.Output<T>(0, q_dims), *r = call.Output<T>(1, r_dims);
    if (!call.cpu.ok() || kept == 0) return Status();
    const int64_t count =
        call.context->mutable_output(0)->NumElements() / (height * kept);
    call.cpu.ForEach(count, [&](int64_t n) {
      const T* own = input + n * height * width;
      std::vector<double> upper(own, own + height * width),
          basis(height * kept);
      std::vector<Reflection> reflections;
      for (int64_t step = 0; step < steps; ++step) {
        reflections.push_back(Clearing(upper.data(), height, width, step));
        reflections.back().Apply(upper.data(), width, step);
      }
      for (int64_t i = 0; i < kept; ++i) basis[i * kept + i] = 1;
      for (int64_t step = steps - 1; step >= 0; --step) {
        reflections[step].Apply(basis.data(), kept, step);
      }
      std::copy(basis.begin(), basis.end(), q + n * height * kept);
      for (int64_t i = 0; i < kept * width; ++i) {
        r[n * kept * width + i] = i / width <= i % width ? upper[i] : 0;
      }
    });
    return Status();
  }

 private:
  const bool is_full_;
};

Portable<Qr> qr{"Qr"};

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
