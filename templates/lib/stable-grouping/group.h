// Stable grouping: how contributions find their destination, in input order.
//
// Each device has SortByKey and GroupByKey, which take (device, count,
// key_count, key_of). Item i has the key key_of(i).

#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/deterministic/numeric.h"

namespace tensorflow {
namespace deterministic {

// A key is in [0, key_count], and key_count itself means "in no group".
struct alignas(16) Keyed {
  int64_t key;
  int64_t item;
};

// The items with key k are items[starts[k]] up to items[starts[k + 1]], in the
// order they were given.
struct Groups {
  const Keyed* items;
  const int64_t* starts;
};

// The first i in [0, count) where `reached` holds, or else count. Once it
// holds, it must hold for every later i.
template <typename Index, typename Predicate>
HOST_AND_DEVICE Index FirstWhere(Index count, const Predicate& reached) {
  Index begin = 0;
  for (Index end = count; begin < end;) {
    const Index middle = begin + ((end - begin) >> 1);
    if (reached(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

}  // namespace deterministic
}  // namespace tensorflow
