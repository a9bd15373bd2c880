#include "nntrainer/tensor/ops/convolution.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/ops/convolution_method.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/matmul.h"
#include "nntrainer/tensor/ops/matmul_blocks.h"
#include "nntrainer/tensor/ops/reduce.h"

namespace nntrainer::ops {
namespace convolution {
namespace {

Tensor as_matrix(const Tensor &filter) { return filter.at(3, 0).at(2, 0); }

/// A 1×1 convolution that visits every pixel once is a matrix product as it stands.
constexpr Method pointwise{
    [](const Cpu &, const Convolution &, size_t) { return ConvolutionScratch{}; },
    [](Cpu &cpu, const Filtering &job) {
      const Tensor filter = as_matrix(job.filter);
      matmul(cpu, job.from.matrix(), job.backward ? filter : filter.transposed(), job.to.matrix(),
             {.bias = {job.bias, {job.to.channels}},
              .activation = job.activation,
              .scale = {job.scale, {job.to.channels}}});
    },
    [](Cpu &cpu, const FilterGradient &job) {
      matmul(cpu, job.dy.matrix().transposed(), job.x.matrix(), as_matrix(job.result));
    }};

bool is_pointwise(const ConvolutionAxis &axis) {
  return axis.taps == 1 && axis.stride == 1 && axis.padding == 0 && axis.input == axis.output;
}

const Method &method_for(const Cpu &cpu, const Convolution &shape) {
  if (shape.groups > 1)
    return shape.groups == shape.channels ? depthwise : patches;
  if (is_pointwise(shape.rows) && is_pointwise(shape.columns))
    return pointwise;
  return suits_winograd(cpu, shape) ? winograd : patches;
}

bool lies_as(const Tensor &tensor, const Shape &shape, Layout layout) {
  return tensor.is_same_view({tensor.data(), shape, DataType::FP32, layout});
}

Images images_of(const Tensor &tensor, const Shape &shape) {
  if (!lies_as(tensor, shape, Layout::channels_last()))
    fail("convolution: expected channels-last images of {}, not these of {}", shape.text(),
         tensor.shape().text());
  return {tensor.data(), shape[0], shape[2], shape[3], shape[1]};
}

/// The checked operands of any of the three directions.
struct Operands {
  Operands(const Cpu &cpu, const Convolution &c, const Tensor &input, const Tensor &filter,
           const Tensor &output, const Tensor &scratch, size_t ConvolutionScratch::*need)
      : method{method_for(cpu, c)},
        x{images_of(input, {input.size(0), c.channels, c.rows.input, c.columns.input})},
        y{images_of(output, {input.size(0), c.filters, c.rows.output, c.columns.output})} {
    const Shape shape{c.filters, c.channels / c.groups, c.rows.taps, c.columns.taps};
    if (!lies_as(filter, shape, Layout::planar()) &&
        !lies_as(filter, shape, Layout::innermost({0, 2, 3})))
      fail("convolution: expected a planar filter of {}, not this of {}", shape.text(),
           filter.shape().text());
    const size_t floats = method.scratch(cpu, c, x.count).*need;
    if (floats > (scratch ? scratch.elements() : 0))
      fail("convolution: the scratch must hold {} floats", floats);
  }

  const Method &method;
  Images x, y;
};

} // namespace

PartialGradients::PartialGradients(const Cpu &cpu, const Convolution &shape, size_t blocks)
    : parts{parts_for_each(blocks, cpu.threads())}, elements{filter_elements(shape)} {}

void PartialGradients::finish(Cpu &cpu, const FilterGradient &job,
                              const std::array<size_t, 4> &order) const {
  float *total = part(job, parts == 1 ? 0 : parts);
  if (parts > 1)
    sum(cpu, {job.scratch, {parts, elements}}, {total, {elements}});
  const Tensor result = job.result.permuted({order[0], order[1], order[2], order[3]});
  copy(cpu, {total, result.shape()}, result);
}

} // namespace convolution

using convolution::Operands;

ConvolutionScratch convolution_scratch(const Cpu &cpu, const Convolution &shape, size_t batch) {
  return convolution::method_for(cpu, shape).scratch(cpu, shape, batch);
}

void convolve(Cpu &cpu, const Convolution &shape, const Tensor &x, const Tensor &filter,
              const Tensor &y, const Tensor &scratch, const ConvolutionEpilogue &epilogue) {
  const Operands o{cpu, shape, x, filter, y, scratch, &ConvolutionScratch::forward};
  o.method.filter(cpu, {shape, false, o.x, o.y, filter, epilogue.bias.data(), epilogue.activation,
                        scratch.data(), epilogue.scale.data()});
}

void convolve_input_gradient(Cpu &cpu, const Convolution &shape, const Tensor &dy,
                             const Tensor &filter, const Tensor &dx, const Tensor &scratch,
                             const ConvolutionEpilogue &epilogue) {
  const Operands o{cpu, shape, dx, filter, dy, scratch, &ConvolutionScratch::input_gradient};
  o.method.filter(cpu, {shape, true, o.y, o.x, filter, epilogue.bias.data(), epilogue.activation,
                        scratch.data()});
}

void convolve_filter_gradient(Cpu &cpu, const Convolution &shape, const Tensor &x, const Tensor &dy,
                              const Tensor &filter_gradient, const Tensor &scratch) {
  const Operands o{
      cpu, shape, x, filter_gradient, dy, scratch, &ConvolutionScratch::filter_gradient};
  o.method.filter_gradient(cpu, {shape, o.x, o.y, filter_gradient, scratch.data()});
}

} // namespace nntrainer::ops
