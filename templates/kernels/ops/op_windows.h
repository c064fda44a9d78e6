// Works out sliding windows from an op's tensors and attributes.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_WINDOWS_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_WINDOWS_H_

#include <cstdint>
#include <limits>
#include <vector>

#include "tensorflow/core/kernels/deterministic/nn/window.h"
#include "tensorflow/core/kernels/deterministic/ops/op_tensors.h"

namespace tensorflow {
namespace deterministic {

// As an op's attributes have them: one number for each axis of the image.
struct Sliding {
  std::vector<int32_t> strides;
  std::vector<int32_t> rates;
  bool is_same;                   // Whether the padding is SAME.
  std::vector<int32_t> paddings;  // If it is EXPLICIT: two for each axis.
  bool channels_first;

  int y_axis() const { return channels_first ? 2 : 1; }
  int channel_axis() const { return channels_first ? 1 : 3; }

  Status CheckSpatial(const char* name,
                      const std::vector<int32_t>& numbers) const {
    if (numbers.size() == 4 && numbers[0] == 1 &&
        numbers[channel_axis()] == 1 && numbers[y_axis()] > 0 &&
        numbers[y_axis() + 1] > 0) {
      return Status();
    }
    return errors::InvalidArgument(
        name, " must be four positive numbers, with 1 for batch and channels");
  }
};

inline Status SlideAlong(const Sliding& sliding, int axis, int64_t pixels,
                         int64_t taps, WindowAxis* out) {
  constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();
  if (taps < 1 || Max(taps, pixels) > kLargest) {
    return errors::InvalidArgument("A window of ", taps, " cannot slide along ",
                                   pixels, " pixels");
  }
  const int64_t stride = sliding.strides[axis], rate = sliding.rates[axis];
  const int64_t span = (taps - 1) * rate + 1;
  *out = {pixels, CeilDiv(pixels, stride), taps, stride, rate, 0};
  if (sliding.is_same) {
    out->padding =
        Max<int64_t>(0, (out->windows - 1) * stride + span - pixels) / 2;
    return Status();
  }
  int64_t padded = pixels;
  if (sliding.paddings.size() == 8) {
    out->padding = sliding.paddings[2 * axis];
    padded += out->padding + sliding.paddings[2 * axis + 1];
  }
  out->windows = (padded - span + stride) / stride;
  if (out->windows >= 0) return Status();
  return errors::InvalidArgument("A window that spans ", span,
                                 " does not fit in ", padded, " pixels");
}

// `grad` must have `multiplier` numbers for each window and channel.
inline Status Slide(const Sliding& sliding, const Tensor& image, int64_t height,
                    int64_t width, const Tensor& grad, int64_t multiplier,
                    Windows* windows) {
  if (image.dims() != 4) return WrongShape("The input", image, "be 4-D");
  if (grad.dims() != 4) return WrongShape("The gradient", grad, "be 4-D");
  TF_RETURN_IF_ERROR(sliding.CheckSpatial("strides", sliding.strides));
  TF_RETURN_IF_ERROR(sliding.CheckSpatial("rates", sliding.rates));
  const int y = sliding.y_axis(), c = sliding.channel_axis();
  windows->images = image.dim_size(0);
  windows->channels = image.dim_size(c);
  TF_RETURN_IF_ERROR(
      SlideAlong(sliding, y, image.dim_size(y), height, &windows->y));
  TF_RETURN_IF_ERROR(
      SlideAlong(sliding, y + 1, image.dim_size(y + 1), width, &windows->x));
  if (grad.dim_size(0) == windows->images &&
      grad.dim_size(y) == windows->y.windows &&
      grad.dim_size(y + 1) == windows->x.windows &&
      grad.dim_size(c) == windows->channels * multiplier) {
    return Status();
  }
  return WrongShape("The gradient", grad, "have ", windows->images,
                    " images of ", windows->y.windows, "x", windows->x.windows,
                    " with ", windows->channels * multiplier, " channels");
}

// FindWinners numbers a window's pixels with an int32.
inline Status CheckWinnersFit(const Windows& windows) {
  const double area = (1.0 + (windows.y.taps - 1) * windows.y.rate) *
                      (1.0 + (windows.x.taps - 1) * windows.x.rate);
  if (area <= std::numeric_limits<int32_t>::max()) return Status();
  return errors::InvalidArgument("A window must span fewer than 2^31 pixels");
}

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_WINDOWS_H_
