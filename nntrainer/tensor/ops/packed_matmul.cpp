#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/matmul_blocks.h"
#include "nntrainer/tensor/ops/packed_matrix.h"

#include <algorithm>

namespace nntrainer::ops {
namespace {

/// Rows of x go through a panel in batches, whose input stays in the second-level cache. They are
/// multiples of the highest tile.
constexpr size_t batch_unit = 6, batch_bytes = size_t{384} << 10, least_batch_rows = 96,
                 most_batch_rows = 528;
static_assert((most_batch_rows + input_row_multiple) * panel_rows * sizeof(float) <=
              Cpu::workspace_bytes);

/// Less than this takes less time than handing it to another thread.
constexpr size_t least_products = size_t{1} << 16, least_quantized = size_t{1} << 13;

/// The backward product of a quantised w takes this many of its rows at once.
constexpr size_t backward_depth = 1024;
/// An expanded product holds this many rows and columns of w as floats, on each thread.
constexpr size_t tile_rows = 256, tile_columns = 256;

/// The size of a row of x once it is quantised, or 0 for a type that takes floats.
size_t input_bytes(const PanelKernels &kernels, DataType type, size_t k) {
  return k / traits_of(type).block_elements * kernels.input_bytes;
}

/// One thread's tile, transposed. A line of padding keeps its rows in different sets of the cache.
Shape tile_shape(size_t n, size_t k) {
  return {std::min(k, tile_columns), std::min(round_up(n, panel_rows), tile_rows) + 16};
}

bool has_float_rows(const Tensor &t, size_t rows, size_t columns) {
  return t.type() == DataType::FP32 && t.shape() == Shape{rows, columns} &&
         (columns <= 1 || t.stride(1) == 1);
}

/// `x` stands for either of x and dx, and `y` for y and dy.
void check_operands(const Cpu &cpu, const Tensor &x, const PackedMatrix &w, const Tensor &y,
                    const Tensor &scratch) {
  const size_t m = x.size(0), n = w.shape()[0], k = w.shape()[1];
  if (!w || !has_float_rows(x, m, k) || !has_float_rows(y, m, n))
    fail("matmul: packed weights of {} go between fp32 matrices with contiguous rows of {} and {}, "
         "not {} and {}",
         w.shape().text(), k, n, x.shape().text(), y.shape().text());
  const size_t needed = packed_matmul_scratch(cpu, w.type(), m, n, k);
  const size_t given = scratch && scratch.is_contiguous() ? scratch.bytes().size() : 0;
  if (given < needed)
    fail("matmul: {} rows with packed weights of {} need {} bytes of scratch, not {}", m,
         w.shape().text(), needed, given);
}

/// The rows of x as a type's kernels read them.
struct Input {
  const std::byte *data;
  size_t step;
};

Input input_for(Cpu &cpu, DataType type, const Tensor &x, const Tensor &scratch) {
  const PanelKernels &kernels = panel_kernels(cpu, type);
  if (!kernels.quantize_input)
    return {x.data<std::byte>(), x.stride(0) * sizeof(float)};
  const size_t k = x.size(1), step = input_bytes(kernels, type, k);
  cpu.parallel_ranges(x.size(0), least_quantized / (k + 1), [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i)
      kernels.quantize_input(x.data() + i * x.stride(0), k, scratch.data<std::byte>() + i * step);
  });
  return {scratch.data<std::byte>(), step};
}

/// The rows in each of the fewest equal batches, or in more if threads would otherwise idle. With
/// enough rows each thread gets batches of its own, which the ops before and after share out alike,
/// so that they stay in one core's cache.
size_t batch_rows(size_t m, size_t row_bytes, size_t panels, size_t threads) {
  const size_t most = std::clamp(batch_bytes / (row_bytes + 1), least_batch_rows, most_batch_rows);
  const size_t batches = std::max(divide_up(m, most), divide_up(threads, panels));
  return round_up(divide_up(m, round_up(batches, m >= threads * least_batch_rows ? threads : 1)),
                  batch_unit);
}

/// Calls `multiply(product, panel)` for each batch of the rows of y with each panel of its columns.
/// The products lack only their weights.
void for_each_product(Cpu &cpu, const Input &input, size_t k, const Tensor &y,
                      const MatmulOptions &options,
                      FunctionRef<void(PanelProduct &, size_t)> multiply) {
  const size_t m = y.size(0), n = y.size(1), panels = divide_up(n, panel_rows);
  const size_t batch = batch_rows(m, input.step, panels, cpu.free_threads());
  const size_t products = std::min(batch, m) * panel_rows * k;
  cpu.parallel_ranges(
      divide_up(m, batch) * panels, least_products / (products + 1), [&](size_t begin, size_t end) {
        for (size_t task = begin; task < end; ++task) {
          const size_t first_row = task / panels * batch, column = task % panels * panel_rows;
          PanelProduct p{.m = std::min(batch, m - first_row),
                         .n = std::min(panel_rows, n - column),
                         .k = k,
                         .input = input.data + first_row * input.step,
                         .input_step = input.step,
                         .y = &y(first_row, column),
                         .y_step = y.stride(0),
                         .alpha = options.alpha,
                         .bias = options.bias ? options.bias.data() + column : nullptr,
                         .add = options.write == Write::Add,
                         .sums = cpu.workspace().data()};
          multiply(p, task % panels);
        }
      });
}

size_t gradient_bytes(const Cpu &cpu, size_t columns) {
  return input_bytes(panel_kernels(cpu, DataType::Q8_0), DataType::Q8_0,
                     round_up(columns, panel_rows));
}

/// Rows of dy in 8 bits, padded with zeros to whole blocks and tiles.
Input gradient_input(Cpu &cpu, const Tensor &dy, const Tensor &scratch) {
  const auto quantize = panel_kernels(cpu, DataType::Q8_0).quantize_input;
  const size_t m = dy.size(0), n = dy.size(1), whole = n - n % panel_rows,
               step = gradient_bytes(cpu, n);
  std::byte *rows = scratch.data<std::byte>();
  cpu.parallel_ranges(m, least_quantized / n, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      quantize(&dy(i, 0), whole, rows + i * step);
      if (whole == n)
        continue;
      float last[panel_rows]{};
      std::copy_n(&dy(i, whole), n - whole, last);
      quantize(last, panel_rows, rows + i * step + gradient_bytes(cpu, whole));
    }
  });
  std::fill(rows + m * step, rows + (m + input_row_multiple) * step, std::byte{});
  return {rows, step};
}

