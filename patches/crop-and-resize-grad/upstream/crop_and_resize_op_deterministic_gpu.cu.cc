#if GOOGLE_CUDA

#define EIGEN_USE_GPU

#include <cstdint>
#include <type_traits>

#include "absl/status/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"
#include "tensorflow/core/framework/tensor_types.h"
#include "tensorflow/core/kernels/gpu_ordered_scatter.cu.h"
#include "tensorflow/core/kernels/gpu_sum_terms.cu.h"
#include "tensorflow/core/kernels/image/crop_and_resize_op_deterministic.h"

namespace tensorflow {
namespace functor {
namespace {

// Where a row or a column of a crop falls in the image.
struct Position {
  // The pixel before it, or the one after.
  __device__ int Neighbor(bool after) const {
    return after ? ceilf(value) : floorf(value);
  }
  __device__ float Weight(bool after) const {
    const float fraction = value - floorf(value);
    return after ? fraction : 1 - fraction;
  }

  float value;
  bool is_inside;
  // The derivatives of `value` by the box's first edge, and by its second.
  float by_first_edge;
  float by_second_edge;
};

struct Axis {
  __device__ Position At(int index, float first_edge, float second_edge) const {
    const float last = image_size - 1;
    float value = 0.5f * (first_edge + second_edge) * last;
    float by_second_edge = 0.5f * last;
    if (crop_size > 1) {
      const float step = (second_edge - first_edge) * last / (crop_size - 1);
      // Spelled out, so that every kernel rounds it alike.
      value = fmaf(index, step, first_edge * last);
      by_second_edge = index * (last / (crop_size - 1));
    }
    return {value, value >= 0 && value <= last, last - by_second_edge,
            by_second_edge};
  }

  int image_size;
  int crop_size;
};

// One pixel of a crop.
struct Sample {
  __device__ bool IsInside() const { return y.is_inside && x.is_inside; }

  int64_t image;
  Position y;
  Position x;
};

// Samples are numbered as the pixels of `grads` are.
struct Crops {
  __device__ Sample operator[](int sample) const {
    const int row = sample / cols.crop_size;
    const int box = row / rows.crop_size;
    const float* edges = boxes + 4 * box;
    return {box_index[box], rows.At(row % rows.crop_size, edges[0], edges[2]),
            cols.At(sample % cols.crop_size, edges[1], edges[3])};
  }
  __device__ int64_t Pixel(const Sample& sample, int y, int x) const {
    return (sample.image * rows.image_size + y) * cols.image_size + x;
  }

  Axis rows;
  Axis cols;
  int depth;
  const float* grads;
  const float* boxes;
  const int* box_index;
};

template <typename Image>
Crops MakeCrops(const Image& image, TTypes<float, 4>::ConstTensor grads,
                TTypes<float, 2>::ConstTensor boxes,
                TTypes<int, 1>::ConstTensor box_index) {
  auto axis = [&](int dim) {
    return Axis{static_cast<int>(image.dimension(dim)),
                static_cast<int>(grads.dimension(dim))};
  };
  return {axis(1),      axis(2),      static_cast<int>(grads.dimension(3)),
          grads.data(), boxes.data(), box_index.data()};
}

// An item is a sample for the nearest method, and otherwise one of the four
// pixels around a sample.
struct PixelOfItem {
  __device__ int64_t operator()(int item) const {
    const Sample sample = crops[nearest ? item : item / 4];
    if (!sample.IsInside()) return -1;
    if (nearest) {
      return crops.Pixel(sample, roundf(sample.y.value),
                         roundf(sample.x.value));
    }
    return crops.Pixel(sample, sample.y.Neighbor(item & 2),
                       sample.x.Neighbor(item & 1));
  }

  Crops crops;
  bool nearest;
};

template <typename Sum>
struct ImageTerm {
  __device__ Sum operator()(int item, int channel) const {
    if (nearest) return crops.grads[item * crops.depth + channel];
    const Sample sample = crops[item / 4];
    const float grad = crops.grads[item / 4 * crops.depth + channel];
    return sample.x.Weight(item & 1) * (sample.y.Weight(item & 2) * grad);
  }

  Crops crops;
  bool nearest;
};

// Each element of `grads` has a term for each of y1, x1, y2 and x2.
template <typename T>
struct BoxTerm {
  __device__ float operator()(int index) const {
    const int element = index / 4;
    const Sample sample = crops[element / crops.depth];
    if (!sample.IsInside()) return 0;

    const bool is_x = index & 1;
    const Position& along = is_x ? sample.x : sample.y;
    const Position& across = is_x ? sample.y : sample.x;
    auto value = [&](bool after_along, bool after_across) {
      const int i = along.Neighbor(after_along);
      const int j = across.Neighbor(after_across);
      const int64_t pixel = crops.Pixel(sample, is_x ? j : i, is_x ? i : j);
      return static_cast<float>(
          image[pixel * crops.depth + element % crops.depth]);
    };
    const float slope =
        across.Weight(false) * (value(true, false) - value(false, false)) +
        across.Weight(true) * (value(true, true) - value(false, true));
    return slope * crops.grads[element] *
           (index & 2 ? along.by_second_edge : along.by_first_edge);
  }

  Crops crops;
  const T* image;
};

}  // namespace

template <typename T>
absl::Status DeterministicCropAndResizeBackpropImage<T>::operator()(
    OpKernelContext* context, typename TTypes<float, 4>::ConstTensor grads,
    typename TTypes<float, 2>::ConstTensor boxes,
    typename TTypes<int, 1>::ConstTensor box_index, bool nearest,
    typename TTypes<T, 4>::Tensor grads_image) {
  if (grads_image.size() == 0) return absl::OkStatus();
  using Sum = std::conditional_t<std::is_same_v<T, double>, double, float>;
  const Crops crops = MakeCrops(grads_image, grads, boxes, box_index);
  const int64_t num_items = grads.size() / crops.depth * (nearest ? 1 : 4);
  return GpuOrderedScatterSum(
      context, num_items, grads_image.size() / crops.depth, crops.depth,
      PixelOfItem{crops, nearest}, ImageTerm<Sum>{crops, nearest},
      grads_image.data());
}

template <typename T>
absl::Status DeterministicCropAndResizeBackpropBoxes<T>::operator()(
    OpKernelContext* context, typename TTypes<float, 4>::ConstTensor grads,
    typename TTypes<T, 4>::ConstTensor image,
    typename TTypes<float, 2>::ConstTensor boxes,
    typename TTypes<int, 1>::ConstTensor box_index,
    typename TTypes<float, 2>::Tensor grads_boxes) {
  const int64_t crop_size =
      grads.dimension(1) * grads.dimension(2) * grads.dimension(3);
  const BoxTerm<T> term{MakeCrops(image, grads, boxes, box_index),
                        image.data()};
  return GpuSumTerms(context, grads.dimension(0), crop_size, 4, term,
                     grads_boxes.data());
}

#define DEFINE_GPU_SPECS(T)                                   \
  template struct DeterministicCropAndResizeBackpropImage<T>; \
  template struct DeterministicCropAndResizeBackpropBoxes<T>;
TF_CALL_half(DEFINE_GPU_SPECS);
TF_CALL_float(DEFINE_GPU_SPECS);
TF_CALL_double(DEFINE_GPU_SPECS);
#undef DEFINE_GPU_SPECS

}  // namespace functor
}  // namespace tensorflow

#endif  // GOOGLE_CUDA
