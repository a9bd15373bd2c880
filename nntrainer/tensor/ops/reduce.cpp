#include "nntrainer/tensor/ops/reduce.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/walk.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nntrainer::ops {
namespace {

/// A sum cut into groups of neighbouring results, each of which adds up pieces of x. The vector
/// kernels sum a piece in floats, and the pieces are added in doubles.
class Summation {
public:
  static constexpr size_t widest_group = 256;
  using Totals = std::array<double, widest_group>;

  Summation(const Cpu &cpu, const Tensor &x, const Tensor &y)
      : kernels{cpu.kernels().elementwise}, x{x.data()}, y{y.data()} {
    const walk::Loops all{{x, y}};
    for (const walk::Axis &axis : all.axes())
      (axis.steps[1] ? outer_kept : outer_summed).add_outermost(axis);
    kept = outer_kept.take();
    summed = outer_summed.take();
    const bool along_rows = summed.steps[0] == 1;
    length = std::min<size_t>(summed.size, along_rows ? 8192 : 128);
    width = std::min({kept.size, widest_group, walk::task_elements / length});
  }

  size_t groups() const { return outer_kept.turns() * divide_up(kept.size, width); }
  size_t pieces() const { return outer_summed.turns() * divide_up(summed.size, length); }
  size_t piece_elements() const { return width * length; }

  Totals totals(size_t group_index, size_t first_piece, size_t end_piece) const {
    const Stretch group = stretch(outer_kept, kept, width, group_index);
    Totals totals{};
    for (size_t index = first_piece; index < end_piece; ++index) {
      const Stretch piece = stretch(outer_summed, summed, length, index);
      float sums[widest_group];
      sum_piece(x + group.offsets[0] + piece.offsets[0], group.size, piece.size, sums);
      for (size_t i = 0; i < group.size; ++i)
        totals[i] += sums[i];
    }
    return totals;
  }

  void store(size_t group_index, const Totals &totals, float factor, Write write) const {
    const Stretch group = stretch(outer_kept, kept, width, group_index);
    for (size_t i = 0; i < group.size; ++i) {
      float &result = y[group.offsets[1] + i * kept.steps[1]];
      result = static_cast<float>(factor * totals[i] + (write == Write::Add ? result : 0));
    }
  }

private:
  struct Stretch {
    walk::Offsets offsets;
    size_t size;
  };

  /// One of the stretches of at most `most` positions that `inner` is cut into at each outer turn.
  static Stretch stretch(const walk::Loops &outer, const walk::Axis &inner, size_t most,
                         size_t index) {
    const size_t cuts = divide_up(inner.size, most), first = index % cuts * most;
    walk::Offsets offsets = outer.offsets(index / cuts);
    for (size_t k = 0; k < offsets.size(); ++k)
      offsets[k] += first * inner.steps[k];
    return {offsets, std::min(most, inner.size - first)};
  }

  void sum_piece(const float *from, size_t results, size_t terms, float *sums) const {
    if (summed.steps[0] == 1)
      return kernels.row_sums(from, kept.steps[0], results, terms, sums);
    if (kept.steps[0] == 1)
      return kernels.column_sums(from, summed.steps[0], terms, results, sums);
    for (size_t i = 0; i < results; ++i) {
      sums[i] = 0;
      for (size_t term = 0; term < terms; ++term)
        sums[i] += from[i * kept.steps[0] + term * summed.steps[0]];
    }
  }

  const ElementwiseKernels &kernels;
  const float *x;
  float *y;
  walk::Axis kept, summed; ///< the innermost of each kind
  walk::Loops outer_kept, outer_summed;
  size_t width, length; ///< of a piece, along `kept` and along `summed`
};

} // namespace

void sum(Cpu &cpu, const Tensor &x, const Tensor &y, float factor, Write write) {
  const size_t rank = std::max(x.rank(), y.rank());
  const Tensor terms = x.broadcast(x.shape().padded_to(rank));
  if (terms.shape() == y.shape().padded_to(rank))
    return scale(cpu, terms, factor, y.broadcast(terms.shape()), write);
  if (terms.elements() == 0)
    return write == Write::Add ? void() : fill(cpu, 0, y);

  const Summation job{cpu, terms, y};
  const size_t pieces = job.pieces(), task_pieces = walk::task_elements / job.piece_elements();
  constexpr size_t most_parts = 16;
  if (job.groups() >= most_parts / 2 || pieces <= task_pieces)
    return cpu.parallel_ranges(job.groups(), task_pieces / pieces, [&](size_t begin, size_t end) {
      for (size_t group = begin; group < end; ++group)
        job.store(group, job.totals(group, 0, pieces), factor, write);
    });

  // With few results and many terms, the threads share the terms.
  const size_t grain = std::max(task_pieces, divide_up(pieces, most_parts));
  for (size_t group = 0; group < job.groups(); ++group) {
    std::array<Summation::Totals, most_parts> parts;
    cpu.parallel_ranges(pieces, grain, [&](size_t begin, size_t end) {
      parts[begin / grain] = job.totals(group, begin, end);
    });
    for (size_t part = 1; part < divide_up(pieces, grain); ++part)
      std::ranges::transform(parts[0], parts[part], parts[0].begin(), std::plus{});
    job.store(group, parts[0], factor, write);
  }
}

double sum_of_squares(Cpu &cpu, const Tensor &x) {
  return walk::sum_of_parts(cpu, x.elements(), walk::task_elements, [&](size_t begin, size_t end) {
    const float *from = x.data() + begin, *to = x.data() + end;
    const double total = cpu.kernels().elementwise.dot(from, from, end - begin);
    if (!std::isinf(total))
      return total;
    // The square of a finite float may need a double, and clipping must still work then.
    return std::accumulate(from, to, 0., [](double sum, double v) { return sum + v * v; });
  });
}

bool is_finite(Cpu &cpu, const Tensor &x) { return std::isfinite(sum_of_squares(cpu, x)); }

double dot(Cpu &cpu, const Tensor &a, const Tensor &b) {
  if (a.rank() != 1 || a.shape() != b.shape())
    fail("dot takes two vectors of one size, not {} and {}", a.shape().text(), b.shape().text());
  return walk::sum_of_parts(cpu, a.size(0), walk::task_elements, [&](size_t begin, size_t end) {
    if (a.stride(0) == 1 && b.stride(0) == 1)
      return cpu.kernels().elementwise.dot(&a(begin), &b(begin), end - begin);
    double total = 0;
    for (size_t i = begin; i < end; ++i)
      total += static_cast<double>(a(i)) * b(i);
    return total;
  });
}

size_t index_of_largest(Cpu &cpu, const Tensor &x, Measure measure) {
  if (!x.is_contiguous())
    fail("index_of_largest takes a contiguous tensor");
  return cpu.kernels().elementwise.largest_at(x.data(), x.elements(),
                                              measure == Measure::Magnitude);
}

} // namespace nntrainer::ops
