#pragma once

#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/convolution.h"
#include "nntrainer/tensor/ops/matmul_blocks.h"

// What the ways to compute a convolution have in common.
namespace nntrainer::ops::convolution {

/// A dense channels-last batch.
struct Images {
  float *data;
  size_t count, height, width, channels;

  size_t pixels() const { return count * height * width; }
  float *at(size_t image, size_t row, size_t column) const {
    return data + ((image * height + row) * width + column) * channels;
  }
  /// A row for each pixel.
  Tensor matrix() const { return {data, {pixels(), channels}}; }
};

/// The forward pass, or the gradient of the input: each sums filtered windows of `from` into `to`.
struct Filtering {
  const Convolution &shape;
  bool backward;
  Images from, to;
  Tensor filter;
  float *bias;
  Activation activation;
  float *scratch;
  float *scale = nullptr;

  /// The filter's strides along the channels of `from` and of `to`, within a group.
  size_t from_step() const { return filter.stride(backward ? 0 : 1); }
  size_t to_step() const { return filter.stride(backward ? 1 : 0); }
  /// The part of the epilogue that kernels do in registers; `activate_rows` does the rest.
  BiasAndRelu fused(size_t channel) const {
    return {bias ? bias + channel : nullptr, is_relu(activation), scale ? scale + channel : nullptr,
            ceiling_of(activation)};
  }
  Activation unfused() const { return is_relu(activation) ? Activation::None : activation; }
};

struct FilterGradient {
  const Convolution &shape;
  Images x, dy;
  Tensor result;
  float *scratch;
};

struct Method {
  ConvolutionScratch (*scratch)(const Cpu &cpu, const Convolution &shape, size_t batch);
  void (*filter)(Cpu &cpu, const Filtering &job);
  void (*filter_gradient)(Cpu &cpu, const FilterGradient &job);
};

/// Any convolution, as matrix products with a few windows at a time copied into rows.
extern const Method patches;
/// One channel to a group.
extern const Method depthwise;
/// 3×3 at stride 1, with a quarter of the multiplications.
extern const Method winograd;
bool suits_winograd(const Cpu &cpu, const Convolution &shape);

inline size_t taps_of(const Convolution &shape) { return shape.rows.taps * shape.columns.taps; }
inline size_t filter_elements(const Convolution &shape) {
  return shape.filters * (shape.channels / shape.groups) * taps_of(shape);
}

/// A filter's gradient is a sum over pixels. Where its blocks are too few to occupy the threads,
/// the pixels are cut into parts as well, and each part has a gradient of its own in the scratch.
class PartialGradients {
public:
  PartialGradients(const Cpu &cpu, const Convolution &shape, size_t blocks);

  size_t count() const { return parts; }
  size_t scratch() const { return (parts == 1 ? 1 : parts + 1) * elements; }
  float *part(const FilterGradient &job, size_t index) const {
    return job.scratch + index * elements;
  }
  /// Sums parts into the result, whose axes they hold in `order`.
  void finish(Cpu &cpu, const FilterGradient &job, const std::array<size_t, 4> &order) const;

private:
  size_t parts, elements;
};

} // namespace nntrainer::ops::convolution
