#include "tensorflow/core/kernels/deterministic/portable/convolution.h"

#include <vector>

namespace tensorflow {
namespace deterministic {
namespace {

// For each group, a matrix with a row for each position of the filter.
template <typename T>
class Patches final : public Source<T> {
 public:
  Patches(const T* data, const Slides& slides, int64_t groups, int64_t channels)
      : data_(data),
        slides_(slides),
        channels_(channels),
        pixel_(groups * channels),
        stretch_(groups == 1 && slides[2].dilation == 1 ? slides[2].taps : 1) {}

  void Copy(int64_t group, Span rows, Span columns, T* to,
            int64_t stride) const override {
    Corner corners[kStage];
    FindCorners(rows, corners);
    const Slide &deep = slides_[0], &high = slides_[1], &wide = slides_[2];
    const int64_t line = wide.inputs * pixel_, length = stretch_ * channels_;
    // A stretch of columns is contiguous in the input, where it is inside that.
    for (int64_t done = 0, count; done < columns.count; done += count) {
      const int64_t column = columns.first + done;
      const int64_t tap = column / length * stretch_, skipped = column % length;
      count = Min(length - skipped, columns.count - done);
      const int64_t down = tap / wide.taps % high.taps * high.dilation;
      const int64_t back = tap / wide.taps / high.taps * deep.dilation;
      const int64_t along = tap % wide.taps * wide.dilation * pixel_ +
                            group * channels_ + skipped;
      for (int64_t row = 0; row < rows.count; ++row) {
        const Corner& corner = corners[row];
        const uint64_t z = corner.z + back, y = corner.y + down;
        const int64_t x = corner.x * pixel_ + along;
        const bool is_inside = z < static_cast<uint64_t>(deep.inputs) &&
                               y < static_cast<uint64_t>(high.inputs);
        const int64_t begin = Max<int64_t>(0, -x);
        const int64_t end = is_inside ? Min(count, line - x) : 0;
        T* own = to + row * stride + done;
        if (end - begin < count) memset(own, 0, count * sizeof(T));
        if (end <= begin) continue;
        const int64_t lines =
            (corner.image * deep.inputs + z) * high.inputs + y;
        memcpy(own + begin, data_ + lines * line + x + begin,
               (end - begin) * sizeof(T));
      }
    }
  }

 private:
  struct Corner {
    int64_t image, z, y, x;
  };

  void FindCorners(Span rows, Corner* corners) const {
    int64_t at[3], image = rows.first;
    for (int axis = 2; axis >= 0; --axis) {
      at[axis] = image % slides_[axis].outputs;
      image /= slides_[axis].outputs;
    }
    const auto start = [&](int axis) {
      return at[axis] * slides_[axis].stride - slides_[axis].padding;
    };
    for (int64_t row = 0; row < rows.count; ++row) {
      corners[row] = {image, start(0), start(1), start(2)};
      int axis = 2;
      while (axis >= 0 && ++at[axis] == slides_[axis].outputs) at[axis--] = 0;
      image += axis < 0;
    }
  }

