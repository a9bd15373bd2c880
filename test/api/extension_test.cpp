#include "nntr/extension.h"
#include "test/api/toy.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <gmock/gmock.h>

namespace nntrainer::test {
namespace {

using nntr::Model;
using testing::FloatNear;
using testing::Pointwise;

/// `fully_connected` without a bias, times `gain`. It saves its input, to try that too.
class Product final : public nntr::Layer {
public:
  explicit Product(nntr::Properties &keys)
      : units(keys.integer("unit").value_or(0)), gain{keys.number("gain").value_or(1)} {}

  Declaration declare(std::span<const nntr::Shape> inputs) override {
    if (inputs.size() != 1)
      throw std::invalid_argument{"one input is enough"};
    width = inputs[0][2];
    return {.outputs = {{units}}, .weights = {{"weight", {width, units}}}, .saved = {{width}}};
  }

  void forward(const Batch &b) const override {
    std::ranges::copy(b.inputs[0], b.saved[0].begin());
    std::ranges::fill(b.outputs[0], 0.f);
    for_terms(b, [&](size_t x, size_t w, size_t y) {
      b.outputs[0][y] += gain * b.inputs[0][x] * b.weights[0][w];
    });
  }

  void backward(const Batch &b, const Gradients &g) const override {
    for_terms(b, [&](size_t x, size_t w, size_t y) {
      g.inputs[0][x] += gain * g.outputs[0][y] * b.weights[0][w];
      g.weights[0][w] += gain * g.outputs[0][y] * b.saved[0][x];
    });
  }

private:
  void for_terms(const Batch &b, auto term) const {
    for (size_t sample = 0; sample < b.samples; ++sample)
      for (size_t i = 0; i < width * units; ++i)
        term(sample * width + i / units, i, sample * units + i % units);
  }

  size_t units, width = 0;
  float gain;
};

/// `mse`. With `wide`, the label has a spare value in front.
struct Squares final : nntr::Loss {
  explicit Squares(nntr::Properties &keys) : spare{keys.flag("wide").value_or(false) ? 1u : 0u} {}

  nntr::Shape label_shape(const nntr::Shape &shape) const override { return {shape[2] + spare}; }

  double measure(std::span<const float> x, std::span<const float> label,
                 std::span<float> gradient) const override {
    const auto count = static_cast<float>(x.size());
    double sum = 0;
    for (size_t i = 0; i < x.size(); ++i) {
      const float error = x[i] - label[spare + i];
      sum += error * error;
      gradient[i] = 2 * error / count;
    }
    return sum / count;
  }

  size_t spare;
};

/// `sgd`.
struct Momentum final : nntr::Optimizer {
  explicit Momentum(nntr::Properties &keys) : momentum{keys.number("momentum").value_or(0)} {}

  std::vector<std::string> state_names() const override { return {"speed"}; }

  void apply(const Update &u) const override {
    for (size_t i = 0; i < u.weight.size(); ++i)
      u.weight[i] -= u.learning_rate * (u.state[0][i] = momentum * u.state[0][i] + u.gradient[i]);
  }

  float momentum;
};

template <class T> auto factory(nntr::Properties &keys) { return std::make_unique<T>(keys); }

class Extensions : public testing::Test {
protected:
  static void SetUpTestSuite() {
    static const bool once = [] {
      nntr::register_layer("test.product", factory<Product>);
      nntr::register_loss("test.squares", factory<Squares>);
      nntr::register_optimizer("test.momentum", factory<Momentum>);
      return true;
    }();
    static_cast<void>(once);
  }

  /// Of built-in types, or with `own` of their twins above.
  static Model twin(bool own, std::vector<std::string> more = {}, size_t memory_limit = 0) {
    const std::string product =
        own ? "type = test.product\n" : "type = fully_connected\ndisable_bias = true\n";
    const std::string text =
        std::string{"[Model]\nbatch_size = 8\nclip_grad_by_norm = 0.5\nloss = "} +
        (own ? "test.squares" : "mse") +
        "\n[Optimizer]\ntype = " + (own ? "test.momentum" : "sgd") +
        "\nmomentum = 0.9\nlearning_rate = 0.05\n[a]\n" + product +
        "input_shape = 4\nunit = 5\nactivation = tanh\n"
        "[b]\ntype = fully_connected\nunit = 5\nweight_decay = 0.1\n[c]\n" +
        product + "unit = 2\n";
    return Model::from_ini(text, {.overrides = std::move(more), .memory_limit = memory_limit});
  }