void backward_in_bytes(Cpu &cpu, const Tensor &dy, const PackedMatrix &w, const Tensor &dx,
                       const Tensor &scratch, Write write) {
  const ExpandPanel expand = panel_kernels(cpu, w.type()).expand;
  const size_t n = dy.size(1), panel_step = w.panel(1) - w.panel(0);
  const size_t depth = round_up(divide_up(n, divide_up(n, backward_depth)), panel_rows);
  for (size_t first = 0; first < n; first += depth) {
    const Tensor part = dy.slice(1, first, std::min(depth, n - first));
    for_each_product(
        cpu, gradient_input(cpu, part, scratch), round_up(part.size(1), panel_rows), dx,
        {.write = first == 0 ? write : Write::Add}, [&](PanelProduct &p, size_t panel) {
          p.panel = w.panel(first / panel_rows);
          cpu.kernels().quantized->multiply_transposed(p, {expand, panel * panel_rows, panel_step});
        });
  }
}

/// Part of w, transposed, in this thread's tile.
Tensor expanded(const Cpu &cpu, const PackedMatrix &w, size_t first_row, size_t rows,
                size_t first_column, size_t columns, const Tensor &scratch) {
  const Shape shape = tile_shape(w.shape()[0], w.shape()[1]);
  const Tensor tile{scratch.data() + cpu.thread_index() * shape.elements(), shape};
  const ExpandPanel expand = panel_kernels(cpu, w.type()).expand;
  for (size_t row = 0; row < rows; row += panel_rows)
    expand(w.panel((first_row + row) / panel_rows), first_column, columns, tile.data() + row,
           tile.stride(0));
  return tile.slice(0, 0, columns).slice(1, 0, rows);
}

