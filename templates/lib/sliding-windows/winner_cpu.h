// Windows' winners on the CPU: a task owns a row of windows or pixels, and
// vectors run across the channels.

#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/nn/winner.h"

namespace tensorflow {
namespace deterministic {

template <typename Score, typename Best>
void FindWinnersInRow(const Windows windows, const Score score, int64_t image,
                      int64_t row, Best* best, int32_t* winners) {
  const int64_t channels = windows.channels;
  for (int64_t x = 0; x < windows.x.windows; ++x) {
    const int32_t fallback = FallbackWinner(windows, {image, row, x});
    VectorFor(channels, [=](int64_t c) {
      best[x * channels + c] = -INFINITY;
      winners[x * channels + c] = fallback;
    });
  }
  for (int64_t i = 0; i < windows.y.taps; ++i) {
    const int64_t y = windows.y.PixelAt(row, i);
    for (int64_t j = 0; windows.y.Has(y) && j < windows.x.taps; ++j) {
      const int64_t tap = (i * windows.x.taps + j) * channels;
      const int32_t rival =
          WinnerAt(windows, {image, row, 0}, y, windows.x.PixelAt(0, j));
      const WindowAxis::Range inside =
          windows.x.WindowsInside(j * windows.x.rate);
      for (int64_t x = inside.begin; x < inside.end; ++x) {
        const int64_t pixel =
            windows.PixelNumber({image, y, windows.x.PixelAt(x, j)}) * channels;
        Best* own_best = best + x * channels;
        int32_t* own_winner = winners + x * channels;
        VectorFor(channels, [=](int64_t c) {
          const Best own = score(pixel + c, tap + c), before = own_best[c];
          // A mask, since a branch on a score is never predicted.
          own_winner[c] ^= (own_winner[c] ^ rival) & -int32_t{own > before};
          own_best[c] = Max(before, own);
        });
      }
    }
  }
}

template <typename Score>
const int32_t* WinnersOf(Cpu& cpu, const Windows& windows, const Score& score) {
  using Best = decltype(score(0, 0));
  const int64_t rows = windows.images * windows.y.windows;
  const int64_t size = windows.x.windows * windows.channels;
  const int workers =
      cpu.WorkersFor(rows, rows * size * windows.y.taps * windows.x.taps);
  const int64_t spacing = size + 64;  // No two workers share a cache line.
  int32_t* winners = cpu.Allocate<int32_t>(rows * size);
  Best* best = cpu.Allocate<Best>(workers * spacing);
  cpu.ParallelFor(workers, rows, [&](int worker, int64_t row) {
    FindWinnersInRow(windows, score, row / windows.y.windows,
                     row % windows.y.windows, best + worker * spacing,
                     winners + row * size);
  });
  return winners;
}

template <typename Sum>
Sum ZeroUnless(bool keep, Sum value) {
  using Bits =
      typename std::conditional<sizeof(Sum) == 4, int32_t, int64_t>::type;
  return BitCast<Sum, Bits>(BitCast<Bits>(value) & -Bits{keep});
}

// Adds what the row that starts with `window` gives to row `y` of its image.
// Where a pixel did not win it adds zero, which changes no sum that began at
// zero.
template <typename T>
void AddWinsOfRow(const Windows windows, Windows::Spot window, int64_t y,
                  const int32_t* winners, const T* grads, SumOf<T>* sums) {
  const WindowAxis& axis = windows.x;
  const int64_t channels = windows.channels;
  const int64_t least = Max<int64_t>(0, -axis.PixelAt(axis.windows - 1, 0));
  const int64_t most = Min(axis.span(), axis.padding + axis.pixels) - 1;
  // A pixel lies furthest into the first of its windows.
  for (int64_t offset = most; offset >= least; --offset) {
    const int32_t own = WinnerAt(windows, window, y, offset - axis.padding);
    const WindowAxis::Range inside = axis.WindowsInside(offset);
    const int64_t run = axis.stride == 1 ? inside.end - inside.begin : 1;
    for (int64_t x = inside.begin; x < inside.end; x += run) {
      const int64_t first = (windows.WindowNumber(window) + x) * channels;
      SumOf<T>* to = sums + (axis.PixelAt(x, 0) + offset) * channels;
      VectorFor(run * channels, [=](int64_t i) {
        to[i] += ZeroUnless(winners[first + i] == own, Widen(grads[first + i]));
      });
    }
  }
}

template <typename T>
void AddWins(Cpu& cpu, const Windows& windows, const int32_t* winners,
             const T* grad, T* out) {
  using Sum = SumOf<T>;
  const int64_t rows = windows.images * windows.y.pixels;
  const int64_t size = windows.x.pixels * windows.channels;
  const int workers = cpu.WorkersFor(rows, rows * size * windows.y.taps);
  const int64_t spacing = size + 64;
  Sum* scratch = cpu.Allocate<Sum>(workers * spacing);
  cpu.ExpectToFill(out, rows * size * sizeof(T));
  cpu.ParallelFor(workers, rows, [&](int worker, int64_t row) {
    const int64_t image = row / windows.y.pixels, y = row % windows.y.pixels;
    Sum* sums = scratch + worker * spacing;
    std::fill_n(sums, size, Sum{0});
    const int64_t end = windows.y.EndOver(y);
    for (int64_t over = windows.y.FirstOver(y); over < end; ++over) {
      AddWinsOfRow(windows, {image, over, 0}, y, winners, grad, sums);
    }
    T* own = out + row * size;
    VectorFor(size, [=](int64_t i) { own[i] = Narrow<T>(sums[i]); });
  });
}

}  // namespace deterministic
}  // namespace tensorflow
