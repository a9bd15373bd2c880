#include "nntrainer/tensor/ops/matmul.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/ops/matmul_blocks.h"

#include <algorithm>
#include <utility>

namespace nntrainer::ops {
namespace {

size_t rows_of(const Tensor &t) { return t.size(t.rank() - 2); }
size_t columns_of(const Tensor &t) { return t.size(t.rank() - 1); }

MatrixView matrix_of(const Tensor &t) {
  const size_t row_step = t.stride(t.rank() - 2), column_step = t.stride(t.rank() - 1);
  if (column_step == 1 || columns_of(t) <= 1)
    return {t.data(), row_step, 1};
  if (row_step != 1 && rows_of(t) > 1)
    fail("matmul: {} needs stride 1 on one of its last two axes", t.shape().text());
  return {t.data(), 1, column_step};
}

/// Some of the leading axes, counted through as one.
class Batch {
public:
  struct Axis {
    size_t size, a_step, b_step, c_step;
  };

  void add(const Axis &axis) {
    axes[rank++] = axis;
    total *= axis.size;
  }
  size_t count() const { return total; }

  Product select(Product p, size_t index) const {
    for (const Axis &axis : std::span{axes.data(), rank}) {
      const size_t position = index % axis.size;
      index /= axis.size;
      p.a.data += position * axis.a_step;
      p.b.data += position * axis.b_step;
      p.c += position * axis.c_step;
    }
    return p;
  }

private:
  std::array<Axis, max_rank - 2> axes;
  size_t rank = 0, total = 1;
};

/// A call of `matmul` as plain products, whose c always has contiguous rows.
class Job {
public:
  Job(const Tensor &a, const Tensor &b, const Tensor &c, const MatmulOptions &options) {
    if (std::min({a.rank(), b.rank(), c.rank()}) < 2 || columns_of(a) != rows_of(b) ||
        rows_of(a) != rows_of(c) || columns_of(b) != columns_of(c))
      fail("matmul: {} times {} does not give {}", a.shape().text(), b.shape().text(),
           c.shape().text());
    if (options.bias && (options.bias.elements() != columns_of(c) || !options.bias.is_dense()))
      fail("matmul: the bias of {} must be {} adjacent values, not {}", c.shape().text(),
           columns_of(c), options.bias.shape().text());

    const MatrixView out = matrix_of(c);
    whole = {rows_of(c),
             columns_of(c),
             columns_of(a),
             matrix_of(a),
             matrix_of(b),
             c.data(),
             out.row_step,
             options.alpha,
             options.write == Write::Add,
             options.bias.data(),
             options.activation,
             options.scale.data(),
             {lookahead_of(options.upcoming)}};
    is_transposed = out.column_step != 1;
    if (is_transposed) {
      std::swap(whole.m, whole.n);
      whole.a = transposed(std::exchange(whole.b, transposed(whole.a)));
      whole.c_row_step = out.column_step;
      row_bias = std::exchange(whole.bias, nullptr);
    }
    sort_leading_axes(a, b, c);
  }

