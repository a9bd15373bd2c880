#pragma once

#include "test/support/models.h"
#include "test/support/numbers.h"

namespace nntrainer::test {

/// Seeded samples of `width` values, whose class is the largest of the first three.
struct Samples {
  Samples(size_t count, size_t width, uint64_t seed = 1) : x{uniform(count * width, -1, 1, seed)} {
    for (const float *row = x.data(); y.size() < count; row += width)
      y.push_back(row[0] > row[1] && row[0] > row[2] ? 0.f : row[1] > row[2] ? 1.f : 2.f);
  }

  DataSource source() const { return {.arrays = {x, y}}; }

  Values x, y;
};

/// Takes Samples of width 4.
inline const std::string small_classifier =
    "[hidden]; type=fully_connected; unit=8; activation=tanh; input_shape=1:1:4;"
    "[out]; type=fully_connected; unit=3; activation=softmax;";

/// Takes Samples of width 36, and has every kind of state: moments, statistics, random draws.
inline const std::string stateful_model =
    "[optimizer]; type=adam; [learningratescheduler]; type=cosine; max_learning_rate=0.01;"
    "min_learning_rate=0; decay_steps=20; warmup_steps=2;"
    "[conv]; type=conv2d; filters=4; kernel_size=3,3; input_shape=1:6:6;"
    "[norm]; type=batch_normalization; momentum=0.5; activation=relu;"
    "[pool]; type=pooling2d; pooling=max; pool_size=2,2; stride=2,2; flatten=true;"
    "[drop]; type=dropout; dropout_rate=0.3;"
    "[out]; type=fully_connected; unit=3; activation=softmax;";

} // namespace nntrainer::test
