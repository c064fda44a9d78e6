#include "tensorflow/core/kernels/deterministic/random/ledger.h"

#include <algorithm>

#include "tensorflow/core/kernels/deterministic/overlay/seeding.h"

namespace tensorflow {
namespace deterministic {
namespace {

using Lock = std::lock_guard<std::mutex>;

constexpr size_t kHeader = 2;
constexpr size_t kSourceFields = 5;
constexpr size_t kSavedFields = 4;
constexpr int64_t kMostPasses = int64_t{1} << 31;

int64_t Stride(const Source& source) {
  return std::max<int64_t>(source.passes, 1);
}

// The only state that iterators share. It moves when the program makes one.
class Counts {
 public:
  static Counts& Get() {
    static Counts* counts = new Counts;
    return *counts;
  }

  // Leaves room for all of the iterator's passes, however many it will read.
  int64_t Take(const Source& source) {
    Lock lock(mutex_);
    return (Next(source) += Stride(source)) - Stride(source);
  }

  void Set(const Source& source, int64_t next) {
    Lock lock(mutex_);
    Next(source) = next;
  }

  void Forget(int64_t id) {
    Lock lock(mutex_);
    lasting_.erase(id);
  }

 private:
  // A shuffle must count from 0 to have stock's orders.
  int64_t& Next(const Source& source) {
    const bool has_stepped = GlobalStep().IsNew(&steps_seen_);
    if (has_stepped) lasting_.clear();
    if (GlobalSeed().IsNew(&seeds_seen_) || has_stepped) restarted_.clear();
    const int64_t step = GlobalStep().value;
    const bool lasts = source.kind == Source::kLasting;
    int64_t first = lasts ? 0 : Mix(0, GlobalSeed().value);
    if (step != 0) first = Mix(step, 0) - UnreadIterators() * Stride(source);
    return (lasts ? lasting_ : restarted_)
        .emplace(source.id, first)
        .first->second;
  }

