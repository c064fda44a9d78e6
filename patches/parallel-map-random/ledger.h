// Keeps each random source's place in its stream while a pipeline is iterated.
//
// A source is a function with random ops, or a shuffle. Stock keeps its place
// in one generator, which every thread and every reader moves. Here each marker
// in the pipeline has a ledger of its own. It copies places from the ledger
// above it when its iterator is made, and hands them back when that is
// destroyed, less whatever was only read ahead. docs/tf-data.md has the rules.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace tensorflow {
namespace deterministic {

// What a marker knows of one source beneath it. markers.py writes these.
struct Source {
  enum Kind : int64_t {
    kRestarted,  // Its count of iterators starts again when the seed is set.
    kLasting,    // It goes on, as a shuffle's and a Keras layer's do on stock.
    kOpaque,     // Stands for any in a dataset that Python cannot see into.
  };

  // Other values are the positions that one element uses up.
  enum Pace : int64_t {
    kAsRead = -1,   // Nothing was read ahead that is not also delivered.
    kUnknown = -2,  // If the input is cut short, jump to a hashed position.
    kForked = -3,   // It was read through forks, so always jump.
  };

  int64_t id;
  int64_t kind;
  // A shuffle's, at most, in one iterator. A function needs no room, and has 0.
  int64_t passes;
  int64_t pace;
  // If not 0, another input reads it too, and above it is the source id +
  // alias.
  int64_t alias;
};

struct Mark {
  enum Role : int64_t {
    kHold,      // Only keeps the ledger.
    kKey,       // Appends to each element a key of the source `value`.
    kStrip,     // Drops that key again.
    kZipInput,  // Zip may stop one call short of this input's end.
    kSelector,  // Of a directed interleave. It ends when the other inputs have.
    kInterleave,  // Each of its datasets is a fork. `value` is 1 for flat_map.
    kCache,       // Any reader fills it alike. `value` tells caches apart.
    kWorker,      // `value` is the worker of an automatically sharded pipeline.
    kNested,      // `value` is the key of the element whose function reads it.
  };

  // From the role, the value, and then each source's fields.
  static bool Parse(const std::vector<int64_t>& numbers, Mark* mark);
  std::vector<int64_t> Numbers() const;

  const Source* Find(int64_t id) const;
  // The source itself if it is listed, or else an opaque one, or else null.
  const Source* StandIn(int64_t id) const;

  Role role;
  int64_t value;
  std::vector<Source> sources;
};

struct Place {
  int64_t iterator;  // Differs for each iterator that the program makes.
  int64_t position;  // Keys or shuffled passes so far, within that iterator.
};

class Ledger {
 public:
  // `parent` may be null. `fork` numbers an interleave's datasets, or is 0.
  Ledger(const Mark& mark, Ledger* parent, int64_t fork);

  const Mark& mark() const { return mark_; }
  int64_t worker() const { return worker_; }

  // These take the id of a source that the mark lists.
  Place Peek(int64_t id);
  Place Take(int64_t id);
  void Seek(int64_t id, int64_t iterator_plus_position);

  // Call it once the ledgers beneath have been handed back.
  void HandBack(int64_t delivered, bool ended);

  // Sources are saved in the mark's order, since ids differ between processes.
  void Save(std::vector<int64_t>* state);
  bool Restore(const int64_t* state, size_t size);
  // Makes the next iterator the one that followed this when it was saved.
  void RestoreCounts();

  // Frees the count of a source's iterators.
  static void Forget(int64_t id);

 private:
  struct Entry {
    Source source;
    Place now;
    int64_t start;  // The position when this ledger was made.
    bool is_fork;   // Here or above.
  };

  Entry& At(const Source& asked);
  Source AsSeenHere(const Source& asked) const;
  Entry& Above(Source source);

  const Mark& mark_;
  Ledger* const parent_;
  const int64_t fork_;
  const int64_t worker_;
  const std::shared_ptr<std::mutex> mutex_;  // One for the whole pipeline.
  std::map<int64_t, Entry> entries_;
};

}  // namespace deterministic
}  // namespace tensorflow
