#include "nntrainer/models/inference.h"
#include "test/models/samples.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace nntrainer::test {
namespace {

std::unique_ptr<Model> classifier(const std::string &model_keys,
                                  const std::string &optimizer = "type=sgd; learning_rate=0.5") {
  return model_of("[model]; loss=cross;" + model_keys + "; [optimizer];" + optimizer + ";" +
                  small_classifier);
}

Score score_of(Model &model, const Samples &samples, Confusion *confusion = nullptr) {
  return *evaluate(model, *model.open_data(samples.source(), true), confusion);
}

double distance(const Values &a, const Values &b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i)
    sum = std::hypot(sum, a[i] - b[i]);
  return sum;
}

TEST(Trainer, LearnsAndScoresHeldOutData) {
  const Samples known{300, 4}, held_out{100, 4, 2};
  const auto model = classifier("batch_size=16");
  const auto result = train(*model, {known.source(), {}, held_out.source(), 20});
  EXPECT_EQ(result.epochs, 20);
  EXPECT_GT(*result.test->accuracy(), 0.9);

  Confusion confusion;
  const Score score = score_of(*model, held_out, &confusion);
  EXPECT_EQ(confusion[0][0] + confusion[1][1] + confusion[2][2], score.right);
  EXPECT_EQ(confusion[1][0] + confusion[1][1] + confusion[1][2],
            std::count(held_out.y.begin(), held_out.y.end(), 1.f));
}

TEST(Trainer, EverySampleOfAShortLastBatchCountsOnce) {
  for (size_t count : {10, 3}) {
    const Samples samples{count, 4};
    const Score one_by_one = score_of(*classifier("batch_size=1"), samples);
    Score trained;
    train(*classifier("batch_size=4", "type=sgd; learning_rate=0"),
          {.train = samples.source(),
           .epochs = 1,
           .on_epoch = [&](size_t, const Score &score, const auto &, double) { trained = score; }});
    for (const Score &score : {trained, score_of(*classifier("batch_size=4"), samples)}) {
      EXPECT_EQ(score.samples, count);
      EXPECT_EQ(score.right, one_by_one.right);
      EXPECT_NEAR(score.loss(), one_by_one.loss(), 1e-6);
    }
  }
}

TEST(Trainer, AccumulatedBatchesActAsOneEvenInTheLastShortWindow) {
  const Samples samples{19, 4}; // windows of 4+4, 4+4 and 3
  for (const std::string clipping : {"", "clip_grad_by_norm=0.1"}) {
    const auto small = classifier("batch_size=4; accumulation_steps=2;" + clipping);
    const auto large = classifier("batch_size=8;" + clipping);
    train(*small, {.train = samples.source(), .epochs = 2});
    train(*large, {.train = samples.source(), .epochs = 2});
    EXPECT_EQ(small->snapshot().training->progress.steps, 6);
    EXPECT_TRUE(near(all_weights(*small), all_weights(*large), 1e-5));
  }
}

TEST(Trainer, ClippingLimitsTheNormOfAllGradientsTogether) {
  const Samples samples{8, 4};
  const auto model =
      classifier("batch_size=8; clip_grad_by_norm=0.01", "type=sgd; learning_rate=1");
  const Values before = all_weights(*model);
  train(*model, {.train = samples.source(), .epochs = 1});
  EXPECT_NEAR(distance(before, all_weights(*model)), 0.01, 1e-5);
}

TEST(Trainer, ARegularizerPullsOnItsWeightAndAddsItsNormToTheLoss) {
  const Samples samples{8, 4};
  const std::string ini = "[model]; loss=cross; batch_size=8; [optimizer]; type=sgd;"
                          "learning_rate=1;" +
                          small_classifier;
  const auto plain = model_of(ini);
  const auto pulled = model_of(ini + "weight_regularizer=l2norm; weight_regularizer_constant=0.1");
  const Values start = weight_named(*plain, "out.weight");
  EXPECT_NEAR(score_of(*pulled, samples).loss() - score_of(*plain, samples).loss(),
              0.05 * distance(start, Values(start.size())), 1e-6);

  train(*plain, {.train = samples.source(), .epochs = 1});
  train(*pulled, {.train = samples.source(), .epochs = 1});
  Values expected = weight_named(*plain, "out.weight");
  for (size_t i = 0; i < start.size(); ++i)
    expected[i] -= 0.1f * start[i];
  EXPECT_TRUE(near(weight_named(*pulled, "out.weight"), expected, 1e-6));
  EXPECT_EQ(weight_named(*pulled, "out.bias"), weight_named(*plain, "out.bias"));
}

