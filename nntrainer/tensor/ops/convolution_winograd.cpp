#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/tensor/ops/convolution_method.h"
#include "nntrainer/tensor/ops/convolution_sweep.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/matmul_blocks.h"

#include <algorithm>

// Each 4×4 tile of results comes from 6×6 transformed cells, and each of the 36 cells is a matrix
// product over the channels. A task takes a few tiles through all three stages, so transformed
// images never leave its cache.
namespace nntrainer::ops::convolution {
namespace {

constexpr size_t tile_size = 4, cell_rows = 6, cells = cell_rows * cell_rows, taps = 9;

/// A matrix for each of the 36 cells.
struct Planes {
  Planes(float *data, size_t rows, size_t columns)
      : data{data}, columns{columns}, step{odd_lines(rows * columns)} {}

  static constexpr size_t size(size_t rows, size_t columns) {
    return cells * odd_lines(rows * columns);
  }
  float *end() const { return data + cells * step; }
  float *operator[](size_t cell) const { return data + cell * step; }
  /// One row of every matrix.
  template <class T> Cells<T> row(size_t i) const {
    return {data + i * columns, static_cast<ptrdiff_t>(cell_rows * step),
            static_cast<ptrdiff_t>(step)};
  }

  float *data;
  size_t columns, step;
};

// The sizes of a task's three sets of planes.
constexpr size_t block_tiles = 32, block_sources = 32, block_results = 64;
constexpr size_t task_planes = Planes::size(block_tiles, block_sources) +
                               Planes::size(block_tiles, block_results) +
                               Planes::size(block_sources, block_results);
static_assert((task_planes + taps * block_sources * block_results) * sizeof(float) <=
              Cpu::workspace_bytes);

/// A transformed filter up to this size is made once and shared. Reading a larger one from memory
/// would take longer than transforming each block where it is needed.
constexpr size_t most_shared_floats = size_t{1} << 20;

Range block_at(size_t first, size_t most, size_t total) {
  return {first, std::min(total, first + most)};
}

/// The tiles of `results`, numbered by image, row and column, as they lie over `images`.
class Tiling {
public:
  Tiling(const Images &results, const Images &images, ptrdiff_t top = 0, ptrdiff_t left = 0)
      : images{images}, down{divide_up(results.height, tile_size)},
        across{divide_up(results.width, tile_size)}, top{top}, left{left} {}

  size_t count() const { return images.count * down * across; }

  void read(const Kernels &kernels, WinogradTransform transform, Range tiles, Range channels,
            const Planes &to) const {
    for (size_t i = 0; i < tiles.size(); ++i) {
      WinogradTile tile{.to = to.row<float>(i), .channels = channels.size()};
      locate(tiles.begin + i, channels.begin, tile, tile.from);
      kernels.convolution.winograd(transform, tile);
    }
  }

  void write(const Kernels &kernels, const Planes &from, Range tiles, Range channels,
             BiasAndRelu epilogue) const {
    for (size_t i = 0; i < tiles.size(); ++i) {
      WinogradTile tile{
          .from = from.row<const float>(i), .channels = channels.size(), .epilogue = epilogue};
      locate(tiles.begin + i, channels.begin, tile, tile.to);
      kernels.convolution.winograd(WinogradTransform::Output, tile);
    }
  }

  /// Some channels of the rows of the images that these tiles touch, if they are `size` cells high.
  Lookahead lookahead(Range tiles, Range channels, size_t size = cell_rows) const {
    if (tiles.size() == 0)
      return {};
    const auto pixel_at = [&](size_t index, size_t below) {
      const auto row = static_cast<ptrdiff_t>(index / across % down * tile_size + below) - top;
      const size_t inside = std::clamp<ptrdiff_t>(row, 0, static_cast<ptrdiff_t>(images.height));
      return (index / across / down * images.height + inside) * images.width;
    };
    const size_t first = pixel_at(tiles.begin, 0), end = pixel_at(tiles.end - 1, size);
    // Of very wide images, most of those rows would belong to other tiles.
    if (end - first > 2 * tiles.size() * cells)
      return {};
    return {images.data + first * images.channels + channels.begin, end - first, channels.size(),
            images.channels};
  }

private:
  template <class T>
  void locate(size_t index, size_t channel, WinogradTile &tile, Cells<T> &place) const {
    const auto row = static_cast<ptrdiff_t>(index / across % down * tile_size) - top;
    const auto column = static_cast<ptrdiff_t>(index % across * tile_size) - left;
    const auto pixel = static_cast<ptrdiff_t>(images.channels),
               line = static_cast<ptrdiff_t>(images.width) * pixel;
    place = {images.at(index / across / down, 0, 0) + channel, line, pixel,
             row * line + column * pixel};
    tile.rows = bits_inside(row, images.height);
    tile.columns = bits_inside(column, images.width);
  }

  static uint8_t bits_inside(ptrdiff_t first, size_t size) {
    const auto below = [&](ptrdiff_t place) {
      return (1 << std::clamp<ptrdiff_t>(place - first, 0, cell_rows)) - 1;
    };
    return static_cast<uint8_t>(below(static_cast<ptrdiff_t>(size)) & ~below(0));
  }

