#include "tensorflow/core/kernels/deterministic/portable/product.h"

#include <pmmintrin.h>

#include <algorithm>

#include "tensorflow/core/kernels/deterministic/portable/tiles.h"

namespace tensorflow {
namespace deterministic {
namespace {

// A task's part of B stays in the second-level cache, and its rows repay
// the packing of that. None of these changes a bit.
constexpr int64_t kMostRows = 2304;
constexpr int64_t kMostColumnBytes = 2048;
constexpr int64_t kMostPartials = 1 << 20;
constexpr int64_t kTermsPerElement = 32;  // That cost what touching one does.

int64_t RoundUp(int64_t count, int64_t unit) {
  return CeilDiv(count, unit) * unit;
}

Span PartOf(int64_t whole, int64_t size, int64_t number) {
  return {number * size, Min(size, whole - number * size)};
}

// One rectangle of the output, for one block of terms.
template <typename T>
struct Task {
  int64_t batch;
  Span rows;
  Span columns;
  Span terms;
  T* out;
  int64_t stride;
  bool finishes;
};

template <typename T>
class Worker {
  static constexpr int kPanelRows = Tiles<T>::kMostRows;
  static constexpr int64_t kStripe = kStage * kTransposedStride;
  static constexpr int64_t kScratchForA = kStripe + kStage * kPanelRows;

 public:
  static int64_t ScratchFor(int64_t depth, int64_t columns) {
    return RoundUp(kScratchForA + (Min(depth, kStage) + 1) * columns, 64);
  }

  Worker(const Product<T>& product, T* scratch)
      : product_(product),
        tiles_(ActiveTiles<T>()),
        width_(2 * tiles_.lanes),
        apart_((Min(product.depth, kStage) + 1) * width_),
        a_(scratch),
        b_(scratch + kScratchForA) {}

  void Run(const Task<T>& task) const {
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
    const int64_t stages = Max<int64_t>(1, CeilDiv(task.terms.count, kStage));
    for (int64_t number = 0; number < stages; ++number) {
      Span stage = PartOf(task.terms.count, kStage, number);
      stage.first += task.terms.first;
      const bool finishes = task.finishes && number == stages - 1;
      if (task.rows.count == 1 && !product_.is_b_transposed) {
        SumRow(task, stage, number > 0);
        if (finishes) Finish(task, {0, 1});
      } else {
        SumStage(task, stage, number > 0, finishes);
      }
    }
  }

 private:
  void SumStage(const Task<T>& task, Span stage, bool adds,
                bool finishes) const {
    PackB(task, stage);
    const bool is_transposed = product_.is_a_transposed;
    const int64_t stripe = is_transposed ? kTransposedRows : tiles_.rows;
    for (int64_t number = 0; number * stripe < task.rows.count; ++number) {
      const Span rows = PartOf(task.rows.count, stripe, number);
      CopyA(task, rows, stage);
      for (int64_t row = 0; row < rows.count; row += tiles_.rows) {
        const int count = Min<int64_t>(tiles_.rows, rows.count - row);
        SumTiles(is_transposed ? Panel(row, stage.count) : a_, count,
                 stage.count, task.columns.count,
                 task.out + (rows.first + row) * task.stride, task.stride,
                 adds);
        if (finishes) Finish(task, {rows.first + row, count});
      }
    }
  }

  // Some rows of a transposed stripe, close enough to stay in the first cache.
  const T* Panel(int64_t row, int64_t depth) const {
    T* const panel = a_ + kStripe;
    for (int64_t k = 0; k < depth; ++k) {
      memcpy(panel + k * kPanelRows, a_ + k * kTransposedStride + row,
             kPanelRows * sizeof(T));
    }
    return panel;
  }

  void SumTiles(const T* a, int rows, int64_t depth, int64_t columns, T* out,
                int64_t stride, bool adds) const {
    const auto& tiles = tiles_.tiles[product_.is_a_transposed];
    const T* b = b_;
    for (; columns >= width_; columns -= width_, out += width_, b += apart_) {
      tiles[1][rows - 1](depth, a, b, out, stride, adds);
    }
    const Tile<T> last = tiles[columns > tiles_.lanes][rows - 1];
    if (columns == tiles_.lanes) return last(depth, a, b, out, stride, adds);
    if (columns == 0) return;
    alignas(64) T edge[kPanelRows * 128 / sizeof(T)] = {};
    for (int row = 0; adds && row < rows; ++row) {
      Put(out + row * stride, columns, edge + row * width_, false);
    }
    last(depth, a, b, edge, width_, adds);
    for (int row = 0; row < rows; ++row) {
      Put(edge + row * width_, columns, out + row * stride, false);
    }
  }

