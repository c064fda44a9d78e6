// How CPU workers that own bands of rows find their items.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/scatter.h"

namespace tensorflow {
namespace deterministic {

// No branch can predict whether an item is a band's. So the band's own are
// picked from a block of items with no branch, and then worked on.
class Picked {
 public:
  static constexpr int64_t kBlock = 512;

  Picked(const Destinations& to, int64_t first_id, int64_t rows)
      : to_(to), first_id_(first_id), rows_(rows) {}

  // Takes the block that starts at `item`, and returns how many it picked.
  __attribute__((noinline)) int64_t From(int64_t item, int64_t end) {
    end = Min(item + kBlock, end);
    return to_.ids.is_wide ? Pick<int64_t>(item, end)
                           : Pick<int32_t>(item, end);
  }

  int64_t operator[](int64_t i) const { return items_[i]; }
  Dropped dropped() const { return dropped_; }

  // The processor cannot guess which rows come next, so fetch this item's.
  int64_t Ahead(int64_t i, int64_t count) const {
    return items_[Min(i + 8, count - 1)];
  }

  // It does follow a long row by itself.
  template <typename T>
  static void Fetch(const T* row, int64_t width) {
    Prefetch(row, Min<int64_t>(width, 256 / sizeof(T)));
  }

 private:
  template <typename Index>
  int64_t Pick(int64_t item, int64_t end) {
    const Destinations to = to_;  // No store can change these.
    const int64_t first_id = first_id_, rows = rows_;
    Dropped dropped = dropped_;
    int64_t count = 0;
    for (; item < end; ++item) {
      const int64_t id = to.ids.As<Index>(item);
      dropped.Note(id, to.rows);
      items_[count] = item;
      count += IsIndex(id - first_id, rows);
    }
    dropped_ = dropped;
    return count;
  }

  const Destinations to_;
  const int64_t first_id_;
  const int64_t rows_;
  Dropped dropped_;
  int64_t items_[kBlock];
};

}  // namespace deterministic
}  // namespace tensorflow
