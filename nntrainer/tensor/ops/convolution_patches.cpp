#include "nntrainer/tensor/ops/convolution_gather.h"
#include "nntrainer/tensor/ops/matmul_blocks.h"

namespace nntrainer::ops::convolution {
namespace {

// The most that a task takes at a time, so that its three matrices share the second-level cache.
constexpr size_t block_pixels = 240, block_depth = 320, block_columns = 256;
static_assert((block_pixels + 2 * line_floats) * (block_depth + 2 * line_floats) <=
              spare_workspace);
static_assert(block_pixels * block_columns <= product_workspace);

/// The filter as the right side of a product: for each group, panels with a row for each tap and
/// source channel.
struct PackedFilter {
  PackedFilter(const Cpu &cpu, const Convolution &shape, bool backward)
      : sources{(backward ? shape.filters : shape.channels) / shape.groups},
        results{(backward ? shape.channels : shape.filters) / shape.groups},
        // A pair of terms must not span two taps.
        multiplier{cpu, SIZE_MAX, results, sources % 2 == 0 ? sources : 0},
        width{std::min(multiplier.gemm.panel_columns, round_up(results, multiplier.gemm.lanes))},
        panels{divide_up(results, width)}, panel_step{taps_of(shape) * sources * width} {}

  size_t offset(size_t group, size_t column) const {
    return (group * panels + column / width) * panel_step;
  }

