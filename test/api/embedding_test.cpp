#include "test/api/toy.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <gmock/gmock.h>

#include <cmath>
#include <future>
#include <thread>

namespace nntrainer::test {
namespace {

using nntr::Model;
using testing::FloatNear;
using testing::Pointwise;

Model toy(std::vector<std::string> overrides = {}) {
  return Model::from_ini(toy_ini, {.overrides = std::move(overrides), .threads = 2});
}

TEST(Generator, GivesEverySampleOnceWhereverThePassEnds) {
  for (const size_t samples : {1, 7, 8, 9, 16, 35}) {
    ToyData data{samples};
    Model model = toy();
    const nntr::Metrics streamed = model.evaluate(data.generated());
    EXPECT_EQ(streamed.samples, samples);
    EXPECT_EQ(streamed.loss, model.evaluate(data.labelled()).loss);
    EXPECT_EQ(model.predict(data.generated()), model.predict(data.inputs()));
    EXPECT_EQ(data.position, 0) << "it was read past the end of a pass";
  }
}

TEST(Generator, TrainsAsArraysDoAndAppliesTheLastWindow) {
  // One step takes all samples, so that shuffling changes only the order of sums.
  const std::vector<std::string> settings{"model.accumulation_steps=9", "optimizer.type=sgd"};
  ToyData data{35}, valid{5};
  Model streamed = toy(settings), stored = toy(settings);
  std::vector<size_t> samples;
  streamed.train({.train = data.generated(),
                  .valid = valid.generated(),
                  .epochs = 3,
                  .on_epoch = [&](const nntr::EpochReport &epoch) {
                    samples.insert(samples.end(), {epoch.train.samples, epoch.valid->samples});
                  }});
  stored.train({.train = data.labelled(), .epochs = 3});
  EXPECT_THAT(samples, testing::ElementsAre(35, 5, 35, 5, 35, 5));
  EXPECT_THAT(streamed.weight("out.weight"),
              Pointwise(FloatNear(1e-6), stored.weight("out.weight")));
  EXPECT_NE(streamed.weight("out.weight"), toy().weight("out.weight"));
}

TEST(Generator, ItsFailuresReachTheCaller) {
  Model model = toy();
  EXPECT_THROW(
      model.train({.train = {.generator = [](auto) -> bool { throw std::range_error{""}; }}}),
      std::range_error);
  const nntr::Data spoiled{.generator = [](auto fields) { return std::isnan(fields[0][2] = NAN); }};
  EXPECT_TRUE(fails_with([&] { model.train({.train = spoiled}); }, {"sample 0", "NaN"}));
  const TempFolder folder;
  EXPECT_TRUE(
      fails_with([&] { model.predict_to_file(spoiled, folder.path("a.npy")); }, {"not known"}));
}

TEST(Weights, MoveFromOneModelToAnotherInAnyType) {
  const ToyData data{40};
  Model trained = toy();
  trained.train({.train = data.labelled(), .epochs = 5});
  for (const char *type : {"FP32-FP32", "FP16-FP32"}) {
    Model copy = toy({std::string{"model.model_tensor_type="} + type});
    const std::vector<float> before = copy.predict(data.inputs());
    for (const nntr::WeightSummary &weight : trained.summary().weights) {
      const std::vector<float> values = trained.weight(weight.name);
      copy.set_weights({{weight.name, values}});
      EXPECT_THAT(copy.weight(weight.name), Pointwise(FloatNear(1e-3), values));
    }
    EXPECT_THAT(copy.predict(data.inputs()),
                Pointwise(FloatNear(3e-3), trained.predict(data.inputs())));
    EXPECT_NE(copy.predict(data.inputs()), before);
  }
}

TEST(Weights, ABadOneChangesNone) {
  Model model = toy();
  const std::vector<float> six(6, 1), three(3, 1), spoiled{1, NAN},
      before = model.weight("hidden.bias");
  const auto refuses = [&](const char *name, std::span<const float> values, std::string_view why) {
    return fails_with([&] { model.set_weights({{"hidden.bias", six}, {name, values}}); }, {why});
  };
  EXPECT_TRUE(refuses("out.bias", three, "2 values"));
  EXPECT_TRUE(refuses("out.bias", spoiled, "NaN"));
  EXPECT_TRUE(refuses("out.bais", three, "did you mean \"out.bias\""));
  EXPECT_EQ(model.weight("hidden.bias"), before);
}

TEST(Weights, AFileOfAnyNameHoldsThem) {
  const TempFolder folder;
  const ToyData data{16};
  Model trained = toy(), other = toy();
  trained.train({.train = data.labelled()});
  trained.save(folder.path("weights"), {.format = "bin"});
  EXPECT_NE(other.predict(data.inputs()), trained.predict(data.inputs()));
  other.load_weights(folder.path("weights"), "bin");
  EXPECT_EQ(other.predict(data.inputs()), trained.predict(data.inputs()));
}

TEST(Redescribing, KeepsTheWeightsAndTheOptimizersState) {
  const ToyData data{20};
  Model whole = toy(), broken = toy();
  whole.train({.train = data.labelled(), .epochs = 4});
  broken.train({.train = data.labelled(), .epochs = 2});
  nntr::Description description = broken.description();
  description.set("Model", {{"epochs", "4"}, {"continue_train", "true"}});
  broken.redescribe(description);
  broken.train({.train = data.labelled()});
  EXPECT_EQ(broken.weight("hidden.weight"), whole.weight("hidden.weight"));

  description.set("out", {{"unit", "3"}});
  EXPECT_TRUE(fails_with([&] { broken.redescribe(description); }, {"out.weight", "6:3", "6:2"}));
  description.erase("out");
  description.set("head", {{"type", "fully_connected"}, {"unit", "3"}, {"activation", "softmax"}});
  broken.redescribe(description);
  EXPECT_EQ(broken.weight("hidden.weight"), whole.weight("hidden.weight"));
  EXPECT_EQ(broken.predict(data.inputs()).size(), 60);
}

TEST(Descriptions, FindEachLayerAfterOneIsErased) {
  nntr::Description description;
  for (const char *name : {"a", "b", "c"})
    description.set(name, {{"type", "input"}, {"input_shape", std::to_string(*name)}});
  description.erase("A");
  description.set("a", {{"type", "flatten"}});
  description.set("c", {{"input_shape", "3"}});
  EXPECT_EQ(description.layers(), (std::vector<std::string>{"b", "c", "a"}));
  EXPECT_EQ(description.settings("b").at("input_shape"), "98");
  EXPECT_EQ(description.settings("c").at("input_shape"), "3");
  EXPECT_EQ(description.settings("a").at("type"), "flatten");
}

TEST(Descriptions, RefuseABadSettingAtOnceAndAMissingOneLater) {
  nntr::Description description;
  EXPECT_TRUE(fails_with([&] { Model::from_description(description); }, {"no layers"}));
  description.set("fc", {{"type", "fully_connected"}, {"input_shape", "3"}});
  const auto refuses = [&](const char *section, const nntr::Settings &keys, std::string_view why) {
    return fails_with([&] { description.set(section, keys); }, {why});
  };
  EXPECT_TRUE(refuses("fc", {{"unti", "2"}}, "did you mean \"unit\""));
  EXPECT_TRUE(refuses("fc", {{"unit", "0"}}, "at least 1"));
  EXPECT_TRUE(refuses("next", {{"type", "conv"}}, "unknown layer type"));
  EXPECT_TRUE(refuses("a b", {{"type", "flatten"}}, "name"));
  EXPECT_TRUE(refuses("optimizer", {{"type", "adma"}}, "adam"));
  EXPECT_TRUE(refuses("model", {{"batch_size", "x"}}, "batch_size"));
  EXPECT_THAT(description.layers(), testing::ElementsAre("fc"));
  EXPECT_TRUE(fails_with([&] { Model::from_description(description); }, {"needs unit"}));
  description.set("fc", {{"unit", "2"}});
  EXPECT_EQ(Model::from_description(description).summary().parameters, 8);
}

TEST(Callbacks, MayReadTheModelButNotReplaceIt) {
  const ToyData data{20};
  Model model = toy();
  std::vector<std::vector<float>> seen;
  model.train({.train = data.labelled(), .epochs = 2, .on_epoch = [&](const auto &) {
                 seen.push_back(model.predict(data.inputs()));
                 EXPECT_TRUE(
                     fails_with([&] { model.redescribe(model.description()); }, {"callback"}));
                 EXPECT_TRUE(fails_with([&] { model.train({data.labelled()}); }, {"callback"}));
               }});
  EXPECT_NE(seen[0], seen[1]);
  EXPECT_EQ(seen[1], model.predict(data.inputs()));
}

TEST(Cancelling, EndsTheCallUnderWayAndNoLaterOne) {
  Model model = toy();
  const auto cancelled = [&](auto action) {
    std::promise<void> started;
    std::thread other{[&] {
      started.get_future().wait();
      model.cancel();
    }};
    const nntr::Data endless{.generator = [&, calls = 0](auto) mutable {
      if (calls++ == 0)
        started.set_value();
      return true;
    }};
    bool ended = false;
    try {
      ended = action(endless);
    } catch (const nntr::Cancelled &) {
      ended = true;
    }
    other.join();
    return ended;
  };
  EXPECT_TRUE(cancelled([&](const nntr::Data &data) {
    return model.train({data}).end == nntr::TrainReport::End::Interrupted;
  }));
  EXPECT_TRUE(cancelled([&](const nntr::Data &data) { return model.evaluate(data), false; }));
  EXPECT_TRUE(cancelled([&](const nntr::Data &data) { return model.predict(data), false; }));
  EXPECT_EQ(model.train({ToyData{9}.labelled()}).end, nntr::TrainReport::End::Finished);

  Model language = Model::load(source_path("test/fixtures/llm/qwen3"));
  const auto text = language.generate("the", {.on_text = [&](auto) { language.cancel(); }});
  EXPECT_EQ(text.finish_reason, nntr::Generation::Finish::Interrupted);
}

TEST(Threads, SeparateModelsGiveWhatEachGivesAlone) {
  const auto run = [] {
    Model model = toy();
    model.train({.train = ToyData{50}.labelled(), .epochs = 20});
    return model.weight("out.weight");
  };
  std::vector<std::future<std::vector<float>>> results(4);
  for (auto &result : results)
    result = std::async(std::launch::async, run);
  for (auto &result : results)
    EXPECT_EQ(result.get(), run());
}

} // namespace
} // namespace nntrainer::test