  const T* const data_;
  const Slides slides_;
  const int64_t channels_;
  const int64_t pixel_;
  const int64_t stretch_;  // Taps that lie side by side.
};

std::vector<int64_t> Multiples(int64_t count, int64_t step) {
  std::vector<int64_t> multiples(count);
  for (int64_t i = 0; i < count; ++i) multiples[i] = i * step;
  return multiples;
}

// A phase's taps as [tap, output of a group, group, input of a group].
template <typename T>
void TurnFilter(Cpu& cpu, const Convolution& shape, const Phase& phase,
                const T* filter, T* turned) {
  constexpr int64_t kStripe = 32;
  const int64_t inputs = shape.groups * shape.inputs;
  const int64_t outputs = shape.groups * shape.outputs;
  const int64_t stripes = CeilDiv(shape.inputs, kStripe);
  const int64_t taps = Volume(phase.slides, &Slide::taps);
  const int workers =
      cpu.WorkersFor(taps * stripes, taps * shape.inputs * outputs);
  cpu.ParallelFor(workers, taps * stripes, [&](int, int64_t task) {
    const int64_t own = task / stripes, first = task % stripes * kStripe;
    int64_t tap = phase.first_tap;
    for (int64_t axis = 2, rest = own; axis >= 0; --axis) {
      tap += rest % phase.slides[axis].taps * phase.tap_steps[axis];
      rest /= phase.slides[axis].taps;
    }
    const T* from = filter + (tap * shape.inputs + first) * outputs;
    T* to = turned + own * shape.outputs * inputs + first;
    for (int64_t group = 0; group < shape.groups; ++group) {
      Transpose(from + group * shape.outputs, outputs,
                Min(kStripe, shape.inputs - first), shape.outputs,
                to + group * shape.inputs, inputs);
    }
  });
}

template <typename T>
void Interleave(Cpu& cpu, const Convolution& shape, const Phase& phase,
                const T* dense, T* to) {
  const Slides &whole = shape.slides, &own = phase.slides;
  const int64_t pixel = shape.groups * shape.inputs;
  const int64_t lines = shape.images * own[0].outputs * own[1].outputs;
  const int workers = cpu.WorkersFor(lines, lines * own[2].outputs * pixel);
  cpu.ParallelFor(workers, lines, [&](int, int64_t line) {
    const int64_t plane = line / own[1].outputs;
    const int64_t at[] = {plane % own[0].outputs, line % own[1].outputs, 0};
    int64_t first = plane / own[0].outputs;
    for (int axis = 0; axis < 3; ++axis) {
      first = first * whole[axis].inputs + at[axis] * whole[axis].stride +
              phase.remainder[axis];
    }
    for (int64_t x = 0; x < own[2].outputs; ++x) {
      const T* from = dense + (line * own[2].outputs + x) * pixel;
      T* pixel_to = to + (first + x * whole[2].stride) * pixel;
      VectorFor(pixel, [&](int64_t i) { pixel_to[i] = from[i]; });
    }
  });
}

void VisitPhases(const Slides& slides, int axis, int64_t taps_apart,
                 Phase phase, const std::function<void(const Phase&)>& visit) {
  if (axis < 0) return visit(phase);
  const Slide& slide = slides[axis];
  const int64_t outer_tap = phase.first_tap;
  for (int64_t rest = 0; rest < Min(slide.stride, slide.inputs); ++rest) {
    Slide& own = phase.slides[axis];
    own = {
        slide.outputs, CeilDiv(slide.inputs - rest, slide.stride), 0, 1, 1, 0};
    int64_t last = 0;
    for (int64_t tap = slide.taps - 1; tap >= 0; --tap) {
      const int64_t reach = rest + slide.padding - tap * slide.dilation;
      if (reach % slide.stride != 0) continue;
      if (++own.taps == 1) {
        last = tap;
        own.padding = -reach / slide.stride;
      } else if (own.taps == 2) {
        own.dilation = reach / slide.stride + own.padding;
        phase.tap_steps[axis] = (tap - last) * taps_apart;
      }
    }
    phase.remainder[axis] = rest;
    phase.first_tap = outer_tap + last * taps_apart;
    VisitPhases(slides, axis - 1, taps_apart * slide.taps, phase, visit);
  }
}

}  // namespace

void ForEachPhase(const Slides& slides,
                  const std::function<void(const Phase&)>& visit) {
  VisitPhases(slides, 2, 1, Phase{}, visit);
}

template <typename T>
void Convolutions<T>::Forward(Cpu& cpu, const Convolution& shape,
                              const T* input, const T* filter, T* output,
                              const Epilogue<T>& epilogue) {
  const Patches<T> patches(input, shape.slides, shape.groups, shape.inputs);
  const std::vector<int64_t> offsets = Multiples(shape.groups, shape.outputs);
  const int64_t stride = shape.groups * shape.outputs;
  Multiply<T>(cpu, {shape.groups,
                    shape.images * Volume(shape.slides, &Slide::outputs),
                    shape.outputs,
                    Volume(shape.slides, &Slide::taps) * shape.inputs,
                    patches,
                    false,
                    {filter, offsets.data(), stride},
                    false,
                    {output, offsets.data(), stride},
                    epilogue});
}

template <typename T>
void Convolutions<T>::InputGrad(Cpu& cpu, const Convolution& shape,
                                const T* filter, const T* grad, T* input_grad) {
  const int64_t pixel = shape.groups * shape.inputs;
  const bool is_strided = Volume(shape.slides, &Slide::stride) > 1;
  T* const turned = cpu.Allocate<T>(Volume(shape.slides, &Slide::taps) *
                                    shape.outputs * pixel);
  T* dense = is_strided ? nullptr : input_grad;
  ForEachPhase(shape.slides, [&](const Phase& phase) {
    // The first phase is the largest.
    const int64_t pixels = shape.images * Volume(phase.slides, &Slide::outputs);
    if (dense == nullptr) dense = cpu.Allocate<T>(pixels * pixel);
    TurnFilter(cpu, shape, phase, filter, turned);
    const Convolution back{shape.images, phase.slides, shape.groups,
                           shape.outputs, shape.inputs};
    Forward(cpu, back, grad, turned, dense, nullptr);
    if (is_strided) Interleave(cpu, shape, phase, dense, input_grad);
  });
}

template <typename T>
void Convolutions<T>::FilterGrad(Cpu& cpu, const Convolution& shape,
                                 const T* input, const T* grad,
                                 T* filter_grad) {
  const Patches<T> patches(input, shape.slides, shape.groups, shape.inputs);
  const std::vector<int64_t> offsets = Multiples(shape.groups, shape.outputs);
  const int64_t stride = shape.groups * shape.outputs;
  Multiply<T>(cpu, {shape.groups,
                    Volume(shape.slides, &Slide::taps) * shape.inputs,
                    shape.outputs,
                    shape.images * Volume(shape.slides, &Slide::outputs),
                    patches,
                    true,
                    {grad, offsets.data(), stride},
                    false,
                    {filter_grad, offsets.data(), stride},
                    nullptr});
}

template struct Convolutions<float>;
template struct Convolutions<double>;

}  // namespace deterministic
}  // namespace tensorflow
