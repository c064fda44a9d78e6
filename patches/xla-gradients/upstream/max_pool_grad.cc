#include "tensorflow/compiler/tf2xla/kernels/max_pool_grad.h"

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "xla/hlo/builder/lib/constants.h"
#include "xla/hlo/builder/padding.h"
#include "xla/hlo/builder/xla_builder.h"
#include "xla/shape.h"
#include "xla/shape_util.h"
#include "xla/tsl/platform/statusor.h"
#include "xla/util.h"
#include "xla/xla_data.pb.h"

namespace tensorflow {

xla::XlaOp DeterministicMaxPoolGrad(xla::XlaOp input, xla::XlaOp out_backprop,
                                    absl::Span<const int64_t> ksize,
                                    absl::Span<const int64_t> stride,
                                    xla::Padding padding) {
  xla::XlaBuilder* b = input.builder();
  return b->ReportErrorOrReturn([&]() -> absl::StatusOr<xla::XlaOp> {
    TF_ASSIGN_OR_RETURN(const xla::Shape shape, b->GetShape(input));
    TF_ASSIGN_OR_RETURN(const xla::Shape pooled, b->GetShape(out_backprop));
    xla::XlaOp in_backprop = xla::ZerosLike(input);
    if (xla::ShapeUtil::IsZeroElementArray(pooled)) return in_backprop;

    const int rank = ksize.size();
    int num_taps = 1;
    for (int dim = 0; dim < rank; ++dim) {
      if (shape.is_dynamic_dimension(dim) && ksize[dim] * stride[dim] > 1) {
        return absl::UnimplementedError(
            "The deterministic MaxPool gradient needs static image sizes.");
      }
      num_taps *= ksize[dim];
    }
    const auto edges =
        xla::MakePadding(shape.dimensions(), ksize, stride, padding);

    // A tap is one element of the window. This is the padding that moves an
    // array with an element for each window to where that tap lies in the
    // input. Where the tap lies outside, the padding is negative.
    auto placement = [&](int tap) {
      xla::PaddingConfig config = xla::MakeNoPaddingConfig(rank);
      for (int dim = rank - 1; dim >= 0; tap /= ksize[dim--]) {
        const int64_t low = tap % ksize[dim] - edges[dim].first;
        const int64_t span = (pooled.dimensions(dim) - 1) * stride[dim] + 1;
        auto* own = config.mutable_dimensions(dim);
        own->set_edge_padding_low(low);
        own->set_edge_padding_high(shape.dimensions(dim) - low - span);
        own->set_interior_padding(stride[dim] - 1);
      }
      return config;
    };
    // The reverse: each window's element of `array` at that tap, or zero.
    auto at_tap = [&](xla::XlaOp array, int tap) {
      xla::PaddingConfig config = placement(tap);
      std::vector<int64_t> limits;
      for (auto& own : *config.mutable_dimensions()) {
        own.set_edge_padding_low(-own.edge_padding_low());
        own.set_edge_padding_high(-own.edge_padding_high());
        own.set_interior_padding(0);
        limits.push_back(shape.dimensions(limits.size()) +
                         own.edge_padding_low() + own.edge_padding_high());
      }
      return xla::Slice(xla::Pad(array, xla::ScalarLike(array, 0), config),
                        std::vector<int64_t>(rank), limits, stride);
    };

    const xla::XlaOp ones =
        xla::Broadcast(xla::One(b, xla::S32), shape.dimensions());
    const xla::XlaOp none = xla::ConstantR0<int32_t>(b, -1);
    xla::XlaOp winner = xla::Broadcast(none, pooled.dimensions());
    xla::XlaOp best = xla::ZerosLike(out_backprop);
    for (int tap = 0; tap < num_taps; ++tap) {
      const xla::XlaOp value = at_tap(input, tap);
      const xla::XlaOp is_inside =
          xla::ConvertElementType(at_tap(ones, tap), xla::PRED);
      const xla::XlaOp wins = xla::And(
          is_inside,
          xla::Or(xla::Eq(winner, none), xla::Not(xla::Ge(best, value))));
      best = xla::Select(wins, value, best);
      winner = xla::Select(wins, xla::FullLike(winner, tap), winner);
    }

    // Last to first, so that each element adds its windows first to last.
    const xla::XlaOp zero = xla::ScalarLike(out_backprop, 0);
    for (int tap = num_taps - 1; tap >= 0; --tap) {
      const xla::XlaOp won = xla::Eq(winner, xla::ScalarLike(winner, tap));
      const xla::XlaOp share =
          xla::Select(won, out_backprop, xla::ZerosLike(out_backprop));
      in_backprop = in_backprop + xla::Pad(share, zero, placement(tap));
    }
    return in_backprop;
  });
}

}  // namespace tensorflow
