#pragma once

#include "test/support/layer_harness.h"
#include "test/support/numbers.h"

#include <functional>

// For tests that state a layer's output element by element.
namespace nntrainer::test {

/// Values in b:c:h:w order. Axes of length 1 broadcast.
struct Planar {
  /// Random values in [low, high).
  explicit Planar(const Shape &shape, uint64_t seed = 1, float low = -1, float high = 1)
      : shape{shape}, values{uniform(shape.elements(), low, high, seed)} {}

  double operator()(size_t b, size_t c, size_t h, size_t w) const {
    const auto within = [&](size_t axis, size_t i) { return shape[axis] == 1 ? 0 : i; };
    const size_t row = (within(0, b) * shape[1] + within(1, c)) * shape[2] + within(2, h);
    return values.at(row * shape[3] + within(3, w));
  }

  Shape shape;
  Values values;
};

using Definition = std::function<double(size_t b, size_t c, size_t h, size_t w)>;

inline std::vector<double> tabulate(const Shape &shape, const Definition &definition) {
  std::vector<double> values;
  for (size_t b = 0; b < shape[0]; ++b)
    for (size_t c = 0; c < shape[1]; ++c)
      for (size_t h = 0; h < shape[2]; ++h)
        for (size_t w = 0; w < shape[3]; ++w)
          values.push_back(definition(b, c, h, w));
  return values;
}

/// Whether the layer's first output has this shape and these values. The default tolerance suits a
/// layer that only moves values.
inline testing::AssertionResult gives(const std::string &type, const std::string &properties,
                                      const std::vector<Planar> &inputs, const Shape &shape,
                                      const Definition &definition, double tolerance = 0) {
  LayerCase layer{type, properties};
  std::vector<Values> values;
  for (const Planar &input : inputs) {
    layer.inputs.push_back(input.shape);
    values.push_back(input.values);
  }
  LayerHarness harness{layer};
  if (harness.output_shape() != shape)
    return testing::AssertionFailure() << "the output is " << harness.output_shape().text();
  return near(harness.forward(values)[0], tabulate(shape, definition), tolerance);
}

/// An action for `fails_with` that sets up the layer.
inline auto declaring(const std::string &type, const std::string &properties,
                      const std::vector<Shape> &inputs) {
  return [layer = LayerCase{type, properties, inputs}] { const LayerHarness harness{layer}; };
}

} // namespace nntrainer::test
