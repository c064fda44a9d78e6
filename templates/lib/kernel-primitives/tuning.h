// How much work a GPU thread takes. No result depends on these.
//
// Each is for kernels of its own, and must work when halved or doubled.

#pragma once

namespace tensorflow {
namespace deterministic {

constexpr int kSortItemsPerThread = 8;
constexpr int kCountItemsPerThread = 16;
constexpr int kScatterColumnsPerThread = 4;
constexpr int kGatherPacksPerThread = 2;
constexpr int kGatherChannelsPerThread = 4;  // Where they form no packs.
constexpr int kUnpoolChannelsPerThread = 4;
constexpr int kDepthwiseTapsPerThread = 3;
constexpr int kAddPacksPerThread = 2;

}  // namespace deterministic
}  // namespace tensorflow
