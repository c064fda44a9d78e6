// Threads and vector loops for CPU kernels.

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "tensorflow/core/kernels/deterministic/device.h"
#include "tensorflow/core/kernels/deterministic/numeric.h"
#include "tensorflow/core/kernels/deterministic/x86.h"

namespace tensorflow {
namespace deterministic {

class Cpu : public Device {
 public:
  // Calls body(i) for each i in [0, count), on this thread.
  template <typename Body>
  void ForEach(int64_t count, const Body& body) {
    if (!ok()) return;
    RunExactly([&] {
      for (int64_t i = 0; i < count; ++i) body(i);
    });
  }

  // A hint that every one of these bytes is about to be written.
  virtual void ExpectToFill(void* data, int64_t bytes) = 0;

  // How many workers are worth waking for `tasks` tasks that together touch
  // `elements` elements.
  int WorkersFor(int64_t tasks, int64_t elements) const {
    const int64_t useful = Min(tasks, elements / kElementsPerWorker);
    return useful <= 1 ? 1 : Min<int64_t>(threads(), useful);
  }

  // Calls body(worker, task) once for each task in [0, tasks). Workers claim
  // runs of tasks as they become free, so no result may depend on `worker`.
  // Tasks of very different sizes need more runs.
  template <typename Body>
  void ParallelFor(int workers, int64_t tasks, const Body& body,
                   int64_t runs_per_worker = 8) {
    if (!ok() || tasks == 0) return;
    const auto work_on = [&](int worker, int64_t begin, int64_t end) {
      RunExactly([&] {
        for (int64_t task = begin; task < end; ++task) body(worker, task);
      });
    };
    if (workers == 1) return work_on(0, 0, tasks);
    const int64_t run = CeilDiv(tasks, workers * runs_per_worker);
    std::atomic<int64_t> next(0);
    RunWorkers(workers, [&](int worker) {
      for (int64_t begin; (begin = next.fetch_add(run)) < tasks;) {
        work_on(worker, begin, Min(begin + run, tasks));
      }
    });
  }

  // Calls body(row, column) for each cell of a matrix, on any thread and as
  // vectors along a row: the calls must be independent.
  template <typename Body>
  void ForEachCell(int64_t rows, int64_t columns, const Body& body) {
    const int64_t tiles = CeilDiv(columns, kTile);
    const int workers = WorkersFor(rows * tiles, rows * columns);
    ParallelFor(workers, rows * tiles, [&](int, int64_t task) {
      const Body own = body;  // No store can change this one.
      const int64_t row = task / tiles;
      const int64_t begin = (task - row * tiles) * kTile;
      const int64_t end = Min(begin + kTile, columns);
#pragma omp simd
      for (int64_t column = begin; column < end; ++column) own(row, column);
    });
  }

 private:
  static constexpr int64_t kTile = 1 << 12;
  static constexpr int64_t kElementsPerWorker = 1 << 16;

  virtual int threads() const = 0;

  // Calls work(i) for each i in [0, workers), and waits for them all.
  virtual void RunWorkers(int workers,
                          const std::function<void(int)>& work) = 0;
};

template <typename T>
inline void Prefetch(const T* data, int64_t count) {
  constexpr int64_t kPerCacheLine = 64 / sizeof(T);
  for (int64_t i = 0; i < count; i += kPerCacheLine) {
    __builtin_prefetch(data + i, /*rw=*/0, /*locality=*/2);
  }
}

template <int kLanes, typename Body>
inline int64_t RunLanes(int64_t first, const Body& body) {
#pragma omp simd
  for (int64_t lane = 0; lane < kLanes; ++lane) body(first + lane);
  return first + kLanes;
}

// Calls body(i) for each i in [0, count), as vectors: the calls must be
// independent. Channel counts are often small or odd, so the remainder also
// goes in vectors, of halving width.
template <typename Body>
inline void VectorFor(int64_t count, const Body& body) {
  int64_t i = 0;
  if (count >= 4) {
    while (count - i >= 16) i = RunLanes<16>(i, body);
    if (count & 8) i = RunLanes<8>(i, body);
    if (count & 4) i = RunLanes<4>(i, body);
  }
  if (count & 2) i = RunLanes<2>(i, body);
  if (count & 1) body(i);
}

}  // namespace deterministic
}  // namespace tensorflow
