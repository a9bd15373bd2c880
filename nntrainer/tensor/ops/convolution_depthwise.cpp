#include "nntrainer/tensor/ops/convolution_method.h"
#include "nntrainer/tensor/ops/convolution_sweep.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/matmul_blocks.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <algorithm>

// The kernels pair channel k of the source with channel k of the result. With several filters to a
// channel, the input or its gradient is therefore widened in the scratch, by repeating channels.
namespace nntrainer::ops::convolution {
namespace {

/// Multiply-adds that are worth a task.
constexpr size_t task_work = size_t{1} << 18;

size_t widened_elements(const Convolution &shape, size_t batch) {
  return shape.filters == shape.channels
             ? 0
             : batch * shape.rows.input * shape.columns.input * shape.filters;
}

Images widened(Images narrow, const Convolution &shape, float *memory) {
  if (shape.filters != shape.channels)
    narrow.data = memory;
  narrow.channels = shape.filters;
  return narrow;
}

/// A row for each of the input's values, which holds its copies.
Tensor copies_in(const Images &images, const Convolution &shape) {
  return {images.data, {images.pixels() * shape.channels, images.channels / shape.channels}};
}

Images widen(Cpu &cpu, const Images &narrow, const Convolution &shape, float *memory) {
  const Images wide = widened(narrow, shape, memory);
  copy(cpu, copies_in(narrow, shape), copies_in(wide, shape));
  return wide;
}

/// Cuts row `i` of one image's results into runs, and calls `visit(run, taps, results)` for each.
template <class Visit>
void for_each_run(const Convolution &shape, const Sweep &rows, const Sweep &columns, size_t image,
                  size_t i, const Images &from, const Images &to, float *filter,
                  const Visit &visit) {
  const auto channels = static_cast<ptrdiff_t>(from.channels);
  const ptrdiff_t line = static_cast<ptrdiff_t>(from.width) * channels;
  const auto tap_row = static_cast<ptrdiff_t>(shape.columns.taps) * channels;
  const Range tap_rows = rows.taps_inside(i);
  for (size_t j = 0, pixels = 0; j < columns.results; j += pixels) {
    const Range taps = columns.taps_inside(j);
    pixels = 1;
    if (taps.size() == columns.taps && taps.size() > 0)
      pixels =
          std::min(columns.results_inside(0).end, columns.results_inside(taps.end - 1).end) - j;
    const Cells<const float> window{
        from.at(image, 0, 0), rows.tap_advance * line, columns.tap_advance * channels,
        rows.source(i, tap_rows.begin) * line + columns.source(j, taps.begin) * channels};
    const Cells<float> weights{filter, static_cast<ptrdiff_t>(rows.tap_step) * tap_row,
                               static_cast<ptrdiff_t>(columns.tap_step) * channels,
                               static_cast<ptrdiff_t>(rows.tap(tap_rows.begin)) * tap_row +
                                   static_cast<ptrdiff_t>(columns.tap(taps.begin)) * channels};
    visit(DepthwiseRun{pixels, from.channels, tap_rows.size(), taps.size(), window,
                       columns.advance * from.channels, columns.result_step * to.channels},
          weights, to.at(image, rows.result(i), columns.result(j)));
  }
}

void filter_row(const Kernels &kernels, const Filtering &job, size_t image, size_t row) {
  const Convolution &shape = job.shape;
  const size_t row_phases = Sweep::phases(shape.rows, job.backward);
  const Sweep rows{shape.rows, job.backward, row % row_phases};
  for (size_t phase = 0; phase < Sweep::phases(shape.columns, job.backward); ++phase)
    for_each_run(shape, rows, {shape.columns, job.backward, phase}, image, row / row_phases,
                 job.from, job.to, job.scratch,
                 [&](const DepthwiseRun &run, const Cells<float> &w, float *results) {
                   kernels.convolution.depthwise(run, {w.data, w.row_step, w.column_step, w.origin},
                                                 job.fused(0), results);
                 });
  activate_rows(kernels, job.unfused(), job.to.at(image, row, 0), job.to.channels, job.to.width,
                job.to.channels);
}

void filter_rows(Cpu &cpu, const Filtering &job) {
  const Images &to = job.to;
  const size_t rows = to.count * to.height, work = rows * to.width * filter_elements(job.shape);
  const size_t tasks = std::min(rows, round_up(divide_up(work, task_work), threads_for(cpu, work)));
  cpu.parallel_for(tasks, [&](size_t task) {
    const Range share = share_of(rows, task, tasks);
    for (size_t row = share.begin; row < share.end; ++row)
      filter_row(cpu.kernels(), job, row / to.height, row % to.height);
  });
}

void filter(Cpu &cpu, const Filtering &job) {
  const Convolution &shape = job.shape;
  copy(cpu, job.filter, {job.scratch, job.filter.shape(), DataType::FP32, Layout::innermost({0})});
  float *memory = job.scratch + round_up(filter_elements(shape), line_floats);
  Filtering wide = job;
  if (!job.backward)
    wide.from = widen(cpu, job.from, shape, memory);
  if (!job.backward || shape.filters == shape.channels)
    return filter_rows(cpu, wide);

  wide.to = widened(job.to, shape, memory);
  wide.bias = nullptr;
  wide.activation = Activation::None;
  filter_rows(cpu, wide);
  sum(cpu, copies_in(wide.to, shape), copies_in(job.to, shape));
  if (job.bias)
    add(cpu, job.to.matrix(), {job.bias, {shape.channels}}, job.to.matrix());
  activate_rows(cpu.kernels(), job.activation, job.to.data, shape.channels, job.to.pixels(),
                shape.channels);
}

void filter_gradient(Cpu &cpu, const FilterGradient &job) {
  const Convolution &shape = job.shape;
  const PartialGradients partials{cpu, shape, 1};
  const Images x =
      widen(cpu, job.x, shape, job.scratch + round_up(partials.scratch(), line_floats));
  const Sweep rows{shape.rows, false, 0}, columns{shape.columns, false, 0};
  cpu.parallel_for(partials.count(), [&](size_t part) {
    float *gradient = partials.part(job, part);
    std::fill_n(gradient, filter_elements(shape), 0.f);
    const Range share = share_of(x.count * rows.results, part, partials.count());
    for (size_t row = share.begin; row < share.end; ++row)
      for_each_run(shape, rows, columns, row / rows.results, row % rows.results, x, job.dy,
                   gradient,
                   [&](const DepthwiseRun &run, const Cells<float> &taps, const float *dy) {
                     cpu.kernels().convolution.depthwise_gradient(run, dy, taps);
                   });
  });
  partials.finish(cpu, job, {1, 2, 3, 0});
}

ConvolutionScratch scratch(const Cpu &cpu, const Convolution &shape, size_t batch) {
  const auto with_input = [&](size_t floats) {
    return round_up(floats, line_floats) + widened_elements(shape, batch);
  };
  const size_t filtering = with_input(filter_elements(shape));
  return {filtering, filtering, with_input(PartialGradients{cpu, shape, 1}.scratch())};
}

} // namespace

constinit const Method depthwise{scratch, filter, filter_gradient};

} // namespace nntrainer::ops::convolution
