// The ordered scatter: items are added to rows of the output.
//
// A row takes its items in the order given, in chunks of kChunk. The first
// chunk is added to the row's starting value, one item at a time. Each later
// chunk is summed so from zero, and those sums are then added in turn. So a row
// with few items has the bits of a plain loop, and one with many is no long
// chain.
//
// Terms say what an item adds: terms.Of(item)(column).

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

struct KeyItems {
  Destinations to;
  Keyed* items;

  HOST_AND_DEVICE void operator()(int64_t item) const {
    const int64_t id = to.ids[item];
    const int64_t table = to.tables == 1 ? 0 : item / to.items_per_table();
    items[item] = {IsIndex(id, to.rows) ? table * to.rows + id : to.total(),
                   item};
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

  HOST_AND_DEVICE int64_t End(int64_t chunk) const {
    const int64_t key = items[chunk].key;
    if (!HasKey(chunk + 1, key)) return chunk + 1;
    return chunk + FirstWhere(int64_t{kChunk}, [&](int64_t i) {
             return !HasKey(chunk + i, key);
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
  const int64_t count = to.ids.count;
  Keyed* items = device.template Allocate<Keyed>(count);
  device.ForEach(count, KeyItems{to, items});
  return {SortByKey(device, items, count, to.total()), count, to.total()};
}

// Gives every row its starting value.
template <typename T>
struct StartRows {
  Target<T> out;

  HOST_AND_DEVICE void operator()(int64_t, int64_t i) const {
    out.data[i] = out.start == nullptr ? T{} : out.start[i];
  }
};

}  // namespace deterministic
}  // namespace tensorflow
