#pragma once

#include "nntr/model.h"

#include <algorithm>
#include <random>

// A small problem for the tests of the APIs: is the sum of four numbers above 0?
namespace nntrainer::test {

constexpr std::string_view toy_ini = R"([Model]
loss = cross
batch_size = 8
[Optimizer]
learning_rate = 0.02
[hidden]
type = fully_connected
input_shape = 4
unit = 6
activation = tanh
[out]
type = fully_connected
unit = 2
activation = softmax
)";

struct ToyData {
  explicit ToyData(size_t samples) {
    std::mt19937 random{1};
    std::uniform_real_distribution<float> uniform{-1, 1};
    for (size_t sample = 0; sample < samples; ++sample) {
      float sum = 0;
      for (size_t i = 0; i < 4; ++i)
        sum += x.emplace_back(uniform(random));
      y.insert(y.end(), {sum <= 0 ? 1.f : 0.f, sum > 0 ? 1.f : 0.f});
    }
  }

  nntr::Data labelled() const { return {.arrays = {x, y}}; }
  nntr::Data inputs() const { return {.arrays = {x}}; }

  /// Writes the next sample, and returns whether the pass has more.
  bool next(float *input, float *label) {
    std::copy_n(&x[4 * position], 4, input);
    if (label)
      std::copy_n(&y[2 * position], 2, label);
    position = (position + 1) % (x.size() / 4);
    return position > 0;
  }

  nntr::Data generated() {
    return {.generator = [this](std::span<const std::span<float>> fields) {
      return next(fields[0].data(), fields.size() > 1 ? fields[1].data() : nullptr);
    }};
  }

  std::vector<float> x, y;
  size_t position = 0;
};

} // namespace nntrainer::test
