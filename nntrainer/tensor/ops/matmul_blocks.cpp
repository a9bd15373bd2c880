#include "nntrainer/tensor/ops/matmul_blocks.h"

#include <algorithm>
#include <numeric>

#include <unistd.h>

namespace nntrainer::ops {
namespace {

/// A multiple of the height of every tile and of the width of every vector.
constexpr size_t strip_rows = 48;
/// Up to this many rows use b too few times to repay a copy of it.
constexpr size_t few_rows = 12;
/// Up to this many rows use b so few times that fetching and packing it would show.
constexpr size_t some_rows = 96;
/// The same, for a b that must be turned to be packed.
constexpr size_t most_turning_rows = 200;
/// The CPU's prefetcher follows this many rows of b, when a single row of a sweeps along them.
constexpr size_t sweeping_depth = 16;
/// The depth at which a panel of b stays in the first-level cache.
constexpr size_t shallow_depth = 128;
/// A matrix of up to this many elements fits the first-level cache however it lies.
constexpr size_t small_matrix = 4096;
/// One of up to this many is likely to be in the second-level cache already.
constexpr size_t cached_matrix = 65536;

MatrixView from(MatrixView matrix, size_t row, size_t column) {
  matrix.data += row * matrix.row_step + column * matrix.column_step;
  return matrix;
}

/// The size of the fewest equal blocks of at most `most`, which is a multiple of `unit`.
size_t even_block(size_t size, size_t most, size_t unit) {
  return size <= most ? size : round_up(divide_up(size, divide_up(size, most)), unit);
}

Panels pack_panels(const Multiplier &multiplier, MatrixView b, size_t k, size_t n, float *to) {
  const GemmKernels &gemm = multiplier.gemm;
  const size_t row_step = std::min(gemm.panel_columns, round_up(n, gemm.lanes));
  const size_t depth = multiplier.words(k);
  for (size_t column = 0; column < n; column += gemm.panel_columns)
    multiplier.pack_right(from(b, 0, column), k, std::min(gemm.panel_columns, n - column),
                          to + column * depth, row_step);
  return {to, row_step, row_step * depth};
}

bool reads_b_in_place(const GemmKernels &gemm, const Product &p) {
  if (p.b.column_step != 1 || p.n % gemm.lanes != 0)
    return false;
  return p.m <= few_rows || p.b.row_step <= gemm.panel_columns ||
         p.k * p.b.row_step <= small_matrix;
}

/// Each step along a transposed a is a new cache line, and lines that are a round
/// distance apart evict each other.
bool packs_a(const GemmKernels &gemm, const Product &p) {
  return p.a.row_step == 1 && p.a.column_step > 2 * strip_rows &&
         p.a.column_step != odd_lines(p.a.column_step) && p.k * p.a.column_step > small_matrix &&
         p.n > gemm.panel_columns;
}

/// Half of the second-level cache. It sets only the width of a block, which changes no result.
size_t block_elements(const GemmKernels &gemm, size_t room) {
  static const size_t cache_bytes = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L);
  return std::min(std::max(cache_bytes / 2 / sizeof(float), gemm.block_elements), room);
}

/// Calls `multiply` with the terms of the sum over k, in order.
void for_each_depth(const Product &p, size_t depth, FunctionRef<void(const Product &)> multiply) {
  for (size_t done = 0; done == 0 || done < p.k; done += depth) {
    Product block = p;
    block.k = std::min(depth, p.k - done);
    block.a = from(p.a, 0, done);
    block.b = from(p.b, done, 0);
    block.add = p.add || done > 0;
    if (done + depth < p.k)
      block.drop_epilogue();
    multiply(block);
  }
}

GemmBlock block_of(const Product &p, Panels b) {
  return {p.m,
          p.n,
          p.k,
          p.a,
          b,
          p.c,
          p.c_row_step,
          p.alpha,
          p.add,
          p.bias,
          is_relu(p.activation),
          p.scale,
          ceiling_of(p.activation)};
}

void run_kernel(const Kernels &kernels, const Multiplier &multiplier, const Product &p,
                const GemmBlock &block) {
  multiplier.multiply(block);
  if (!block.relu)
    activate_rows(kernels, p.activation, p.c, p.c_row_step, p.m, p.n);
}

/// What to fetch during the strip that starts at `row`: the next one, and a portion of what follows
/// the whole block. The sum goes on with `next_depth` more terms.
void look_ahead(const Product &p, size_t row, size_t next_depth, Lookahead (&ahead)[2]) {
  const auto portion = [&](const Lookahead &all) {
    return portion_of(all, row / strip_rows, divide_up(p.m, strip_rows));
  };
  const size_t below = row + strip_rows;
  if (p.upcoming[1].runs > 0)
    ahead[0] = portion(p.upcoming[1]);
  else if (below < p.m && (next_depth > 0 || p.m * p.k > cached_matrix))
    ahead[0] = lookahead_of(from(p.a, below, 0), std::min(strip_rows, p.m - below), p.k);
  else if (next_depth > 0)
    ahead[0] = lookahead_of(from(p.a, 0, p.k), std::min(strip_rows, p.m), next_depth);
  ahead[1] = portion(next_depth > 0 && p.a.column_step != 1
                         ? lookahead_of(from(p.b, p.k, 0), next_depth, p.n)
                         : p.upcoming[0]);
}

/// For a product whose b is one block.
void multiply_strips(const Kernels &kernels, const Multiplier &multiplier, const Product &p,
                     size_t next_depth, float *packed_a, float *packed_b) {
  const GemmKernels &gemm = kernels.gemm;
  const Panels b = !multiplier.rounds() && reads_b_in_place(gemm, p)
                       ? Panels{p.b.data, p.b.row_step, gemm.panel_columns}
                       : pack_panels(multiplier, p.b, p.k, p.n, packed_b);
  for (size_t row = 0; row < p.m; row += strip_rows) {
    Product strip = p.part(row, std::min(strip_rows, p.m - row), 0, p.n);
    if (packed_a)
      strip.a = multiplier.pack_left(strip.a, strip.m, p.k, packed_a);
    GemmBlock block = block_of(strip, b);
    look_ahead(p, row, next_depth, block.ahead);
    run_kernel(kernels, multiplier, strip, block);
  }
}

/// A block of b stays in the second-level cache while all of a passes it.
void multiply_deep_blocks(const Cpu &cpu, const Multiplier &multiplier, const Product &p) {
  const GemmKernels &gemm = multiplier.gemm;
  // Both operands of a weight's gradient come from memory, so the next block must fit the cache
  // too.
  const bool is_streamed = p.a.column_step != 1 && p.k > gemm.block_depth;
  const bool sweeps = p.m == 1 && p.k * p.n > cached_matrix && reads_b_in_place(gemm, p);
  const size_t most_depth = multiplier.terms(sweeps        ? sweeping_depth
                                             : is_streamed ? shallow_depth
                                                           : gemm.block_depth);
  const size_t depth =
      std::max<size_t>(even_block(p.k, most_depth, multiplier.terms(gemm.lanes)), 1);
  const size_t a_size =
      multiplier.rounds() || packs_a(gemm, p) ? multiplier.left_size(strip_rows, depth) : 0;
  float *workspace = cpu.workspace().data();
  const size_t panels = block_elements(gemm, product_workspace - a_size) /
                        ((is_streamed ? 2 : 1) * multiplier.words(depth) * gemm.panel_columns);
  const size_t columns = even_block(p.n, panels * gemm.panel_columns, gemm.panel_columns);
  for (size_t column = 0; column < p.n; column += columns) {
    size_t left = p.k;
    for_each_depth(p.part(0, p.m, column, std::min(columns, p.n - column)), depth,
                   [&](const Product &block) {
                     left -= block.k;
                     multiply_strips(cpu.kernels(), multiplier, block, std::min(depth, left),
                                     a_size ? workspace : nullptr, workspace + a_size);
                   });
  }
}

/// a stays in the second-level cache while b passes it, a piece of one whole panel at a time.
void multiply_shallow_panels(const Cpu &cpu, const Multiplier &multiplier, const Product &p) {
  const GemmKernels &gemm = cpu.kernels().gemm;
  const size_t depth = even_block(p.k, shallow_depth, gemm.lanes), width = gemm.panel_columns;
  for (size_t column = 0; column < p.n; column += width) {
    size_t done = 0;
    for_each_depth(p.part(0, p.m, column, width), depth, [&](const Product &piece) {
      done += piece.k;
      const MatrixView next = done < p.k ? from(p.b, done, column) : from(p.b, 0, column + width);
      GemmBlock block = block_of(piece, {piece.b.data, p.b.row_step, width});
      block.b_copy = cpu.workspace().data();
      block.next_b = next.data;
      run_kernel(cpu.kernels(), multiplier, piece, block);
    });
  }
}

/// As above, for a b that lies by columns, as filters do. Each piece is turned into the first-level
/// cache, and its product hides the wait for the next.
void multiply_turned_panels(const Cpu &cpu, const Multiplier &multiplier, const Product &p) {
  const GemmKernels &gemm = multiplier.gemm;
  const size_t depth = even_block(p.k, gemm.block_depth, gemm.lanes), width = gemm.panel_columns;
  for (size_t column = 0; column < p.n; column += width) {
    size_t done = 0;
    for_each_depth(
        p.part(0, p.m, column, std::min(width, p.n - column)), depth, [&](const Product &piece) {
          GemmBlock block = block_of(
              piece, pack_panels(multiplier, piece.b, piece.k, piece.n, cpu.workspace().data()));
          done += piece.k;
          const size_t row = done < p.k ? done : 0, next = done < p.k ? column : column + width;
          if (next < p.n)
            block.ahead[0] = lookahead_of(from(p.b, row, next), std::min(depth, p.k - row),
                                          std::min(width, p.n - next));
          run_kernel(cpu.kernels(), multiplier, piece, block);
        });
  }
}

bool suits_turned_panels(const Product &p) {
  return p.m > few_rows && p.m <= most_turning_rows && p.m * p.k <= cached_matrix &&
         p.k * p.n > 4 * small_matrix && p.a.column_step == 1 && p.b.column_step != 1;
}

bool suits_shallow_panels(const GemmKernels &gemm, const Product &p) {
  return p.m > few_rows && p.m <= some_rows && p.k > shallow_depth && p.a.column_step == 1 &&
         p.b.column_step == 1 && !reads_b_in_place(gemm, p);
}

} // namespace

