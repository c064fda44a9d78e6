// Nearest resizing, and its gradient, one axis at a time. In the gradient, a
// pixel gathers the samples that were taken from it, and sums them.

#include <algorithm>
#include <vector>

#include "tensorflow/core/kernels/deterministic/gather_cpu.h"
#include "tensorflow/core/kernels/deterministic/image/resize_grad.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/kernels/deterministic/xla/forms.h"

namespace tensorflow {
namespace deterministic {
namespace {

// The formulas need none of an axis's tables.
struct NoTables {
  template <typename T>
  T* Allocate(int64_t) {
    return nullptr;
  }
};

std::vector<int32_t> PixelsBySample(int32_t pixels, int32_t samples,
                                    ResizeMode mode) {
  NoTables device;
  const ResizeAxis axis = MakeResizeAxis(device, pixels, samples, mode);
  std::vector<int32_t> found(samples);
  for (int32_t i = 0; i < samples; ++i) found[i] = axis.TapAt(Nearest(), i).lo;
  return found;
}

// [pixel, k]. A pixel that has fewer samples than others names one past the
// last.
Tensor SamplesByPixel(int32_t pixels, int32_t samples, ResizeMode mode) {
  const std::vector<int32_t> sources = PixelsBySample(pixels, samples, mode);
  std::vector<std::vector<int32_t>> taken(pixels);
  size_t most = 1;
  for (int32_t sample = 0; sample < samples; ++sample) {
    auto& own = taken[sources[sample]];
    own.push_back(sample);
    most = std::max(most, own.size());
  }
  std::vector<int32_t> indices;
  for (auto& own : taken) {
    own.resize(most, samples);
    indices.insert(indices.end(), own.begin(), own.end());
  }
  return HostInts(indices, {pixels, static_cast<int64_t>(most)});
}

using Size = std::vector<int32_t>;

Tensor Resized(const Steps& run, const Tensor& images, const Size& size,
               ResizeMode mode) {
  const Size rows = PixelsBySample(images.dim_size(1), size[0], mode);
  const Size columns = PixelsBySample(images.dim_size(2), size[1], mode);
  return Take(run, Take(run, images, run.Constant(HostInts(rows)), 1),
              run.Constant(HostInts(columns)), 2);
}

Tensor Gradient(const Steps& run, const Tensor& grad, const Size& size,
                ResizeMode mode) {
  const Tensor margins = HostInts({0, 0, 0, 1, 0, 1, 0, 0}, {4, 2});
  Tensor sums = run("Pad", {grad, run.Constant(margins)});
  for (const int axis : {1, 2}) {
    const Tensor samples =
        run.Constant(SamplesByPixel(size[axis - 1], grad.dim_size(axis), mode));
    sums = run("Sum", {Take(run, sums, samples, axis), Scalar(run, axis + 1)});
  }
  return sums;
}

template <typename Form>
OpKernel* NewResize(OpKernelConstruction* node, Form form) {
  const ResizeMode mode{Attribute<bool>(node, "align_corners"),
                        Attribute<bool>(node, "half_pixel_centers")};
  return NewKernel(node, [=](OpKernelContext* context) {
    const Steps run(context);
    const Tensor& images = context->input(0);
    OP_REQUIRES_OK(context, CheckRank("images", images, 4));
    OP_REQUIRES_OK(context, CheckVector("size", context->input(1), 2));
    const Size size = ValuesOf(run, context->input(1));
    if (!context->status().ok()) return;
    OP_REQUIRES(context,
                size[0] && size[1] && images.dim_size(1) && images.dim_size(2),
                errors::InvalidArgument("Both sizes must be positive"));
    context->set_output(0, form(run, images, size, mode));
  });
}

}  // namespace

OpKernel* NewXlaNearest(OpKernelConstruction* node) {
  return NewResize(node, Resized);
}

OpKernel* NewXlaNearestGrad(OpKernelConstruction* node) {
  return NewResize(node, Gradient);
}

}  // namespace deterministic
}  // namespace tensorflow
