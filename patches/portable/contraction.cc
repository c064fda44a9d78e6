#include "tensorflow/core/kernels/deterministic/portable/contraction.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "tensorflow/core/kernels/deterministic/tree_cpu.h"

namespace tensorflow {
namespace deterministic {
namespace {

using Group = std::vector<Label*>;

Group Join(std::initializer_list<Group> groups) {
  Group all;
  for (const Group& one : groups) all.insert(all.end(), one.begin(), one.end());
  return all;
}

int64_t SizeOf(const Group& group) {
  int64_t size = 1;
  for (const Label* label : group) size *= label->size;
  return size;
}

// The stride of the group as one axis: -1 if it is none, and 0 if it is empty.
int64_t StrideOf(const Group& group, Role role) {
  for (size_t i = 1; i < group.size(); ++i) {
    const int64_t span = group[i]->strides[role] * group[i]->size;
    if (group[i - 1]->strides[role] != span) return -1;
  }
  return group.empty() ? 0 : group.back()->strides[role];
}

int64_t OffsetOf(const Group& group, Role role, int64_t index) {
  int64_t offset = 0;
  for (size_t i = group.size(); i-- > 0; index /= group[i]->size) {
    offset += index % group[i]->size * group[i]->strides[role];
  }
  return offset;
}

std::vector<int64_t> OffsetsOf(const Group& group, Role role) {
  std::vector<int64_t> offsets(SizeOf(group));
  for (size_t i = 0; i < offsets.size(); ++i) {
    offsets[i] = OffsetOf(group, role, i);
  }
  return offsets;
}

void MakeDense(const Group& group, Role role) {
  int64_t stride = 1;
  for (size_t i = group.size(); i-- > 0; stride *= group[i]->size) {
    group[i]->strides[role] = stride;
  }
}

// Calls move(place in a dense tensor, place in the role's) for each element.
template <typename Move>
void ForEachPlace(Cpu& cpu, Group group, Role role, const Move& move) {
  const int64_t length = group.empty() ? 1 : group.back()->size;
  const int64_t step = group.empty() ? 1 : group.back()->strides[role];
  if (!group.empty()) group.pop_back();
  const int64_t lines = SizeOf(group);
  cpu.ParallelFor(
      cpu.WorkersFor(lines, lines * length), lines, [&](int, int64_t line) {
        const int64_t dense = line * length,
                      first = OffsetOf(group, role, line);
        if (step == 1) {
          VectorFor(length, [&](int64_t i) { move(dense + i, first + i); });
        } else {
          for (int64_t i = 0; i < length; ++i)
            move(dense + i, first + i * step);
        }
      });
}

template <typename T>
const T* Gather(Cpu& cpu, const Group& group, Role role, const T* from) {
  if (StrideOf(group, role) == !group.empty()) return from;
  T* dense = cpu.Allocate<T>(SizeOf(group));
  ForEachPlace(cpu, group, role,
               [=](int64_t to, int64_t at) { dense[to] = from[at]; });
  MakeDense(group, role);
  return dense;
}

template <typename T>
void Scatter(Cpu& cpu, const Group& group, const T* dense, T* result) {
  ForEachPlace(cpu, group, kResult,
               [=](int64_t at, int64_t to) { result[to] = dense[at]; });
}

// Those that just these roles have.
Group With(Labels& labels, bool left, bool right, bool result) {
  Group group;
  for (Label& label : labels) {
    if (label.size > 1 && left == (label.strides[kLeft] != 0) &&
        right == (label.strides[kRight] != 0) &&
        result == (label.strides[kResult] != 0)) {
      group.push_back(&label);
    }
  }
  return group;
}

template <typename T>
const T* SumOwnLabels(Cpu& cpu, Labels& labels, Role role, const T* data) {
  const bool is_left = role == kLeft;
  const Group summed = With(labels, is_left, !is_left, false);
  if (summed.empty()) return data;
  const Group kept =
      Join({With(labels, true, true, true), With(labels, true, true, false),
            With(labels, is_left, !is_left, true)});
  const T* dense = Gather(cpu, Join({kept, summed}), role, data);
  MakeDense(kept, role);
  return Reduce(cpu, {1, 1, SizeOf(kept), SizeOf(summed)}, Stored<T>{dense, 0});
}

template <typename T>
struct Operand {
  // It is copied only if it is not a batch of matrices already.
  Operand(Cpu& cpu, Role role, const T* from, const Group& batch,
          const Group& rows, const Group& columns) {
    const auto is_innermost = [&](const Label* label) {
      return label->strides[role] == 1;
    };
    is_transposed =
        std::any_of(rows.begin(), rows.end(), is_innermost) && !columns.empty();
    const Group& outer = is_transposed ? columns : rows;
    const Group& inner = is_transposed ? rows : columns;
    if (StrideOf(outer, role) < 0 || StrideOf(inner, role) != !inner.empty()) {
      from = Gather(cpu, Join({batch, outer, inner}), role, from);
    }
    offsets = OffsetsOf(batch, role);
    matrices = {from, offsets.data(), StrideOf(outer, role)};
  }

  bool is_transposed;
  std::vector<int64_t> offsets;
  Matrices<const T> matrices;
};

}  // namespace

template <typename T>
void Contract(Cpu& cpu, Labels labels, const T* left, const T* right, T* result,
              const Epilogue<T>& epilogue) {
  left = SumOwnLabels(cpu, labels, kLeft, left);
  Group rows = With(labels, true, false, true);
  if (right == nullptr) {
    return Scatter(cpu, rows, Gather(cpu, rows, kLeft, left), result);
  }
  right = SumOwnLabels(cpu, labels, kRight, right);
  const Group batch = With(labels, true, true, true);
  const Group terms = With(labels, true, true, false);
  Group columns = With(labels, false, true, true);
  Role first = kLeft, second = kRight;
  // A product is the same either way round, so the result need not be turned.
  if (!epilogue && StrideOf(rows, kResult) == 1) {
    std::swap(rows, columns);
    std::swap(left, right);
    std::swap(first, second);
  }
  const Operand<T> a(cpu, first, left, batch, rows, terms);
  const Operand<T> b(cpu, second, right, batch, terms, columns);

  const int64_t height = SizeOf(rows), width = SizeOf(columns);
  std::vector<int64_t> offsets = OffsetsOf(batch, kResult);
  Matrices<T> out{result, offsets.data(), StrideOf(rows, kResult)};
  const bool fits =
      out.stride >= 0 && StrideOf(columns, kResult) == !columns.empty();
  if (!fits) {
    for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = i * height * width;
    out.data = cpu.Allocate<T>(offsets.size() * height * width);
    out.stride = width;
  }
  const StoredSource<T> source(a.matrices);
  Multiply<T>(cpu,
              {SizeOf(batch), height, width, SizeOf(terms), source,
               a.is_transposed, b.matrices, b.is_transposed, out, epilogue});
  if (!fits) Scatter(cpu, Join({batch, rows, columns}), out.data, result);
}

template void Contract(Cpu&, Labels, const float*, const float*, float*,
                       const Epilogue<float>&);
template void Contract(Cpu&, Labels, const double*, const double*, double*,
                       const Epilogue<double>&);

}  // namespace deterministic
}  // namespace tensorflow
