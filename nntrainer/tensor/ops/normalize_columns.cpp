#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/normalize.h"
#include "nntrainer/tensor/ops/pooling.h"
#include "nntrainer/tensor/ops/walk.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::ops {
namespace {

/// Each part of a set's rows has this many values for each column in the scratch.
constexpr size_t part_values = 3;

size_t most_parts(const Shape &sets) {
  const size_t rows = sets[1], columns = sets[2];
  return std::clamp<size_t>(std::min(rows / 32, rows * columns / walk::task_elements), 1, 64);
}

/// Some rows of one set.
struct Part {
  size_t set, index;
  size_t offset, rows;
};

/// Cuts the sets into parts, the same in every pass, so that a thread meets its own rows again.
class Partition {
public:
  Partition(Cpu &cpu, const Tensor &x, const Tensor &scratch)
      : sets{x.size(0)}, rows{x.size(1)}, columns{x.size(2)},
        part_rows{divide_up(rows, most_parts(x.shape()))}, parts{divide_up(rows, part_rows)},
        cpu{cpu}, memory{scratch.memory_as({sets, parts + 1, part_values, columns})} {}

  Part part(size_t set, size_t index) const {
    const size_t top = index * part_rows;
    return {set, index, (set * rows + top) * columns, std::min(part_rows, rows - top)};
  }

  void for_each_part(FunctionRef<void(const Part &)> task) const {
    cpu.parallel_ranges(sets * parts, walk::task_elements / (part_rows * columns),
                        [&](size_t begin, size_t end) {
                          for (size_t i = begin; i < end; ++i)
                            task(part(i / parts, i % parts));
                        });
  }

  /// Each thread takes its own parts from the last to the first. So it starts with what the pass
  /// before left in its cache, and leaves there what the next pass starts with.
  void for_each_part_backwards(FunctionRef<void(const Part &)> task) const {
    const size_t count = sets * parts, threads = cpu.free_threads();
    cpu.parallel_ranges(count, walk::task_elements / (part_rows * columns),
                        [&](size_t begin, size_t end) {
                          for (size_t i = begin; i < end; ++i) {
                            const size_t thread = ((i + 1) * threads - 1) / count;
                            const size_t mirrored =
                                count * thread / threads + count * (thread + 1) / threads - 1 - i;
                            task(part(mirrored / parts, mirrored % parts));
                          }
                        });
  }

  /// Calls `task(set, first column)` for each group of each set.
  template <class Task> void for_each_group(size_t group, const Task &task) const {
    for (size_t set = 0; set < sets; ++set)
      for (size_t first = 0; first < columns; first += group)
        task(set, first);
  }

  float *of_part(size_t set, size_t index, size_t value) const {
    return &memory(set, index, value, 0);
  }
  float *of_set(size_t set, size_t value) const { return of_part(set, parts, value); }

  double total(size_t set, size_t value, size_t column) const {
    double sum = 0;
    for (size_t index = 0; index < parts; ++index)
      sum += of_part(set, index, value)[column];
    return sum;
  }

  const size_t sets, rows, columns, part_rows, parts;

private:
  Cpu &cpu;
  Tensor memory;
};

float inverse_deviation(const ColumnNorm &norm, size_t at) {
  return 1 / std::sqrt(norm.variance.data()[at] + norm.epsilon);
}

/// Puts gamma over the deviation in the first of each set's values.
void write_scales(const ColumnNorm &norm, const Partition &cut) {
  cut.for_each_group(1, [&](size_t set, size_t column) {
    cut.of_set(set, 0)[column] =
        norm.gamma.data()[column] * inverse_deviation(norm, set * cut.columns + column);
  });
}

ColumnAffine affine_of(const ColumnNorm &norm, const Partition &cut, size_t set) {
  return {norm.mean.data() + set * cut.columns, cut.of_set(set, 0), norm.beta.data()};
}

void pool_share(const Cpu &cpu, const ColumnNorm &norm, const Tensor &x, const NormPooling &pooling,
                size_t index, size_t parts) {
  const size_t lines = pooling.winners.size(1) / pooling.geometry.columns.out;
  max_pool_rows(cpu, pooling.geometry, x, norm.gamma, pooling.winners, pooling.positions,
                lines * index / parts, lines * (index + 1) / parts);
}

} // namespace

Shape column_norm_scratch(const Shape &sets) {
  return {sets[0], most_parts(sets) + 1, part_values, sets[2]};
}

void pool_columns(Cpu &cpu, const ColumnNorm &norm, const Tensor &x, const NormPooling &pooling) {
  const size_t parts = most_parts(x.shape());
  cpu.parallel_for(parts, [&](size_t index) { pool_share(cpu, norm, x, pooling, index, parts); });
}