  const ToyData data{21};
};

TEST_F(Extensions, TrainAsTheirBuiltInTwinsDo) {
  for (const char *setting :
       {"a.trainable=true", "c.trainable=false", "model.accumulation_steps=2"}) {
    Model own = twin(true, {setting}), built_in = twin(false, {setting});
    for (Model *model : {&own, &built_in})
      model->train({.train = data.labelled(), .epochs = 4});
    // Twelve steps, whose sums have another order.
    for (const char *name : {"a.weight", "b.weight", "c.weight"})
      EXPECT_THAT(own.weight(name), Pointwise(FloatNear(1e-5), built_in.weight(name))) << setting;
    EXPECT_NEAR(own.evaluate(data.labelled()).loss, built_in.evaluate(data.labelled()).loss, 1e-5);
    EXPECT_NE(own.weight("a.weight"), twin(true).weight("a.weight"));
  }
}

TEST_F(Extensions, TrainUnderAMemoryLimit) {
  Model free = twin(true), least = twin(true, {}, *twin(true, {}, 1).summary().training_bytes);
  ASSERT_LT(least.summary().training_bytes, free.summary().training_bytes);
  for (Model *model : {&free, &least})
    model->train({.train = data.labelled(), .epochs = 2});
  EXPECT_THAT(least.weight("a.weight"), Pointwise(FloatNear(1e-5), free.weight("a.weight")));
}

TEST_F(Extensions, ResumeFromACheckpoint) {
  const TempFolder folder;
  Model whole = twin(true);
  whole.train({.train = data.labelled(), .epochs = 4});
  twin(true).train({.train = data.labelled(), .epochs = 2, .out = folder.path("m.gguf")});
  Model resumed = Model::load(folder.path("m.gguf"));
  resumed.train({.train = data.labelled(), .epochs = 4, .resume = true});
  EXPECT_EQ(resumed.weight("a.weight"), whole.weight("a.weight"));
}

TEST_F(Extensions, ALabelMayHaveAShapeOfItsOwn) {
  nntr::Description description = twin(true).description();
  description.set("model", {{"loss", ""}});
  description.set("loss", {{"type", "test.squares"}, {"wide", "true"}});
  const std::vector<float> x{1, 2, 3, 4}, label{0, 1}, wide{9, 0, 1};
  const nntr::Metrics metrics =
      Model::from_description(description).evaluate({.arrays = {x, wide}});
  EXPECT_EQ(metrics.loss, twin(true).evaluate({.arrays = {x, label}}).loss);
  EXPECT_FALSE(metrics.accuracy);
}

TEST_F(Extensions, MistakesAreNamedWithTheirPlace) {
  const auto refuses = [](const char *setting, std::initializer_list<std::string_view> parts) {
    return fails_with([&] { twin(true, {setting}); }, parts);
  };
  EXPECT_TRUE(refuses("c.gian=2", {"[c]", "did you mean \"gain\""}));
  EXPECT_TRUE(refuses("c.gain=x", {"[c]", "gain = x"}));
  EXPECT_TRUE(refuses("c.unit=0", {"[c]", "above 0"}));
  EXPECT_TRUE(refuses("c.input_layers=a,b", {"[c]", "one input is enough"}));
  EXPECT_TRUE(refuses("c.type=test.prodcut", {"did you mean \"test.product\""}));
  EXPECT_TRUE(refuses("model.loss=test.product", {"loss = test.product"}));
  EXPECT_TRUE(refuses("optimizer.beta1=0.9", {"[optimizer]", "beta1"}));
  for (const char *taken : {"test.product", "conv2d", "cross"})
    EXPECT_TRUE(fails_with([&] { nntr::register_layer(taken, factory<Product>); }, {"exists"}));
  EXPECT_TRUE(fails_with([] { nntr::register_optimizer("adam", factory<Momentum>); }, {"exists"}));
  EXPECT_TRUE(fails_with([] { nntr::register_loss("My Loss", factory<Squares>); }, {"lower-case"}));
}

} // namespace
} // namespace nntrainer::test
