#include "test/api/toy.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <gmock/gmock.h>

namespace nntrainer::test {
namespace {

using nntr::Model;
using testing::ElementsAre;

class Backbones : public testing::Test {
protected:
  Backbones() {
    base.train({.train = data.labelled(), .out = folder.path("base.gguf")});
    description.set("model", {{"loss", "cross"}, {"batch_size", "8"}, {"epochs", "3"}});
    description.set("optimizer", {{"type", "adam"}});
    description.set("b", {{"backbone", folder.path("base.gguf")}});
    description.set("b", {{"cut_at", "hidden"}, {"trainable", "false"}});
    description.set("head",
                    {{"type", "fully_connected"}, {"unit", "2"}, {"activation", "softmax"}});
  }

  size_t backbone_passes(const nntr::Data &samples) {
    Model model = Model::from_description(description, {.profile = true});
    model.train({.train = samples});
    size_t calls = 0;
    for (const nntr::Profile::Item &item : model.profile().items)
      calls += item.name == "b/hidden" ? item.calls : 0;
    return calls;
  }

  TempFolder folder;
  ToyData data{16};
  Model base = Model::from_ini(toy_ini);
  nntr::Description description;
};

TEST_F(Backbones, ASectionIsCheckedAsItIsSet) {
  description.set("b", {});
  description.set("b", {{"lora_alpha", "2"}}); // its rank may still come
  EXPECT_TRUE(fails_with([&] { description.set("b", {{"cut", "x"}}); }, {"no property"}));
  EXPECT_TRUE(fails_with([&] { description.set("b", {{"lora_rank", "0"}}); }, {"lora_rank"}));
  EXPECT_TRUE(fails_with([&] { description.set("c", {{"backbone", "m.pt"}}); }, {".gguf"}));
}

TEST_F(Backbones, EveryWayToDescribeOneBringsItsWeights) {
  const std::string file = folder.write("new.ini", description.ini());
  Model models[] = {Model::from_description(description), Model::from_ini(description.ini()),
                    Model::from_description(nntr::Description::load(file))};
  for (Model &model : models) {
    EXPECT_EQ(model.weight("b/hidden.weight"), base.weight("hidden.weight"));
    EXPECT_EQ(model.summary().parameters, 5 * 6 + 7 * 2);
    EXPECT_EQ(model.summary().trainable_parameters, 7 * 2);
  }
}

TEST_F(Backbones, RedescribingKeepsWhatWasLearnedAndBringsWhatIsNew) {
  description.set("b", {{"trainable", "true"}});
  Model model = Model::from_description(description);
  model.train({.train = data.labelled()});
  const std::vector<float> learned = model.weight("b/hidden.weight");
  ASSERT_NE(learned, base.weight("hidden.weight"));

  description.set("b", {{"cut_at", "out"}});
  description.erase("head");
  model.redescribe(description);
  EXPECT_EQ(model.weight("b/hidden.weight"), learned);
  EXPECT_EQ(model.weight("b/out.weight"), base.weight("out.weight"));
}

TEST_F(Backbones, AGeneratorsFeaturesAreNotCached) {
  EXPECT_EQ(backbone_passes(data.labelled()), 2);
  EXPECT_EQ(backbone_passes(data.generated()), 6);
}

TEST_F(Backbones, CallbacksSeeWhatTheHeadHasLearned) {
  Model model = Model::from_description(description);
  std::vector<double> reported, measured;
  model.train({.train = data.labelled(),
               .valid = data.labelled(),
               .on_epoch = [&](const nntr::EpochReport &epoch) {
                 reported.push_back(epoch.valid->loss);
                 measured.push_back(model.evaluate(data.labelled()).loss);
               }});
  EXPECT_LT(reported.back(), reported.front());
  EXPECT_THAT(measured, testing::Pointwise(testing::DoubleNear(1e-6), reported));
}

TEST_F(Backbones, AStopWhileFeaturesAreComputedCanBeResumed) {
  Model stopped = Model::from_description(description);
  nntr::TrainOptions options{.train = data.labelled(), .out = folder.path("new.gguf")};
  options.should_stop = [asked = 0]() mutable { return ++asked > 1; };
  EXPECT_EQ(stopped.train(options).end, nntr::TrainReport::End::Interrupted);

  Model resumed = Model::load(options.out), unbroken = Model::from_description(description);
  resumed.train({.train = data.labelled(), .out = options.out, .resume = true});
  unbroken.train({.train = data.labelled()});
  EXPECT_EQ(resumed.weight("head.weight"), unbroken.weight("head.weight"));
}

TEST_F(Backbones, AnUntrainedHeadGetsOneWarning) {
  std::vector<std::string> warnings;
  Model model = Model::from_description(
      description, {.on_warning = [&](const std::string &text) { warnings.push_back(text); }});
  model.predict(data.inputs());
  model.predict(data.inputs());
  EXPECT_THAT(warnings, ElementsAre(testing::HasSubstr("such as head")));
}

} // namespace
} // namespace nntrainer::test