  Images images;
  size_t down, across;
  ptrdiff_t top, left;
};

/// The windows of the gradient of the input are those of a convolution with the filter turned.
Tiling source_tiling(const Convolution &shape, bool backward, const Images &from,
                     const Images &to) {
  const auto padding = [&](const ConvolutionAxis &axis) {
    const auto before = static_cast<ptrdiff_t>(axis.padding);
    return backward ? 2 - before : before;
  };
  return {to, from, padding(shape.rows), padding(shape.columns)};
}

/// `staging` holds the block with the results' channels last.
void transform_filter(const Kernels &kernels, const Filtering &job, Range sources, Range results,
                      float *staging, const Planes &to) {
  const size_t n = results.size();
  const float *from =
      job.filter.data() + sources.begin * job.from_step() + results.begin * job.to_step();
  const size_t run = job.from_step() == taps ? sources.size() : 1;
  const auto step = static_cast<ptrdiff_t>(job.backward ? -n : n);
  for (size_t c = 0; c < sources.size(); c += run) {
    kernels.gemm.pack({from + c * job.from_step(), 1, job.to_step()}, run * taps, n, staging, n);
    for (size_t i = 0; i < run; ++i)
      kernels.convolution.winograd(
          WinogradTransform::Filter,
          {{staging + (i * taps + (job.backward ? taps - 1 : 0)) * n, 3 * step, step},
           to.row<float>(c + i),
           n});
  }
}

/// What the products of one block fetch for the transforms that follow them.
using Upcoming = std::array<Lookahead, 2>;

/// c[cell] = a[cell] * b[cell], where a is m × k, or its transpose.
void multiply_planes(const GemmKernels &gemm, size_t m, size_t k, const Planes &a,
                     bool transposes_a, const Planes &b, const Planes &c, bool add,
                     const Upcoming &upcoming) {
  for (size_t cell = 0; cell < cells; ++cell) {
    const MatrixView left{a[cell], a.columns, 1};
    gemm.multiply(
        {.m = m,
         .n = c.columns,
         .k = k,
         .a = transposes_a ? transposed(left) : left,
         .b = {b[cell], b.columns, gemm.panel_columns},
         .c = c[cell],
         .c_row_step = c.columns,
         .add = add,
         .ahead = {portion_of(upcoming[0], cell, cells), portion_of(upcoming[1], cell, cells)}});
  }
}

size_t blocks_of(size_t sources, size_t results) {
  return divide_up(sources, block_sources) * divide_up(results, block_results);
}

size_t shared_filter_size(size_t sources, size_t results) {
  const size_t size = blocks_of(sources, results) * Planes::size(block_sources, block_results);
  return size <= most_shared_floats ? size : 0;
}

Planes shared_block(const Filtering &job, Range sources, Range results) {
  const size_t index = blocks_of(job.from.channels, results.begin) + sources.begin / block_sources;
  return {job.scratch + index * Planes::size(block_sources, block_results), sources.size(),
          results.size()};
}

Lookahead filter_lookahead(const Filtering &job, Range sources, Range results) {
  const float *first =
      job.filter.data() + sources.begin * job.from_step() + results.begin * job.to_step();
  return job.from_step() == taps
             ? Lookahead{first, results.size(), sources.size() * taps, job.to_step()}
             : Lookahead{first, sources.size(), results.size() * taps, job.from_step()};
}

/// `next_tiles` are those that this thread is likely to take next.
void filter_block(Cpu &cpu, const Filtering &job, bool shared, Range tiles, Range next_tiles,
                  Range results) {
  const Kernels &kernels = cpu.kernels();
  const Tiling tiling = source_tiling(job.shape, job.backward, job.from, job.to),
               outputs{job.to, job.to};
  const Planes sums{cpu.workspace().data(), tiles.size(), results.size()};
  for (size_t c = 0; c < job.from.channels; c += block_sources) {
    const Range sources = block_at(c, block_sources, job.from.channels);
    const Planes x{sums.end(), tiles.size(), sources.size()};
    const Planes filter = shared ? shared_block(job, sources, results)
                                 : Planes{x.end(), sources.size(), results.size()};
    if (!shared)
      transform_filter(kernels, job, sources, results, filter.end(), filter);
    tiling.read(kernels, WinogradTransform::Input, tiles, sources, x);

    const bool is_last = sources.end == job.from.channels;
    const Range next = block_at(is_last ? 0 : sources.end, block_sources, job.from.channels);
    const Upcoming upcoming{tiling.lookahead(is_last ? next_tiles : tiles, next),
                            is_last  ? outputs.lookahead(tiles, results, tile_size)
                            : shared ? Lookahead{}
                                     : filter_lookahead(job, next, results)};
    multiply_planes(kernels.gemm, tiles.size(), sources.size(), x, false, filter, sums, c > 0,
                    upcoming);
  }
  outputs.write(kernels, sums, tiles, results, job.fused(results.begin));
}

void filter(Cpu &cpu, const Filtering &job) {
  const size_t sources = job.from.channels, results = job.to.channels;
  const size_t across = divide_up(results, block_results), tiles = Tiling{job.to, job.to}.count();
  const bool shared = tiles > block_tiles && shared_filter_size(sources, results) > 0;
  if (shared)
    cpu.parallel_for(blocks_of(sources, results), [&](size_t block) {
      const Range rows = block_at(block / across * block_sources, block_sources, sources);
      const Range columns = block_at(block % across * block_results, block_results, results);
      transform_filter(cpu.kernels(), job, rows, columns, cpu.workspace().data(),
                       shared_block(job, rows, columns));
    });

  const size_t down = std::min(
      tiles, round_up(divide_up(tiles, block_tiles), parts_for_each(across, cpu.free_threads())));
  cpu.parallel_for(across * down, [&](size_t task) {
    filter_block(cpu, job, shared, share_of(tiles, task % down, down),
                 share_of(tiles, (task + 1) % down, down),
                 block_at(task / down * block_results, block_results, results));
  });
  if (job.unfused() != Activation::None)
    activate(cpu, job.unfused(), job.to.matrix(), job.to.matrix());
}

/// Writes some channels of some filters of `gradient`, summed over `share` of the tiles.
void gradient_block(Cpu &cpu, const FilterGradient &job, Range share, Range channels, Range filters,
                    const Tensor &gradient) {
  const Kernels &kernels = cpu.kernels();
  const size_t n = filters.size();
  const Planes sums{cpu.workspace().data(), channels.size(), n};
  const Tiling inputs = source_tiling(job.shape, false, job.x, job.dy), outputs{job.dy, job.dy};
  const Tensor result =
      gradient.slice(0, filters.begin, n).slice(1, channels.begin, channels.size());
  for (size_t done = 0; done == 0 || done < share.size(); done += block_tiles) {
    const Range tiles = block_at(share.begin + done, block_tiles, share.end);
    const Planes x{sums.end(), tiles.size(), channels.size()}, dy{x.end(), tiles.size(), n};
    inputs.read(kernels, WinogradTransform::Input, tiles, channels, x);
    outputs.read(kernels, WinogradTransform::OutputGradient, tiles, filters, dy);

    const Range next = block_at(tiles.end, block_tiles, share.end);
    Upcoming upcoming{inputs.lookahead(next, channels),
                      outputs.lookahead(next, filters, tile_size)};
    if (next.size() == 0 && result.stride(1) == taps)
      upcoming[0] = {result.data(), n, channels.size() * taps, result.stride(0)};
    multiply_planes(kernels.gemm, channels.size(), tiles.size(), x, true, dy, sums, done > 0,
                    upcoming);
  }
  const auto step = static_cast<ptrdiff_t>(n);
  for (size_t c = 0; c < channels.size(); ++c)
    kernels.convolution.winograd(
        WinogradTransform::FilterGradient,
        {sums.row<const float>(c), {sums.end() + c * taps * n, 3 * step, step}, n});
  copy(cpu, {sums.end(), {n, channels.size(), 3, 3}, DataType::FP32, Layout::innermost({0})},
       result);
}

void filter_gradient(Cpu &cpu, const FilterGradient &job) {
  const Convolution &shape = job.shape;
  const size_t blocks = blocks_of(shape.channels, shape.filters),
               down = divide_up(shape.channels, block_sources);
  const size_t tiles = Tiling{job.dy, job.dy}.count();
  const PartialGradients partials{cpu, shape, blocks};
  cpu.parallel_for(partials.count() * blocks, [&](size_t task) {
    const size_t part = task / blocks, block = task % blocks;
    gradient_block(cpu, job, share_of(tiles, part, partials.count()),
                   block_at(block % down * block_sources, block_sources, shape.channels),
                   block_at(block / down * block_results, block_results, shape.filters),
                   partials.count() == 1 ? job.result
                                         : Tensor{partials.part(job, part), job.result.shape()});
  });
  if (partials.count() > 1)
    partials.finish(cpu, job, {0, 1, 2, 3});
}

ConvolutionScratch scratch(const Cpu &cpu, const Convolution &shape, size_t) {
  const PartialGradients partials{cpu, shape, blocks_of(shape.channels, shape.filters)};
  return {shared_filter_size(shape.channels, shape.filters),
          shared_filter_size(shape.filters, shape.channels),
          partials.count() == 1 ? 0 : partials.scratch()};
}

} // namespace

bool suits_winograd(const Cpu &cpu, const Convolution &shape) {
  // Smaller images would fill too little of a tile, and fewer channels not repay the transforms.
  const auto suits_axis = [](const ConvolutionAxis &axis) {
    return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1 && axis.output >= 3;
  };
  const auto suits_channels = [&](size_t count) {
    return count >= 16 && count % cpu.kernels().gemm.lanes == 0;
  };
  return suits_axis(shape.rows) && suits_axis(shape.columns) && suits_channels(shape.channels) &&
         suits_channels(shape.filters);
}

constinit const Method winograd{scratch, filter, filter_gradient};

} // namespace nntrainer::ops::convolution