  void SumRow(const Task<T>& task, Span stage, bool adds) const {
    CopyA(task, {0, 1}, stage);
    const int64_t step = product_.is_a_transposed ? kTransposedStride : 1;
    int64_t done = 0;
    do {
      tiles_.row(
          Min(kRun, stage.count - done), a_ + done * step, step,
          product_.b.At(task.batch, stage.first + done, task.columns.first),
          product_.b.stride, task.columns.count, b_);
      Put(b_, task.columns.count, task.out, adds || done > 0);
    } while ((done += kRun) < stage.count);
  }

  static void Put(const T* sums, int64_t count, T* out, bool adds) {
    VectorFor(count,
              [&](int64_t i) { out[i] = adds ? out[i] + sums[i] : sums[i]; });
  }

  void CopyA(const Task<T>& task, Span rows, Span stage) const {
    if (stage.count == 0) return;
    rows.first += task.rows.first;
    if (product_.is_a_transposed) {
      product_.a.Copy(task.batch, stage, rows, a_, kTransposedStride);
    } else {
      product_.a.Copy(task.batch, rows, stage, a_, kPlainStride);
    }
  }

  void PackB(const Task<T>& task, Span stage) const {
    const Matrices<const T>& b = product_.b;
    if (!product_.is_b_transposed) {
      return tiles_.pack(b.At(task.batch, stage.first, task.columns.first),
                         b.stride, stage.count, task.columns.count, b_, apart_);
    }
    for (int64_t panel = 0; panel * width_ < task.columns.count; ++panel) {
      const Span own = PartOf(task.columns.count, width_, panel);
      T* to = b_ + panel * apart_;
      if (own.count < width_) std::fill_n(to, apart_, 0);
      Transpose(b.At(task.batch, task.columns.first + own.first, stage.first),
                b.stride, own.count, stage.count, to, width_);
    }
  }

  void Finish(const Task<T>& task, Span rows) const {
    product_.epilogue(task.out + rows.first * task.stride, task.stride,
                      rows.count, task.batch, task.columns);
  }