  void run(Cpu &cpu) const {
    if (whole.m == 0 || whole.n == 0 || kept.count() == 0)
      return;
    // Part of a vector takes as long as a whole one.
    const size_t work = whole.m * round_up(whole.n, cpu.kernels().gemm.lanes) * whole.k *
                        summed.count() * kept.count();
    const size_t threads = threads_for(cpu, work);
    // Whole matrices pack nothing twice, so they are cut only if threads would otherwise idle.
    const size_t parts = parts_for_each(kept.count(), threads);
    const auto [rows, columns] = part_shape(cpu.kernels().gemm, parts);
    const size_t down = divide_up(whole.m, rows), across = divide_up(whole.n, columns);
    const size_t tasks = kept.count() * down * across;
    cpu.parallel_ranges(
        tasks, threads == 1 ? tasks : tasks * least_task / std::max(work, size_t{1}),
        [&](size_t begin, size_t end) {
          for (size_t task = begin; task < end; ++task) {
            const size_t row = task / across % down * rows, column = task % across * columns;
            run_part(cpu,
                     kept.select(whole, task / across / down)
                         .part(row, std::min(rows, whole.m - row), column,
                               std::min(columns, whole.n - column)),
                     row);
          }
        });
  }

private:
  void sort_leading_axes(const Tensor &a, const Tensor &b, const Tensor &c) {
    for (size_t back = 3; back <= std::max({a.rank(), b.rank(), c.rank()}); ++back) {
      const auto size = [&](const Tensor &t) {
        return back > t.rank() ? 1 : t.size(t.rank() - back);
      };
      const auto step = [&](const Tensor &t) {
        return size(t) == 1 ? 0 : t.stride(t.rank() - back);
      };
      size_t common = 1;
      for (const size_t each : {size(a), size(b), size(c)}) {
        if (each != 1 && common != 1 && each != common)
          fail("matmul: the leading axes of {}, {} and {} do not broadcast", a.shape().text(),
               b.shape().text(), c.shape().text());
        common = each == 1 ? common : each;
      }
      if (common != 1)
        add_axis({common, step(a), step(b), step(c)}, size(c) == 1);
    }
  }

  /// An axis that only continues the rows, or the sum, joins them: one product beats many.
  void add_axis(Batch::Axis axis, bool is_summed) {
    if (is_transposed)
      std::swap(axis.a_step, axis.b_step);
    if (is_summed && axis.size == 0)
      whole.k = 0;
    else if (is_summed && axis.a_step == whole.k * whole.a.column_step &&
             axis.b_step == whole.k * whole.b.row_step)
      whole.k *= axis.size;
    else if (!row_bias && axis.b_step == 0 && axis.a_step == whole.m * whole.a.row_step &&
             !is_summed && axis.c_step == whole.m * whole.c_row_step)
      whole.m *= axis.size;
    else
      (is_summed ? summed : kept).add(axis);
  }

  /// The rows and columns of a part, for the grid of at most `parts` whose parts are quickest.
  std::pair<size_t, size_t> part_shape(const GemmKernels &gemm, size_t parts) const {
    // What packing a column of b and fetching a row of a cost, in rows and columns of the product.
    const auto cost = [](size_t rows, size_t columns) { return (rows + 8) * (columns + 4); };
    std::pair best{whole.m, whole.n};
    for (size_t down = 1; down <= parts; ++down) {
      const size_t rows = divide_up(whole.m, down);
      const size_t columns = round_up(divide_up(whole.n, parts / down), gemm.lanes);
      if (cost(rows, columns) < cost(best.first, best.second))
        best = {rows, columns};
    }
    return best;
  }

  void run_part(Cpu &cpu, Product part, size_t first_row) const {
    if (row_bias)
      start_from_row_bias(part, row_bias + first_row);
    for (size_t term = 0; term < summed.count(); ++term) {
      Product p = summed.select(part, term);
      p.add = part.add || term > 0;
      if (term + 1 < summed.count())
        p.drop_epilogue();
      multiply_in_blocks(cpu, p);
    }
  }

  static void start_from_row_bias(Product &p, const float *bias) {
    for (size_t i = 0; i < p.m; ++i)
      for (float &value : std::span{p.c + i * p.c_row_step, p.n})
        value = p.add ? value + bias[i] : bias[i];
    p.add = true;
  }

  Product whole{};
  /// A transposed c is computed as bᵀ·aᵀ, which gives each of its rows one bias.
  bool is_transposed = false;
  const float *row_bias = nullptr;
  Batch kept, summed;
};

} // namespace

void matmul(Cpu &cpu, const Tensor &a, const Tensor &b, const Tensor &c,
            const MatmulOptions &options) {
  Job{a, b, c, options}.run(cpu);
}

} // namespace nntrainer::ops
