// The ordered scatter: items are added to rows of the output.
//
// A row takes its items in the order given, in chunks of kChunk. The first
// chunk is added to the row's starting value, one item at a time. Each later
// chunk is summed so from zero, and those sums are then added in turn. So a row
// with few items has the bits of a plain loop, and one with many is no long
// chain.
//
// Terms say what an item adds: terms.Of(item)(column). That reads from
// terms.Of(item).data on.

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/exact.h"
#include "tensorflow/core/kernels/deterministic/group.h"

namespace tensorflow {
namespace deterministic {

constexpr int64_t kChunk = 1024;

// Integers of 32 or 64 bits, `stride` apart.
struct Indices {
  const void* data;
  int64_t count;
  int32_t stride;
  bool is_wide;

  template <typename Index>
  HOST_AND_DEVICE int64_t As(int64_t i) const {
    return static_cast<const Index*>(data)[i * stride];
  }

  HOST_AND_DEVICE int64_t operator[](int64_t i) const {
    return is_wide ? As<int64_t>(i) : As<int32_t>(i);
  }
};

HOST_AND_DEVICE bool IsIndex(int64_t index, int64_t size) {
  return static_cast<uint64_t>(index) < static_cast<uint64_t>(size);
}

// The output is `tables` tables of `rows` rows, which take equal runs of the
// items. An item goes to the row that its id names, and is dropped if its table
// has none.
struct Destinations {
  Indices ids;
  int64_t tables;
  int64_t rows;

  HOST_AND_DEVICE int64_t total() const { return tables * rows; }
  HOST_AND_DEVICE int64_t items_per_table() const { return ids.count / tables; }
};

// Which kinds of id may have been dropped. With this, an op needs no pass of
// its own to learn that it has none to refuse.
class Dropped {
 public:
  static Dropped Any() {
    Dropped any;
    any.negative_ = any.too_large_ = -1;
    return any;
  }

  bool has_negative() const { return negative_ < 0; }
  bool has_too_large() const { return too_large_ < 0; }
  bool has_any() const { return has_negative() || has_too_large(); }

  // It has no branch, and any id may be noted.
  void Note(int64_t id, int64_t rows) {
    negative_ |= id;
    too_large_ |= static_cast<uint64_t>(rows) - 1 - id;
  }
  void Note(Dropped others) {
    negative_ |= others.negative_;
    too_large_ |= others.too_large_;
  }

 private:
  int64_t negative_ = 0;  // Only their signs count.
  int64_t too_large_ = 0;
};

template <typename T>
struct Target {
  T* data;
  int64_t width;
  const T* start;  // Its values before: null for zeros. It may be `data`.
};

// The terms of a plain scatter. With a stride of 0, all items are the same.
template <typename T>
struct Rows {
  struct Row {
    const T* data;
    HOST_AND_DEVICE SumOf<T> operator()(int64_t column) const {
      return Widen(data[column]);
    }
  };

  const T* data;
  int64_t stride;

  HOST_AND_DEVICE Row Of(int64_t item) const { return {data + item * stride}; }
};

struct RowOfItem {
  Destinations to;
  Divisor items_per_table;

  HOST_AND_DEVICE int64_t operator()(int64_t item) const {
    const int64_t id = to.ids[item];
    if (!IsIndex(id, to.rows)) return to.total();
    if (to.tables == 1) return id;
    return items_per_table.Divide(item).quotient * to.rows + id;
  }
};

// The items, sorted by their row. Chunks are named by their first position.
struct Chunks {
  static constexpr int64_t kNone = -1;

  const Keyed* items;
  int64_t count;
  int64_t dropped;  // The key of items that have no row.

  HOST_AND_DEVICE bool HasKey(int64_t position, int64_t key) const {
    return position < count && items[position].key == key;
  }

  HOST_AND_DEVICE bool StartsRow(int64_t position) const {
    const int64_t key = items[position].key;
    return key != dropped && (position == 0 || !HasKey(position - 1, key));
  }

  // Most chunks are short, so this looks twice as far each time, and bisects
  // only the last stretch.
  HOST_AND_DEVICE int64_t End(int64_t chunk) const {
    const int64_t key = items[chunk].key;
    int32_t reach = 1;
    while (reach < kChunk && HasKey(chunk + reach, key)) reach *= 2;
    const int64_t known = chunk + reach / 2 + 1;
    return known + FirstWhere((reach - 1) / 2, [&](int32_t i) {
             return !HasKey(known + i, key);
           });
  }

  // A later chunk follows a full one, so at most one starts in each window of
  // kChunk positions. Its sum is kept under its window's number.
  HOST_AND_DEVICE int64_t windows() const {
    return count > kChunk ? CeilDiv(count, kChunk) : 0;
  }

  HOST_AND_DEVICE int64_t LaterChunkIn(int64_t window) const {
    const int64_t edge = window * kChunk;
    const int64_t key = items[edge].key;
    const int64_t first =
        FirstWhere(edge, [&](int64_t i) { return items[i].key == key; });
    const int64_t chunk = first + CeilDiv(edge - first, kChunk) * kChunk;
    const bool is_later = key != dropped && chunk > first && HasKey(chunk, key);
    return is_later ? chunk : int64_t{kNone};
  }

  // Calls add(window) for each later chunk of the row that starts at `first`.
  template <typename Add>
  HOST_AND_DEVICE void ForEachLater(int64_t first, const Add& add) const {
    const int64_t key = items[first].key;
    for (int64_t chunk = first + kChunk; HasKey(chunk, key); chunk += kChunk) {
      add(chunk / kChunk);
    }
  }
};

// Needs the device's group header.
template <typename AnyDevice>
Chunks SortIntoChunks(AnyDevice& device, const Destinations& to) {
  const RowOfItem row_of{to, Divisor(to.items_per_table())};
  return {SortByKey(device, to.ids.count, to.total(), row_of), to.ids.count,
          to.total()};
}

}  // namespace deterministic
}  // namespace tensorflow
