// Overrides ResamplerGrad on the GPU. On the CPU, one thread owns each image.

#include <string>

#include "tensorflow/core/kernels/deterministic/image/resampler.h"
#include "tensorflow/core/kernels/deterministic/ops/op_scatter.h"
#include "tensorflow/core/kernels/deterministic/ops/op_types.h"
#include "tensorflow/core/kernels/deterministic/ops/sparse_dense_matmul_op.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"
#include "tensorflow/core/kernels/deterministic/overlay/registry.h"

namespace tensorflow {
namespace deterministic {
namespace {

Tensor AsMatrix(const Tensor& tensor, int64_t rows, int64_t columns) {
  Tensor matrix;
  CHECK(matrix.CopyFrom(tensor, {rows, columns}));
  return matrix;
}

Status ResamplerGrad(OpKernelContext* context) {
  const Tensor& images = context->input(0);
  const Tensor& points = context->input(1);
  TF_RETURN_IF_ERROR(CheckRank("data", images, 4));
  const int last = points.dims() - 1;
  if (last < 1 || points.dim_size(last) != 2 ||
      points.dim_size(0) != images.dim_size(0)) {
    return WrongShape("warp", points, "be [batch, ..., 2]");
  }
  const int64_t channels = images.dim_size(3), count = points.NumElements() / 2;
  TensorShape sampled = points.shape();
  sampled.set_dim(last, channels);
  TF_RETURN_IF_ERROR(CheckShape("grad_output", context->input(2), sampled));

  Tensor *images_grad, *points_grad, pixels, samples, weights;
  TF_RETURN_IF_ERROR(context->allocate_output(0, images.shape(), &images_grad));
  TF_RETURN_IF_ERROR(context->allocate_output(1, points.shape(), &points_grad));
  const TensorShape corners({count * kCorners});
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT64, corners, &pixels));
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT64, corners, &samples));
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, corners, &weights));
  OpGpu(context).ForEach(
      count, TraceSample{Input<float>(context, 0), Input<float>(context, 1),
                         Input<float>(context, 2),
                         count / Max<int64_t>(1, images.dim_size(0)),
                         static_cast<int32_t>(images.dim_size(1)),
                         static_cast<int32_t>(images.dim_size(2)), channels,
                         DataOf<float>(*points_grad), DataOf<int64_t>(pixels),
                         DataOf<int64_t>(samples), DataOf<float>(weights)});
  if (images.NumElements() == 0) return Status();

  const int64_t rows = images.NumElements() / channels;
  Tensor output = AsMatrix(*images_grad, rows, channels);
  Multiply(context, {{IndicesOf(pixels), 1, rows},
                     IndicesOf(samples),
                     weights,
                     false,
                     AsMatrix(context->input(2), count, channels),
                     false,
                     &output});
  return Status();
}

OpKernel* Make(OpKernelConstruction* node) {
  if (node->device_type() == DeviceType(DEVICE_CPU)) return nullptr;
  return NewKernel(node, [](OpKernelContext* context) {
    context->SetStatus(ResamplerGrad(context));
  });
}

}  // namespace

// Once stock's library is loaded. Returns why it failed, or "".
extern "C" __attribute__((visibility("default"))) const char*
samebits_override_resampler() {
  static const std::string* failure = new std::string(
      WrapStockKernels(*new KernelOverride("ResamplerGrad", Make)));
  return failure->c_str();
}

}  // namespace deterministic
}  // namespace tensorflow