  const Product<T>& product_;
  const Tiles<T>& tiles_;
  const int64_t width_;
  const int64_t apart_;
  T* const a_;
  T* const b_;
};

// How the output is cut into rectangles.
struct Grid {
  int64_t rows;  // Of one rectangle.
  int64_t columns;
  int64_t down;
  int64_t across;
};

template <typename T>
Grid GridFor(const Product<T>& product, int64_t copies, int workers) {
  const Tiles<T>& tiles = ActiveTiles<T>();
  // A single row reads B once, and does so fastest in long stretches.
  const int64_t most_columns =
      kMostColumnBytes / sizeof(T) * (product.rows == 1 ? 8 : 1);
  int64_t down = CeilDiv(product.rows, kMostRows);
  int64_t across = CeilDiv(product.columns, most_columns);
  Grid grid;
  for (int tries = 0; tries <= 2 * workers; ++tries) {
    grid.rows = RoundUp(CeilDiv(product.rows, down), tiles.rows);
    grid.columns = RoundUp(CeilDiv(product.columns, across), 2 * tiles.lanes);
    grid.down = CeilDiv(product.rows, grid.rows);
    grid.across = CeilDiv(product.columns, grid.columns);
    const int64_t tasks = copies * grid.down * grid.across;
    if (tasks % workers == 0 || tasks >= 8 * workers) break;
    ++(grid.rows >= grid.columns ? down : across);
  }
  return grid;
}

// The first block is summed into the output, and the others into `partials`.
template <typename T>
void AddPartials(Cpu& cpu, const Product<T>& product, const T* partials,
                 int64_t count, bool finishes) {
  const int64_t columns = product.columns;
  const int64_t rows = product.batches * product.rows;
  const int workers = cpu.WorkersFor(rows, rows * columns * count);
  cpu.ParallelFor(workers, rows, [&](int, int64_t row) {
    const int64_t batch = row / product.rows;
    T* out = product.out.At(batch, row % product.rows, 0);
    for (int64_t block = 0; block < count; ++block) {
      const T* sums = partials + (block * rows + row) * columns;
      VectorFor(columns, [&](int64_t i) { out[i] += sums[i]; });
    }
    if (finishes) product.epilogue(out, 0, 1, batch, {0, columns});
  });
}

template <typename T>
void TransposePlainly(const T* from, int64_t from_stride, Span rows,
                      Span columns, T* to, int64_t to_stride) {
  for (int64_t j = columns.first; j < columns.first + columns.count; ++j) {
    for (int64_t i = rows.first; i < rows.first + rows.count; ++i) {
      to[j * to_stride + i] = from[i * from_stride + j];
    }
  }
}

}  // namespace

template <typename T>
void Multiply(Cpu& cpu, const Product<T>& product) {
  const int64_t size = product.batches * product.rows * product.columns;
  if (size == 0) return;
  const int64_t blocks = Max<int64_t>(1, CeilDiv(product.depth, kBlock));
  const int64_t wave = Min(blocks, Max<int64_t>(1, kMostPartials / size));
  const int64_t operands = product.batches * (product.rows + product.columns);
  const int64_t work =
      size + (size / kTermsPerElement + operands) * product.depth;
  const int workers = cpu.WorkersFor(size * wave, work);
  const Grid grid = GridFor(product, product.batches * wave, workers);
  const int64_t each = Worker<T>::ScratchFor(product.depth, grid.columns);
  T* const scratch = cpu.Allocate<T>(workers * each);
  T* const partials = cpu.Allocate<T>(Min(wave, blocks - 1) * size);
  const int64_t per_batch = grid.down * grid.across;
  const int64_t per_block = product.batches * per_batch;

  for (int64_t first = 0; first < blocks; first += wave) {
    const int64_t count = Min(wave, blocks - first);
    const int64_t first_partial = Max<int64_t>(1, first);
    cpu.ParallelFor(workers, count * per_block, [&](int worker, int64_t n) {
      const int64_t block = first + n / per_block;
      Task<T> task;
      task.batch = n % per_block / per_batch;
      task.rows = PartOf(product.rows, grid.rows, n % per_batch / grid.across);
      task.columns = PartOf(product.columns, grid.columns, n % grid.across);
      task.terms = PartOf(product.depth, kBlock, block);
      task.finishes = blocks == 1 && product.epilogue;
      const int64_t offsets[] = {(block - first_partial) * size +
                                 task.batch * product.rows * product.columns};
      const Matrices<T> own{partials, offsets, product.columns};
      const Matrices<T>& to = block == 0 ? product.out : own;
      task.out = to.At(block == 0 ? task.batch : 0, task.rows.first,
                       task.columns.first);
      task.stride = to.stride;
      Worker<T>(product, scratch + worker * each).Run(task);
    });
    if (first + count > first_partial) {
      AddPartials(cpu, product, partials, first + count - first_partial,
                  first + count == blocks && product.epilogue);
    }
  }
}

template void Multiply(Cpu&, const Product<float>&);
template void Multiply(Cpu&, const Product<double>&);

__attribute__((noinline)) void Transpose(const float* from, int64_t from_stride,
                                         int64_t rows, int64_t columns,
                                         float* to, int64_t to_stride) {
  const int64_t even_rows = rows & ~3, even_columns = columns & ~3;
  for (int64_t i = 0; i < even_rows; i += 4) {
    for (int64_t j = 0; j < even_columns; j += 4) {
      const float* corner = from + i * from_stride + j;
      __m128 a = _mm_loadu_ps(corner);
      __m128 b = _mm_loadu_ps(corner + from_stride);
      __m128 c = _mm_loadu_ps(corner + 2 * from_stride);
      __m128 d = _mm_loadu_ps(corner + 3 * from_stride);
      _MM_TRANSPOSE4_PS(a, b, c, d);
      _mm_storeu_ps(to + j * to_stride + i, a);
      _mm_storeu_ps(to + (j + 1) * to_stride + i, b);
      _mm_storeu_ps(to + (j + 2) * to_stride + i, c);
      _mm_storeu_ps(to + (j + 3) * to_stride + i, d);
    }
  }
  TransposePlainly(from, from_stride, {even_rows, rows & 3}, {0, columns}, to,
                   to_stride);
  TransposePlainly(from, from_stride, {0, even_rows},
                   {even_columns, columns & 3}, to, to_stride);
}

void Transpose(const double* from, int64_t from_stride, int64_t rows,
               int64_t columns, double* to, int64_t to_stride) {
  TransposePlainly(from, from_stride, {0, rows}, {0, columns}, to, to_stride);
}

}  // namespace deterministic
}  // namespace tensorflow
