// What the two crop gradients share as TensorFlow ops: their boxes.

#pragma once

#include <cstdint>
#include <limits>
#include <utility>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/image/crop_check.h"
#include "tensorflow/core/kernels/deterministic/ops/op_devices.h"
#include "tensorflow/core/kernels/deterministic/ops/op_images.h"

namespace tensorflow {
namespace deterministic {

// Checks the shapes, which the host can see on either device.
inline Status ReadBoxes(const Tensor& grads, const Tensor& corners,
                        const Tensor& box_index, Boxes* boxes) {
  TF_RETURN_IF_ERROR(CheckImages("grads", grads));
  if (grads.dim_size(1) == 0 || grads.dim_size(2) == 0) {
    return WrongShape("grads", grads, "have a positive height and width");
  }
  const int64_t count = grads.dim_size(0);
  if (count > std::numeric_limits<int32_t>::max()) {
    return WrongShape("grads", grads, "have fewer than 2^31 crops");
  }
  if (corners.shape() != TensorShape({count, 4})) {
    return WrongShape("boxes", corners, "be [", count, ",4] to match grads");
  }
  TF_RETURN_IF_ERROR(CheckVector("box_index", box_index, count));
  *boxes = {DataOf<const float>(corners), DataOf<const int32_t>(box_index),
            count};
  return Status();
}

inline Status JudgeBoxes(int32_t faults) {
  if (faults & kNoSuchImage) {
    // Programs match on these words, which the forward op uses too.
    return errors::OutOfRange("box_index has values outside [0, batch_size)");
  }
  if (faults & kNotFinite) {
    return errors::InvalidArgument("boxes has a value that is not finite");
  }
  return Status();
}

// Checks the values of the boxes, calls compute(device), and then `done`.
template <typename Compute>
void ComputeWithBoxes(OpCpu& cpu, OpKernelContext* context, Boxes boxes,
                      int64_t batch, const Compute& compute,
                      AsyncOpKernel::DoneCallback done) {
  OP_REQUIRES_OK_ASYNC(context, JudgeBoxes(FindBoxFaults(boxes, batch)), done);
  compute(cpu);
  done();
}

// The kernels are safe with bad boxes, so they need not wait for the verdict.
template <typename Compute>
void ComputeWithBoxes(OpGpu& gpu, OpKernelContext* context, Boxes boxes,
                      int64_t batch, const Compute& compute,
                      AsyncOpKernel::DoneCallback done) {
  if (boxes.count == 0) {
    compute(gpu);
    return done();
  }
  Tensor faults;
  OP_REQUIRES_OK_ASYNC(context, context->allocate_temp(DT_INT32, {}, &faults),
                       done);
  gpu.Launch(1, CheckBoxes{boxes, batch, DataOf<int32_t>(faults)});
  compute(gpu);
  gpu.FinishWith(faults, JudgeBoxes, std::move(done));
}

}  // namespace deterministic
}  // namespace tensorflow
