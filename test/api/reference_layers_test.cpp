#include <gmock/gmock.h>
#include <model.h>

#include <cmath>

namespace ml::train {
namespace {

using testing::ElementsAre;
using Layers = std::vector<std::shared_ptr<Layer>>;

std::unique_ptr<Model> with_inputs(std::initializer_list<PropertyList> inputs) {
  auto model = createModel();
  for (const PropertyList &input : inputs)
    model->addLayer(layer::Input(input));
  return model;
}

void start(Model &model) {
  ASSERT_EQ(model.compile(ExecutionMode::INFERENCE), ML_ERROR_NONE);
  ASSERT_EQ(model.initialize(), ML_ERROR_NONE);
}

std::shared_ptr<Layer> layer_of(Model &model, const char *name) {
  std::shared_ptr<Layer> layer;
  model.getLayer(name, &layer);
  return layer;
}

TEST(ReferenceLayers, ABackboneIsCutAndRenamed) {
  const auto model = with_inputs({{"name=a", "input_shape=3"}});
  const Layers reference{layer::FullyConnected({"name=a", "unit=9", "input_shape=7"}),
                         layer::FullyConnected({"name=b", "unit=2"}),
                         layer::FullyConnected({"name=c", "unit=4"}),
                         layer::FullyConnected({"name=d", "unit=5"})};
  model->addWithReferenceLayers(reference, "part", {"a"}, {"b"}, {"c"},
                                ReferenceLayersType::BACKBONE);
  start(*model);

  std::vector<std::string> names;
  model->forEachLayer([&](Layer &layer, auto &, void *) { names.push_back(layer.getName()); });
  EXPECT_THAT(names, ElementsAre("a", "part/b", "part/c"));
  EXPECT_EQ(layer_of(*model, "part/b")->getProperty("input_layers"), "a(0)");
  EXPECT_EQ(reference[1]->getName(), "b");
}

/// y = 2x + 1, fed back three times from x = 1: 3, 7, 15.
std::vector<float> unrolled(PropertyList properties, size_t values) {
  const auto model = with_inputs({{"name=x", "input_shape=1"}});
  const Layers reference{layer::FullyConnected({"name=step", "unit=1"}),
                         layer::NegativeLayer({"name=minus"})};
  properties.push_back("unroll_for=3 | recurrent_input=step | recurrent_output=step");
  model->addWithReferenceLayers(reference, "loop", {"x"}, {"step"}, {"minus"},
                                ReferenceLayersType::RECURRENT, properties);
  start(*model);
  float gain = 2, one = 1;
  layer_of(*model, "loop/step/0")->setWeights({&gain, &one});
  const std::vector<float *> outputs = model->inference(1, {&one});
  EXPECT_EQ(outputs.size(), 1);
  return {outputs[0], outputs[0] + values};
}

TEST(ReferenceLayers, StepsShareWeightsAndFeedEachOther) {
  EXPECT_THAT(unrolled({}, 1), ElementsAre(-15));
  EXPECT_THAT(unrolled({"as_sequence=minus"}, 3), ElementsAre(-3, -7, -15));
}

TEST(ReferenceLayers, UnrolledCellsGiveWhatTheSequenceLayerGives) {
  std::vector<float> x{0.5f, -1, 0.25f, 2, 1, -0.5f}, zeros(3);
  const auto whole = with_inputs({{"input_shape=1:3:2"}});
  whole->addLayer(layer::LSTM({"name=lstm", "unit=3"}));
  start(*whole);

  const auto cells = with_inputs({{"name=all", "input_shape=1:3:2"},
                                  {"name=h", "input_shape=3"},
                                  {"name=c", "input_shape=3"}});
  cells->setProperty({"input_layers=all,h,c"});
  cells->addLayer(createLayer("split", {"name=rows", "axis=2", "input_layers=all"}));
  for (const std::string step : {"0", "1", "2"})
    cells->addLayer(layer::Identity({"name=x/" + step, "input_layers=rows(" + step + ")"}));
  cells->addWithReferenceLayers({layer::LSTMCell({"name=cell", "unit=3"})}, "", {"x", "h", "c"},
                                {"cell(0)", "cell(1)", "cell(2)"}, {"cell"},
                                ReferenceLayersType::RECURRENT,
                                {"unroll_for=3", "recurrent_input=cell(1),cell(2)",
                                 "recurrent_output=cell(0),cell(1)", "input_is_sequence=x"});
  start(*cells);
  layer_of(*cells, "cell/0")->setWeights(layer_of(*whole, "lstm")->getWeights());

  const float *expected = whole->inference(1, {x.data()})[0];
  const auto outputs = cells->inference(1, {x.data(), zeros.data(), zeros.data()});
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_GT(std::abs(expected[i]), 1e-3);
    EXPECT_NEAR(outputs.back()[i], expected[i], 1e-6);
  }
}

TEST(ReferenceLayers, BadRequestsAddNothing) {
  const auto model = with_inputs({{"name=x", "input_shape=1"}});
  const auto add = [&](const char *start, const PropertyList &properties) {
    model->addWithReferenceLayers({layer::FullyConnected({"name=a", "unit=1"})}, "s", {"x"},
                                  {start}, {"a"}, ReferenceLayersType::RECURRENT, properties);
  };
  const std::string loop = "recurrent_input=a|recurrent_output=a";
  EXPECT_THROW(add("b", {loop}), std::invalid_argument);
  EXPECT_THROW(add("a(2)", {loop}), std::invalid_argument);
  EXPECT_THROW(add("a", {}), std::invalid_argument);
  EXPECT_THROW(add("a", {loop, "unroll_for=1000000000"}), std::invalid_argument);
  EXPECT_THROW(add("a", {loop, "as_sequence=b"}), std::invalid_argument);
  EXPECT_THROW(layer_of(*model, "s/a"), std::invalid_argument);
}

} // namespace
} // namespace ml::train