TEST(Trainer, AFrozenLayerStaysAsItIs) {
  const Samples samples{8, 4};
  const auto model = model_of("[model]; loss=cross; [optimizer]; type=adamw; weight_decay=0.1;" +
                              small_classifier + "trainable=false");
  const Values frozen = weight_named(*model, "out.weight"), all = all_weights(*model);
  train(*model, {.train = samples.source(), .epochs = 1});
  EXPECT_EQ(weight_named(*model, "out.weight"), frozen);
  EXPECT_NE(all_weights(*model), all);
}

TEST(Trainer, StopsEarlyAndKeepsTheBestEpoch) {
  const TempFolder folder;
  const Samples known{40, 4};
  Samples contrary = known; // the better it learns, the worse it does here
  for (float &label : contrary.y)
    label = std::fmod(label + 1, 3.f);
  const auto model = classifier("batch_size=4; early_stopping_patience=2; save_best_path=" +
                                folder.path("best.bin"));
  std::vector<Score> scores;
  const auto result = train(*model, {.train = known.source(),
                                     .valid = contrary.source(),
                                     .epochs = 50,
                                     .on_epoch = [&](size_t, const Score &, const auto &valid,
                                                     double) { scores.push_back(*valid); }});
  EXPECT_TRUE(result.stopped_early);
  EXPECT_EQ(result.epochs, 3);

  model->load(folder.path("best.bin"), FileFormat::Bin);
  const Score best = std::ranges::max(scores, {}, [](const Score &score) {
    return std::pair{score.right, -score.loss()};
  });
  EXPECT_EQ(score_of(*model, contrary).loss(), best.loss());
}

TEST(Trainer, DivergenceAndBadSamplesLeaveTheLastGoodFile) {
  const TempFolder folder;
  const std::string out = folder.path("model.gguf");
  Samples samples{12, 4};
  const auto regressor = [](const std::string &rate) {
    return model_of("[model]; loss=mse; batch_size=2; [optimizer]; type=sgd; learning_rate=" +
                    rate + "; [fc]; type=fully_connected; unit=1; input_shape=1:1:4");
  };
  const TrainingJob job{.train = samples.source(), .epochs = 2, .out = out};
  train(*regressor("0.01"), job);
  const std::string good = read_file(out);

  EXPECT_TRUE(fails_with([&] { train(*regressor("1e30"), job); }, {"epoch 1", "diverged"}));
  samples.x[21] = NAN;
  EXPECT_TRUE(fails_with([&] { train(*regressor("0.01"), job); }, {"sample", "NaN"}));
  EXPECT_EQ(read_file(out), good);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator{folder.path()}, {}), 1);
}

TEST(Trainer, WhatIsMissingIsFoundBeforeTheFirstStep) {
  const Samples samples{4, 4};
  const auto refuses = [&](const std::string &head, TrainingJob job, std::string_view cause) {
    job.on_batch = [](const Progress &, const Batch &) { ADD_FAILURE() << "it trained"; };
    EXPECT_TRUE(fails_with([&] { train(*model_of(head + small_classifier), job); }, {cause}));
  };
  const std::string whole = "[model]; loss=cross; [optimizer]; type=sgd;";
  refuses("[model]; loss=cross;", {samples.source(), {}, {}, 1}, "no optimizer");
  refuses("[model]; epochs=1; [optimizer]; type=sgd;", {samples.source(), {}, {}, 1}, "no loss");
  refuses(whole, {{}, {}, {}, 1}, "no training data");
  refuses(whole, {samples.source(), {}, {}, 1, "no/such/folder/m.gguf"}, "cannot write");
  refuses(whole, {samples.source(), {}, {}, 1, "model.pt"}, "must end in .gguf");
  refuses(whole, {samples.source(), {}, {}, 1, "", true}, "no run to resume");
}

TEST(Trainer, ASingleOutputIsScoredOnlyIfItIsAProbability) {
  const Values x{-2, -1, 1, 2}, y{0, 0, 1, 0};
  const auto score = [&](const std::string &loss) {
    const auto model = model_of("[model]; loss=" + loss +
                                "; [p]; type=activation;"
                                "activation=sigmoid; input_shape=1");
    return evaluate(*model, *model->open_data({.arrays = {x, y}}, true))->accuracy();
  };
  EXPECT_EQ(score("cross"), 0.75);
  EXPECT_EQ(score("mse"), std::nullopt);
}

TEST(Trainer, NearestCentroidsNeedNoOptimizer) {
  const Samples samples{200, 3};
  const auto model =
      model_of("[model]; batch_size=8; [knn]; type=centroid_knn; num_class=3; input_shape=3");
  train(*model, {.train = samples.source(), .epochs = 1});
  EXPECT_GT(*score_of(*model, samples).accuracy(), 0.9);
}

} // namespace
} // namespace nntrainer::test
