// The gradient of nearest resizing. Along each axis in turn, a pixel gathers
// the samples that were taken from it, and sums them.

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

// [pixel, k]. A pixel that has fewer samples than others names one past the
// last.
Tensor SamplesByPixel(int32_t pixels, int32_t samples, ResizeMode mode) {
  NoTables device;
  const ResizeAxis axis = MakeResizeAxis(device, pixels, samples, mode);
  std::vector<std::vector<int32_t>> taken(pixels);
  size_t most = 1;
  for (int32_t sample = 0; sample < samples; ++sample) {
    auto& own = taken[axis.TapAt(Nearest(), sample).lo];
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

Status NearestGrad(OpKernelContext* context, ResizeMode mode) {
  const Steps run(context);
  Tensor grad = context->input(0);
  TF_RETURN_IF_ERROR(CheckRank("grads", grad, 4));
  TF_RETURN_IF_ERROR(CheckVector("size", context->input(1), 2));
  const std::vector<int32_t> size = ValuesOf(run, context->input(1));
  TF_RETURN_IF_ERROR(context->status());
  if (size[0] == 0 || size[1] == 0) {
    return errors::InvalidArgument("size must be positive");
  }
  const Tensor margins = HostInts({0, 0, 0, 1, 0, 1, 0, 0}, {4, 2});
  grad = run("Pad", {grad, run.Constant(margins)});
  for (const int axis : {1, 2}) {
    const Tensor samples =
        SamplesByPixel(size[axis - 1], context->input(0).dim_size(axis), mode);
    grad = run("Sum", {Take(run, grad, samples, axis), Scalar(run, axis + 1)});
  }
  context->set_output(0, grad);
  return Status();
}

}  // namespace

OpKernel* NewXlaNearestGrad(OpKernelConstruction* node) {
  const ResizeMode mode{Attribute<bool>(node, "align_corners"),
                        Attribute<bool>(node, "half_pixel_centers")};
  return NewKernel(node, [=](OpKernelContext* context) {
    context->SetStatus(NearestGrad(context, mode));
  });
}

}  // namespace deterministic
}  // namespace tensorflow
