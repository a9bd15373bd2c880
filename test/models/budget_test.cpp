#include "nntrainer/models/budget.h"
#include "nntrainer/models/inference.h"
#include "test/models/samples.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <gmock/gmock.h>

namespace nntrainer::test {
namespace {

using testing::FloatNear;
using testing::Pointwise;

/// Convolutions on Samples of width 64, whose activations far outweigh their weights.
std::string deep_model(const std::string &model_keys, const std::string &after_each = "") {
  std::string ini = "[model]; loss=cross; batch_size=21;" + model_keys +
                    "; [optimizer]; type=sgd; learning_rate=0.05; momentum=0.5;"
                    "[in]; type=input; input_shape=1:8:8;";
  for (int i = 0; i < 8; ++i) {
    ini +=
        fmt::format("[c{}]; type=conv2d; filters=8; kernel_size=3,3; padding=same;"
                    "activation=tanh; weight_regularizer=l2norm; weight_regularizer_constant=0.01;",
                    i);
    if (!after_each.empty())
      ini += fmt::format("[after{}]; {};", i, after_each);
  }
  return ini + "[pool]; type=pooling2d; pooling=global_average; flatten=true;"
               "[out]; type=fully_connected; unit=3; activation=softmax";
}

Footprint footprint_under(const std::string &ini, size_t limit, bool training = true) {
  return footprint_of(*limited_model(ini, limit), training);
}

struct Outcome {
  Values weights;
  Score trained, valid;
};

Outcome trained_under(const std::string &ini, size_t limit) {
  const Samples samples{50, 64};
  const auto model = limited_model(ini, limit);
  Outcome outcome;
  train(*model,
        {.train = samples.source(),
         .valid = samples.source(),
         .epochs = 2,
         .on_epoch = [&](size_t, const Score &trained, const std::optional<Score> &valid, double) {
           outcome = {{}, trained, *valid};
         }});
  outcome.weights = all_weights(*model);
  return outcome;
}

TEST(Budget, EveryLimitFromTheLeastUpIsMet) {
  for (const std::string &ini : {deep_model(""), deep_model("mixed_precision=true"),
                                 deep_model("", "type=batch_normalization")})
    for (bool training : {false, true}) {
      const size_t least = footprint_under(ini, 1, training).bytes(),
                   free = footprint_under(ini, 0, training).bytes();
      ASSERT_LT(least, free);
      for (size_t limit = least; limit < free; limit += (free - least) / 7)
        EXPECT_LE(footprint_under(ini, limit, training).bytes(), limit);
      EXPECT_EQ(footprint_under(ini, least - 1, training).bytes(), least);
      EXPECT_EQ(footprint_under(ini, 2 * free, training).bytes(), free);
    }
}

TEST(Budget, ALimitThatCannotBeMetIsRefusedBeforeAnyWeightIsMade) {
  const size_t least = footprint_under(deep_model(""), 1).bytes();
  const auto model = limited_model(deep_model(""), least - 1);
  EXPECT_TRUE(fails_with([&] { train(*model, {.epochs = 1}); },
                         {"net.ini:", fmt::format("at least {}K", divide_up(least, 1024))}));
  EXPECT_FALSE(model->has_weights());
}

TEST(Budget, ASplitBatchTrainsAsTheWholeOne) {
  for (const char *keys : {"", "clip_grad_by_norm=0.05", "accumulation_steps=2"}) {
    SCOPED_TRACE(keys);
    const std::string ini = deep_model(keys);
    const Outcome whole = trained_under(ini, 0);
    const size_t least = footprint_under(ini, 1).bytes(), free = footprint_under(ini, 0).bytes();
    for (size_t limit : {least, least + (free - least) / 4}) {
      ASSERT_LT(footprint_under(ini, limit).samples_at_once, 21);
      const Outcome split = trained_under(ini, limit);
      // Only the order of sums differs.
      EXPECT_THAT(split.weights, Pointwise(FloatNear(1e-5F), whole.weights));
      EXPECT_NEAR(split.trained.loss(), whole.trained.loss(), 1e-5);
      EXPECT_NEAR(split.valid.loss(), whole.valid.loss(), 1e-5);
      EXPECT_EQ(split.trained.right, whole.trained.right);
    }
  }
}

TEST(Budget, WhatTiesSamplesTogetherIsRecomputedAndKeepsEveryBit) {
  for (const char *layer : {"type=batch_normalization", "type=dropout; dropout_rate=0.2"}) {
    const std::string ini = deep_model("", layer);
    const Footprint least = footprint_under(ini, 1);
    EXPECT_EQ(least.samples_at_once, 21);
    EXPECT_GT(least.repeated_layers, footprint_under(ini, 0).repeated_layers);
    EXPECT_EQ(trained_under(ini, least.bytes()).weights, trained_under(ini, 0).weights) << layer;
  }
}

TEST(Budget, InferenceSplitsAnyBatch) {
  const std::string ini = deep_model("", "type=batch_normalization");
  const Footprint least = footprint_under(ini, 1, false);
  EXPECT_EQ(least.samples_at_once, 1);
  const Samples samples{30, 64};
  EXPECT_THAT(predictions(*limited_model(ini, least.bytes()), {samples.x}),
              Pointwise(FloatNear(1e-5F), predictions(*model_of(ini), {samples.x})));
}

TEST(Budget, TheLargeBenchmarksFitIntoHalfOfTheirFreePlan) {
  for (const char *name : {"mobilenet", "resnet18"}) {
    const auto bytes_under = [&](size_t limit) {
      const std::string batch[] = {"model.batch_size=128"};
      return footprint_of(*Model::open(source_path(fmt::format("benchmarks/{}.ini", name)), "",
                                       batch, {.threads = 2, .memory_limit = limit}),
                          true)
          .bytes();
    };
    const size_t half = bytes_under(0) / 2;
    EXPECT_LE(bytes_under(half), half) << name;
  }
}

} // namespace
} // namespace nntrainer::test