void measure_columns(Cpu &cpu, const ColumnNorm &norm, const Tensor &x, const Tensor &scratch,
                     const NormPooling *pooling) {
  const Partition cut{cpu, x, scratch};
  const auto moments_of = [&](size_t set, size_t index) {
    return ColumnMoments{cut.of_part(set, index, 0), cut.of_part(set, index, 1),
                         cut.of_part(set, index, 2)};
  };
  cut.for_each_part_backwards([&](const Part &part) {
    cpu.kernels().normalization.column_moments(x.data() + part.offset, part.rows, cut.columns,
                                               moments_of(part.set, part.index));
    if (pooling)
      pool_share(cpu, norm, x, *pooling, part.index, cut.parts);
  });

  const double share = 1 / static_cast<double>(cut.rows * norm.group);
  cut.for_each_group(norm.group, [&](size_t set, size_t first) {
    // The parts' sums are moved to one centre, in doubles.
    const double centre = moments_of(set, 0).centre[first];
    double sum = 0, squares = 0;
    for (size_t index = 0; index < cut.parts; ++index) {
      const ColumnMoments moments = moments_of(set, index);
      const auto count = static_cast<double>(cut.part(set, index).rows);
      for (size_t column = first; column < first + norm.group; ++column) {
        const double step = moments.centre[column] - centre, own = moments.sum[column];
        sum += own + count * step;
        squares += moments.sum_of_squares[column] + step * (2 * own + count * step);
      }
    }
    const double offset = sum * share, variance = std::max(squares * share - offset * offset, 0.);
    const size_t at = set * cut.columns + first;
    std::fill_n(norm.mean.data() + at, norm.group, static_cast<float>(centre + offset));
    std::fill_n(norm.variance.data() + at, norm.group, static_cast<float>(variance));
  });
}

void normalize_columns(Cpu &cpu, const ColumnNorm &norm, const Tensor &x, Activation activation,
                       const Tensor &y, const Tensor &scratch) {
  const Partition cut{cpu, x, scratch};
  write_scales(norm, cut);

  const Kernels &kernels = cpu.kernels();
  const bool relu = activation == Activation::Relu;
  cut.for_each_part([&](const Part &part) {
    float *to = y.data() + part.offset;
    kernels.normalization.column_affine(x.data() + part.offset, part.rows, cut.columns,
                                        affine_of(norm, cut, part.set), relu, to);
    if (!relu && activation != Activation::None)
      kernels.activation.forward(activation, to, to, part.rows * cut.columns);
  });
}

void fold_norm(const ColumnNorm &norm, const Tensor &bias, const Tensor &scale,
               const Tensor &shift) {
  float *scales = scale.data(), *shifts = shift.data();
  for (size_t i = 0, columns = scale.elements(); i < columns; ++i) {
    scales[i] = norm.gamma.data()[i] * inverse_deviation(norm, i);
    shifts[i] =
        ((bias ? bias.data()[i] : 0) - norm.mean.data()[i]) * scales[i] + norm.beta.data()[i];
  }
}

void normalize_columns_backward(Cpu &cpu, const ColumnNorm &norm, const Tensor &x, const Tensor &dy,
                                const NormGradients &gradients, const Tensor &scratch, bool relu,
                                const NormPooling *pooling) {
  // What lost in the pooling has no gradient, and adds nothing to the sums.
  const Tensor &seen = pooling ? pooling->winners : x;
  const Partition cut{cpu, seen, scratch};
  const NormalizationKernels &kernels = cpu.kernels().normalization;
  write_scales(norm, cut);
  cut.for_each_part_backwards([&](const Part &part) {
    kernels.column_gradient_sums(seen.data() + part.offset, dy.data() + part.offset, part.rows,
                                 cut.columns, affine_of(norm, cut, part.set), relu,
                                 cut.of_part(part.set, part.index, 0),
                                 cut.of_part(part.set, part.index, 1));
  });

  // With u the normalised x and g = gamma * dy: dx = (g - mean(g) - u * mean(g * u)) / deviation.
  const double share = 1 / static_cast<double>(x.size(1) * norm.group);
  cut.for_each_group(norm.group, [&](size_t set, size_t first) {
    const float inverse = inverse_deviation(norm, set * cut.columns + first);
    double mean_g = 0, mean_gu = 0;
    for (size_t column = first; column < first + norm.group; ++column) {
      const auto collect = [&](const Tensor &gradient, double value) {
        if (gradient)
          gradient.data()[column] =
              static_cast<float>(set ? gradient.data()[column] + value : value);
        return value * norm.gamma.data()[column] * share;
      };
      mean_g += collect(gradients.beta, cut.total(set, 0, column));
      mean_gu += collect(gradients.gamma, cut.total(set, 1, column) * inverse);
    }
    for (size_t column = first; column < first + norm.group; ++column) {
      cut.of_set(set, 1)[column] = static_cast<float>(-mean_gu * inverse * inverse);
      cut.of_set(set, 2)[column] = static_cast<float>(-mean_g * inverse);
    }
  });

  if (!gradients.x)
    return;
  const auto write_gradient = [&](const Part &part, const Tensor &from) {
    kernels.column_gradient(x.data() + part.offset, from.data() + part.offset, part.rows,
                            cut.columns, affine_of(norm, cut, part.set), relu,
                            cut.of_set(part.set, 1), cut.of_set(part.set, 2),
                            gradients.x.data() + part.offset);
  };
  if (!pooling)
    return cut.for_each_part([&](const Part &part) { write_gradient(part, dy); });

  // Line by line, so that the unpooled gradient is still in the first-level cache.
  const size_t width = pooling->geometry.columns.in, line_size = width * cut.columns;
  cpu.parallel_ranges(x.size(1) / width, walk::task_elements / line_size,
                      [&](size_t begin, size_t end) {
                        for (size_t line = begin; line < end; ++line) {
                          max_pool_backward_rows(cpu, pooling->geometry, pooling->positions, dy,
                                                 gradients.x, line, line + 1);
                          write_gradient({.offset = line * line_size, .rows = width}, gradients.x);
                        }
                      });
}

} // namespace nntrainer::ops