size_t threads_for(const Cpu &cpu, size_t work) {
  return std::clamp<size_t>(work / least_task, 1, cpu.free_threads());
}

size_t parts_for_each(size_t blocks, size_t threads) {
  return blocks >= 4 * threads ? 1 : threads / std::gcd(threads, blocks);
}

Product Product::part(size_t row, size_t rows, size_t column, size_t columns) const {
  Product part = *this;
  part.m = rows;
  part.n = columns;
  part.a = from(a, row, 0);
  part.b = from(b, 0, column);
  part.c += row * c_row_step + column;
  if (bias)
    part.bias += column;
  if (scale)
    part.scale += column;
  return part;
}

void multiply_in_blocks(const Cpu &cpu, const Product &p) {
  const GemmKernels &gemm = cpu.kernels().gemm;
  const Multiplier multiplier{cpu, p.m, p.n, p.k};
  if (!multiplier.rounds() && suits_turned_panels(p))
    return multiply_turned_panels(cpu, multiplier, p);
  const size_t shallow =
      !multiplier.rounds() && suits_shallow_panels(gemm, p) ? p.n - p.n % gemm.panel_columns : 0;
  if (shallow > 0)
    multiply_shallow_panels(cpu, multiplier, p.part(0, p.m, 0, shallow));
  if (shallow < p.n)
    multiply_deep_blocks(cpu, multiplier, p.part(0, p.m, shallow, p.n - shallow));
}

void activate_rows(const Kernels &kernels, Activation kind, float *rows, size_t row_step,
                   size_t count, size_t length) {
  if (kind == Activation::None)
    return;
  if (row_step == length)
    return kernels.activation.forward(kind, rows, rows, count * length);
  for (float *row = rows; count-- > 0; row += row_step)
    kernels.activation.forward(kind, row, row, length);
}

} // namespace nntrainer::ops