  std::mutex mutex_;
  int64_t seeds_seen_ = 0, steps_seen_ = 0;
  std::map<int64_t, int64_t> lasting_, restarted_;
};

}  // namespace

bool Mark::Parse(const std::vector<int64_t>& numbers, Mark* mark) {
  if (numbers.size() % kSourceFields != kHeader) return false;
  if (numbers[0] < kHold || numbers[0] > kNested) return false;
  *mark = {static_cast<Role>(numbers[0]), numbers[1], {}};
  for (size_t i = kHeader; i < numbers.size(); i += kSourceFields) {
    const int64_t* field = &numbers[i];
    mark->sources.push_back({field[0], field[1], field[2], field[3], field[4]});
  }
  return mark->role != kKey || mark->Find(mark->value) != nullptr;
}

std::vector<int64_t> Mark::Numbers() const {
  std::vector<int64_t> numbers = {role, value};
  for (const Source& one : sources) {
    numbers.insert(numbers.end(),
                   {one.id, one.kind, one.passes, one.pace, one.alias});
  }
  return numbers;
}

const Source* Mark::Find(int64_t id) const {
  for (const Source& source : sources) {
    if (source.id == id) return &source;
  }
  return nullptr;
}

const Source* Mark::StandIn(int64_t id) const {
  if (const Source* listed = Find(id)) return listed;
  const Source* found = nullptr;
  for (const Source& source : sources) {
    const bool is_less_sure = !found || source.pace < found->pace;
    if (source.kind == Source::kOpaque && is_less_sure) found = &source;
  }
  return found;
}

Ledger::Ledger(const Mark& mark, Ledger* parent, int64_t fork)
    : mark_(mark),
      parent_(parent),
      fork_(fork),
      worker_(mark.role == Mark::kWorker ? mark.value
              : parent                   ? parent->worker_
                                         : 0),
      mutex_(parent ? parent->mutex_ : std::make_shared<std::mutex>()) {
  // Now, while this is still the thread that the program made the iterator on.
  Lock lock(*mutex_);
  for (const Source& source : mark_.sources) At(source);
}

Source Ledger::AsSeenHere(const Source& asked) const {
  const Source* own = mark_.StandIn(asked.id);
  if (!own) return {asked.id, asked.kind, asked.passes, Source::kAsRead, 0};
  if (own->id == asked.id) return *own;
  const int64_t passes = std::min(asked.passes * own->passes, kMostPasses);
  return {asked.id, asked.kind, passes, own->pace, own->alias};
}

Ledger::Entry& Ledger::At(const Source& asked) {
  const auto found = entries_.find(asked.id);
  if (found != entries_.end()) return found->second;

  Entry entry = {AsSeenHere(asked), {0, 0}, 0, false};
  if (fork_ != 0) {
    // A fork needs no place of its own above, where it could not be saved.
    const Source* stand_in = parent_->mark_.StandIn(asked.id);
    const Entry& above = parent_->At(stand_in ? *stand_in : entry.source);
    entry.now = {above.now.iterator, Mix(above.start, fork_)};
    entry.is_fork = true;
  } else if (parent_) {
    const Entry& above = Above(entry.source);
    entry.now = above.now;
    entry.is_fork = above.is_fork;
    // As on stock, a second reader agrees with the first only if it is seeded.
    if (const int64_t alias = entry.source.alias) {
      entry.now.iterator = Mix(parent_->At(entry.source).now.iterator, alias);
    }
  } else if (mark_.role == Mark::kNested) {
    entry.now.iterator = Mix(mark_.value, 0);
  } else {
    entry.now.iterator = Counts::Get().Take(entry.source);
  }
  if (mark_.role == Mark::kCache) {
    entry.now.iterator = entry.source.passes ? 0 : Mix(0, mark_.value);
    if (entry.is_fork) entry.now.position = Mix(0, mark_.value);
  }
  entry.start = entry.now.position;
  return entries_.emplace(asked.id, entry).first->second;
}

Ledger::Entry& Ledger::Above(Source source) {
  source.id += source.alias;
  return parent_->At(source);
}

Place Ledger::Peek(int64_t id) {
  Lock lock(*mutex_);
  return entries_.at(id).now;
}

Place Ledger::Take(int64_t id) {
  Lock lock(*mutex_);
  Place& now = entries_.at(id).now;
  return {now.iterator, now.position++};
}

void Ledger::Seek(int64_t id, int64_t iterator_plus_position) {
  Lock lock(*mutex_);
  Entry& entry = entries_.at(id);
  entry.now.position = iterator_plus_position - entry.now.iterator;
  Counts::Get().Set(entry.source, iterator_plus_position);
}

void Ledger::HandBack(int64_t delivered, bool ended) {
  if (!parent_ || fork_ != 0) return;
  Lock lock(*mutex_);
  for (const auto& item : entries_) {
    const Entry& entry = item.second;
    const int64_t pace = entry.source.pace;
    int64_t position = entry.now.position;
    if (pace == Source::kForked) {
      position = Mix(entry.start, -1);
    } else if (pace == Source::kUnknown && !ended) {
      position = Mix(Mix(entry.start, -2), delivered);
    } else if (pace >= 0 && !ended) {
      // The last batch may have been short.
      const uint64_t read = position - entry.start;
      position = entry.start + std::min<uint64_t>(read, delivered * pace);
    }
    if (position != entry.start) Above(entry.source).now.position = position;
  }
}

void Ledger::Save(std::vector<int64_t>* state) {
  Lock lock(*mutex_);
  for (const Source& source : mark_.sources) {
    const Entry& entry = At(source);
    state->insert(state->end(), {entry.now.iterator, entry.now.position,
                                 entry.start, entry.is_fork});
  }
}

bool Ledger::Restore(const int64_t* state, size_t size) {
  if (size != kSavedFields * mark_.sources.size()) return false;
  Lock lock(*mutex_);
  for (const Source& source : mark_.sources) {
    At(source) = {source, {state[0], state[1]}, state[2], state[3] != 0};
    state += kSavedFields;
  }
  return true;
}

void Ledger::RestoreCounts() {
  Lock lock(*mutex_);
  for (const Source& source : mark_.sources) {
    Counts::Get().Set(source, At(source).now.iterator + Stride(source));
  }
}

void Ledger::Forget(int64_t id) { Counts::Get().Forget(id); }

}  // namespace deterministic
}  // namespace tensorflow
