#include "nntrainer/models/budget.h"
#include "nntrainer/models/inference.h"
#include "test/models/samples.h"

namespace nntrainer::test {
namespace {

std::unique_ptr<Model> model_with(const std::string &keys) {
  return model_of("[model]; loss=cross; batch_size=16;" + keys + ";" + stateful_model);
}

Values trained_weights(const std::string &keys) {
  const auto model = model_with(keys);
  train(*model, {.train = Samples{64, 36}.source(), .epochs = 1});
  return all_weights(*model);
}

TEST(MixedPrecision, OneKeySetsItAndHalfPrecisionActivationsImplyIt) {
  const std::pair<std::string, bool> cases[] = {
      {"", false},
      {"mixed_precision=true", true},
      {"model_tensor_type=FP16-FP16", true},
      {"model_tensor_type=FP32-FP16", true},
      {"model_tensor_type=FP16-FP32", false},
      {"model_tensor_type=FP16-FP16; mixed_precision=false", false}};
  for (const auto &[keys, mixed] : cases) {
    const auto model = model_with(keys);
    EXPECT_EQ(model->cpu.mixed_precision, mixed) << keys;
    EXPECT_EQ(model->training_plan.narrow_saved, mixed) << keys;
  }
}

TEST(MixedPrecision, ALossScaleChangesNothing) {
  const std::string half = "model_tensor_type=FP16-FP16";
  EXPECT_EQ(trained_weights(half + "; loss_scale=65536"), trained_weights(half));
  EXPECT_NO_THROW(model_of("[model]; epochs=1;" + small_classifier + "loss_scale=128"));
}

TEST(MixedPrecision, ItLearnsAsFp32DoesWithOtherBits) {
  const Samples samples{256, 4};
  const auto loss_after_training = [&](const std::string &keys) {
    const auto model = model_of("[model]; loss=cross; batch_size=16;" + keys +
                                "; [optimizer]; type=adam; learning_rate=0.02;" + small_classifier);
    train(*model, {.train = samples.source(), .epochs = 10});
    return evaluate(*model, *model->open_data(samples.source(), true))->loss();
  };
  const double exact = loss_after_training(""), mixed = loss_after_training("mixed_precision=true");
  EXPECT_LT(exact, 0.3); // chance is 1.1
  EXPECT_NEAR(mixed, exact, 0.01);
  EXPECT_NE(mixed, exact);
}

} // namespace
} // namespace nntrainer::test