/// Each task owns up to `most` columns of the result, so that its sums have a fixed order.
void share_out(Cpu &cpu, const Tensor &result, size_t most,
               FunctionRef<void(size_t first, size_t count)> task) {
  if (result.elements() == 0)
    return;
  const size_t all = result.size(1), tasks = round_up(divide_up(all, most), cpu.free_threads());
  cpu.parallel_ranges(all, round_up(divide_up(all, tasks), panel_rows),
                      [&](size_t begin, size_t end) { task(begin, end - begin); });
}

} // namespace

size_t packed_matmul_scratch(const Cpu &cpu, DataType type, size_t m, size_t n, size_t k) {
  const size_t tiles = cpu.threads() * tile_shape(n, k).elements() * sizeof(float);
  if (!is_quantized(type))
    return tiles;
  return std::max({tiles, m * input_bytes(panel_kernels(cpu, type), type, k),
                   (m + input_row_multiple) * gradient_bytes(cpu, std::min(n, backward_depth))});
}

void matmul(Cpu &cpu, const Tensor &x, const PackedMatrix &w, const Tensor &y,
            const Tensor &scratch, const MatmulOptions &options) {
  check_operands(cpu, x, w, y, scratch);
  const size_t m = x.size(0), k = x.size(1), n = y.size(1);
  if (options.bias && (options.bias.elements() != n || !options.bias.is_dense()))
    fail("matmul: the bias of {} must be {} adjacent values, not {}", y.shape().text(), n,
         options.bias.shape().text());
  if (m == 0 || n == 0)
    return;

  const PanelKernels &kernels = panel_kernels(cpu, w.type());
  for_each_product(cpu, input_for(cpu, w.type(), x, scratch), k, y, options,
                   [&](PanelProduct &p, size_t panel) {
                     p.panel = w.panel(panel);
                     kernels.multiply(p);
                     activate_rows(cpu.kernels(), options.activation, p.y, p.y_step, p.m, p.n);
                   });
}

void matmul_backward(Cpu &cpu, const Tensor &dy, const PackedMatrix &w, const Tensor &dx,
                     const Tensor &scratch, Write write) {
  if (!is_quantized(w.type()) || dy.elements() == 0 || dx.elements() == 0)
    return expanded_matmul_backward(cpu, dy, w, dx, scratch, write);
  check_operands(cpu, dx, w, dy, scratch);
  backward_in_bytes(cpu, dy, w, dx, scratch, write);
}

void expanded_matmul(Cpu &cpu, const Tensor &x, const PackedMatrix &w, const Tensor &y,
                     const Tensor &scratch, const MatmulOptions &options) {
  check_operands(cpu, x, w, y, scratch);
  const size_t k = x.size(1);
  share_out(cpu, y, tile_rows, [&](size_t first_row, size_t rows) {
    for (size_t first = 0; first == 0 || first < k; first += tile_columns) {
      const size_t columns = std::min(tile_columns, k - first);
      MatmulOptions part{.alpha = options.alpha, .write = first == 0 ? options.write : Write::Add};
      if (first + columns == k) {
        part.bias = options.bias ? options.bias.slice(0, first_row, rows) : options.bias;
        part.activation = options.activation;
      }
      matmul(cpu, x.slice(1, first, columns),
             expanded(cpu, w, first_row, rows, first, columns, scratch),
             y.slice(1, first_row, rows), part);
    }
  });
}

void expanded_matmul_backward(Cpu &cpu, const Tensor &dy, const PackedMatrix &w, const Tensor &dx,
                              const Tensor &scratch, Write write) {
  check_operands(cpu, dx, w, dy, scratch);
  const size_t n = dy.size(1);
  share_out(cpu, dx, tile_columns, [&](size_t first_column, size_t columns) {
    for (size_t first = 0; first == 0 || first < n; first += tile_rows) {
      const size_t rows = std::min(tile_rows, n - first);
      matmul(cpu, dy.slice(1, first, rows),
             expanded(cpu, w, first, rows, first_column, columns, scratch).transposed(),
             dx.slice(1, first_column, columns), {.write = first == 0 ? write : Write::Add});
    }
  });
}

} // namespace nntrainer::ops