  size_t sources, results; ///< channels of a group
  Multiplier multiplier;
  size_t width, panels, panel_step;
};

void pack_filter(Cpu &cpu, const Filtering &job, const PackedFilter &packed) {
  const GemmKernels &gemm = cpu.kernels().gemm;
  const size_t taps = taps_of(job.shape),
               group_step = job.shape.filters / job.shape.groups * job.filter.stride(0);
  cpu.parallel_ranges(
      job.shape.groups * packed.panels, block_pixels * block_columns / packed.panel_step,
      [&](size_t begin, size_t end) {
        for (size_t panel = begin; panel < end; ++panel) {
          const size_t group = panel / packed.panels, column = panel % packed.panels * packed.width;
          const size_t columns = std::min(packed.width, packed.results - column);
          const float *from = job.filter.data() + group * group_step + column * job.to_step();
          float *to = job.scratch + packed.offset(group, column);
          if (taps == 1)
            gemm.pack({from, job.from_step(), job.to_step()}, packed.sources, columns, to,
                      packed.width);
          else
            for (size_t c = 0; c < packed.sources; ++c)
              gemm.pack({from + c * job.from_step(), 1, job.to_step()}, taps, columns,
                        to + c * packed.width, packed.sources * packed.width);
          if (packed.multiplier.rounds())
            packed.multiplier.pack_right({to, packed.width, 1}, taps * packed.sources, columns, to,
                                         packed.width);
        }
      });
}

/// Some channels of one group, for some results of one phase.
void filter_block(Cpu &cpu, const Filtering &job, const PackedFilter &packed,
                  const Windows &windows, Range results, size_t group, Range columns,
                  const Lookahead &upcoming) {
  const Sweep &down = windows.rows, &across = windows.columns;
  const size_t channel = group * packed.results + columns.begin;
  // The results of a phase are not evenly spaced, so they take a detour through the workspace.
  const bool in_place = down.result_step == 1 && across.result_step == 1;
  GemmBlock block{.m = results.size(),
                  .n = columns.size(),
                  .c = in_place ? job.to.data + results.begin * job.to.channels + channel
                                : cpu.workspace().data(),
                  .c_row_step = in_place ? job.to.channels : columns.size()};

  // Only neighbouring taps of the filter make one matrix.
  const size_t depth =
      windows.taps() == taps_of(job.shape) ? block_depth : std::min(block_depth, packed.sources);
  const WindowParts parts{windows.taps(), packed.sources, depth};
  for (size_t index = 0; index == 0 || index < parts.count(); ++index, block.add = true) {
    block.a = {job.from.data, 1, 1};
    block.b = {job.scratch + packed.offset(group, columns.begin), packed.width, packed.panel_step};
    if (parts.count() > 0) {
      const WindowPart part = parts[index];
      const size_t tap = down.tap(part.taps.begin / across.taps) * job.shape.columns.taps +
                         across.tap(part.taps.begin % across.taps);
      block.k = part.size();
      block.ahead[0] = portion_of(upcoming, index, parts.count());
      block.a = windows.gather(results, part, group * packed.sources, spare_of(cpu));
      packed.multiplier.round_in_place(spare_of(cpu), block.a.row_step, block.m, block.k);
      block.b.data +=
          packed.multiplier.words(tap * packed.sources + part.channels.begin) * packed.width;
    }
    if (index + 1 >= parts.count()) {
      const BiasAndRelu fused = job.fused(channel);
      block.bias = fused.bias;
      block.relu = fused.relu;
      block.ceiling = fused.ceiling;
      block.scale = fused.scale;
    }
    packed.multiplier.multiply(block);
  }
  activate_rows(cpu.kernels(), job.unfused(), block.c, block.c_row_step, block.m, block.n);

  if (!in_place)
    windows.for_each_row(results, [&](size_t image, size_t i, Range js, size_t done) {
      for (size_t j = js.begin; j < js.end; ++j, ++done)
        std::copy_n(block.c + done * block.n, block.n,
                    job.to.at(image, down.result(i), across.result(j)) + channel);
    });
}

void filter_phase(Cpu &cpu, const Filtering &job, const PackedFilter &packed,
                  const Windows &windows) {
  const size_t pixels = windows.count(), groups = job.shape.groups;
  const size_t work = pixels * windows.taps() * packed.sources * job.to.channels;
  const size_t threads = threads_for(cpu, work);
  // Few pixels are shared out by channel, so that no two threads read the same weights.
  const size_t across =
      std::max(divide_up(packed.results, block_columns), pixels <= block_pixels ? threads : 1);
  const size_t columns = divide_up(packed.panels, across) * packed.width;
  const size_t blocks = groups * divide_up(packed.results, columns);
  const size_t down =
      std::min(pixels, round_up(divide_up(pixels, block_pixels), parts_for_each(blocks, threads)));
  cpu.parallel_ranges(
      down * blocks, threads == 1 ? down * blocks : 1, [&](size_t begin, size_t end) {
        for (size_t task = begin; task < end; ++task) {
          const size_t block = task % blocks, column = block / groups * columns;
          const size_t part = task / blocks;
          const Lookahead next =
              part + 1 < down ? windows.lookahead(share_of(pixels, part + 1, down)) : Lookahead{};
          filter_block(cpu, job, packed, windows, share_of(pixels, part, down), block % groups,
                       {column, std::min(packed.results, column + columns)},
                       portion_of(next, block, blocks));
        }
      });
}

void filter(Cpu &cpu, const Filtering &job) {
  const Convolution &shape = job.shape;
  const PackedFilter packed{cpu, shape, job.backward};
  pack_filter(cpu, job, packed);
  for (size_t row = 0; row < Sweep::phases(shape.rows, job.backward); ++row)
    for (size_t column = 0; column < Sweep::phases(shape.columns, job.backward); ++column)
      filter_phase(
          cpu, job, packed,
          {job.from, {shape.rows, job.backward, row}, {shape.columns, job.backward, column}});
}

WindowParts gradient_parts(const Convolution &shape) {
  return {taps_of(shape), shape.channels / shape.groups, block_depth};
}

PartialGradients partial_gradients(const Cpu &cpu, const Convolution &shape) {
  return {cpu, shape, shape.groups * gradient_parts(shape).count()};
}

/// Each part of the windows, transposed, times dy gives some rows of a kh:kw:channels:filters
/// gradient.
void filter_gradient(Cpu &cpu, const FilterGradient &job) {
  const Convolution &shape = job.shape;
  const size_t channels = shape.channels / shape.groups, filters = shape.filters / shape.groups;
  const Windows windows{job.x, {shape.rows, false, 0}, {shape.columns, false, 0}};
  const WindowParts parts = gradient_parts(shape);
  const PartialGradients partials = partial_gradients(cpu, shape);
  const size_t blocks = shape.groups * parts.count();
  cpu.parallel_for(partials.count() * blocks, [&](size_t task) {
    const size_t group = task % blocks / parts.count();
    const WindowPart part = parts[task % parts.count()];
    const Range share = share_of(windows.count(), task / blocks, partials.count());
    const size_t row = part.taps.begin * channels + part.channels.begin;
    float *gradient = partials.part(job, task / blocks) + row * shape.filters + group * filters;
    for (size_t done = 0; done == 0 || done < share.size(); done += block_pixels) {
      const Range results{share.begin + done,
                          std::min(share.end, share.begin + done + block_pixels)};
      const MatrixView x = windows.gather(results, part, group * channels, spare_of(cpu));
      const MatrixView dy{job.dy.data + results.begin * shape.filters + group * filters,
                          shape.filters, 1};
      Product product{part.size(),   filters, results.size(), transposed(x), dy, gradient,
                      shape.filters, 1,       done > 0};
      const Range next{results.end, std::min(share.end, results.end + block_pixels)};
      if (shape.groups == 1 && next.size() > 0) {
        product.upcoming[0] = {dy.data + results.size() * filters, next.size(), filters, filters};
        product.upcoming[1] = windows.lookahead(next);
      }
      multiply_in_blocks(cpu, product);
    }
  });
  partials.finish(cpu, job, {2, 3, 1, 0});
}

ConvolutionScratch scratch(const Cpu &cpu, const Convolution &shape, size_t) {
  const auto packed_size = [&](bool backward) {
    return PackedFilter{cpu, shape, backward}.offset(shape.groups, 0);
  };
  return {packed_size(false), packed_size(true), partial_gradients(cpu, shape).scratch()};
}

} // namespace

constinit const Method patches{scratch, filter, filter_gradient};

} // namespace nntrainer::ops::convolution
