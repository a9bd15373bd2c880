#include "test/support/errors.h"
#include "test/support/models.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

using Names = std::vector<std::string>;

const std::string input = "[in]; type=input; input_shape=1:1:4;";

std::string dense(const std::string &name, const std::string &from) {
  return "[" + name + "]; type=fully_connected; unit=4; input_layers=" + from + ";";
}

std::unique_ptr<Model> with_layers(const std::string &layers, const std::string &keys = "") {
  return model_of("[model]; batch_size=2;" + keys + ";" + layers);
}

Names weight_order(const std::string &layers) {
  Names owners;
  const auto model = with_layers(layers);
  for (const Weight &weight : model->graph.weights)
    if (weight.spec.name == "weight")
      owners.push_back(weight.layer);
  return owners;
}

template <class Items, class Field> Names names_in(const Items &items, Field field) {
  Names names;
  for (const auto &item : items)
    names.push_back(item.*field);
  return names;
}

TEST(ExecutionOrder, TheLaterOfTwoBranchesComesFirst) {
  EXPECT_EQ(weight_order(input + dense("a", "in") + dense("b", "a") + dense("c", "b")),
            (Names{"a", "b", "c"}));
  EXPECT_EQ(weight_order(input + dense("a1", "in") + dense("a2", "a1") + dense("skip", "in") +
                         "[add]; type=addition; input_layers=a2,skip;" + dense("out", "add")),
            (Names{"skip", "a1", "a2", "out"}));
  EXPECT_EQ(weight_order(input + dense("v", "in") + dense("k", "in") + dense("q", "in") +
                         "[mix]; type=attention; input_layers=q,k,v;" + dense("o", "mix")),
            (Names{"q", "k", "v", "o"}));
}

TEST(ExecutionOrder, AnOutputWithTwoReadersIsSearchedFirst) {
  EXPECT_EQ(weight_order(input + "[s]; type=split; axis=3; split_number=2;" + dense("u", "s(0)") +
                         dense("p", "s(1)") + dense("q", "s(1)")),
            (Names{"u", "q", "p"}));
}

TEST(ExecutionOrder, ALayerMayStandBeforeItsInput) {
  EXPECT_EQ(weight_order(dense("b", "a") + dense("a", "in") + input), (Names{"a", "b"}));
}

const std::string two_towers = "[left]; type=fully_connected; unit=2; input_shape=1:1:5;"
                               "[right]; type=fully_connected; unit=3; input_shape=1:1:4;";

TEST(Graph, InputsAndLabelsFollowExecutionAndOutputsFollowDeclaration) {
  const auto model = with_layers(two_towers, "loss=mse");
  EXPECT_EQ(names_in(model->graph.inputs, &Terminal::name), (Names{"right", "left"}));
  EXPECT_EQ(names_in(model->graph.labels, &Terminal::name), (Names{"right", "left"}));
  EXPECT_EQ(names_in(model->graph.outputs, &Terminal::name), (Names{"left", "right"}));
}

TEST(Graph, TheModelMayOrderItsInputsAndLabels) {
  const auto model =
      with_layers(two_towers, "loss=mse; input_layers=Left,right; label_layers=left,right");
  EXPECT_EQ(names_in(model->graph.inputs, &Terminal::name), (Names{"left", "right"}));
  EXPECT_EQ(model->graph.labels[0].shape, (Shape{2, 1, 1, 2}));
  EXPECT_TRUE(
      fails_with([] { with_layers(two_towers, "input_layers=left"); }, {"leaves out right"}));
  EXPECT_TRUE(fails_with([] { with_layers(two_towers, "input_layers=left,up"); }, {"\"up\""}));
}

TEST(Graph, KeysAddNodesAndCrossEntropyAbsorbsTheSoftmax) {
  const auto model = with_layers("[c]; type=conv2d; filters=2; kernel_size=2,2; input_shape=3:4:4;"
                                 "activation=relu; flatten=true;"
                                 "[out]; type=fully_connected; unit=3; activation=softmax",
                                 "loss=cross");
  EXPECT_EQ(names_in(model->graph.nodes, &Node::type),
            (Names{"reorder", "conv2d", "activation", "reorder", "flatten", "fully_connected",
                   "cross_softmax"}));
}

TEST(Graph, AConvolutionRegionIsReorderedOnlyAtItsBorders) {
  const std::string conv = "type=conv2d; filters=4; kernel_size=3,3; padding=same;";
  const auto model =
      with_layers("[a];" + conv + "input_shape=3:6:6; [n]; type=batch_normalization;" +
                  "activation=relu; [b];" + conv +
                  "[sum]; type=addition; input_layers=b,n; [d]; type=dropout;"
                  "[p]; type=pooling2d; pooling=max; pool_size=2,2");
  EXPECT_EQ(std::ranges::count_if(model->graph.nodes, &Node::is_reorder), 2);
}

TEST(Graph, IndicesAreTracedToTheModelsInput) {
  const auto model =
      with_layers(input + "[s]; type=split; axis=3; split_number=2;"
                          "[e]; type=embedding; in_dim=7; out_dim=2;"
                          "[f]; type=embedding; in_dim=5; out_dim=2; input_layers=s(1)");
  EXPECT_EQ(model->graph.inputs[0].index_limit, 5);
  EXPECT_EQ(with_layers(two_towers)->graph.inputs[0].index_limit, 0);
}

TEST(Graph, MistakesNameTheFileThePlaceAndTheCause) {
  const auto refuses = [](const std::string &layers, std::initializer_list<std::string_view> parts,
                          const std::string &keys = "") {
    EXPECT_TRUE(fails_with([&] { with_layers(layers, keys); }, parts)) << layers;
    EXPECT_TRUE(fails_with([&] { with_layers(layers, keys); }, {"net.ini:"})) << layers;
  };
  const std::string fc = input + "[fc]; type=fully_connected;";
  refuses(input + "[fc]; type=fully_conected", {"net.ini:8: [fc]", "\"fully_connected\"?"});
  refuses(input + "[optimiser]; learning_rate=1", {"needs `type`", "\"optimizer\"?"});
  refuses(fc + "unti=3", {"net.ini:9: [fc]", "did you mean \"unit\"?"});
  refuses(fc + "unit=8x", {"[fc] unit = 8x", "whole number"});
  refuses(fc + "unit=2; weight_dtype=bcq", {"type bcq are not supported"});
  refuses(fc + "unit=2; engine=gpu", {"engine = gpu"});
  refuses(fc + "unit=2; input_layers=in; input_shape=1:1:5", {"says 1:1:5", "in is 1:1:4"});
  refuses(input + dense("a", "inn"), {"no layer \"inn\"", "\"in\"?"});
  refuses(input + dense("a", "in(1)"), {"in has 1 output"});
  refuses(input + dense("a", "in(1"), {"name(k)"});
  refuses(input + dense("a", "in,in"), {"takes 1 input, but has 2"});
  refuses(input + dense("a", "c") + dense("b", "a") + dense("c", "b"), {"a -> b -> c -> a"});
  refuses("[fc]; type=fully_connected; unit=2", {"needs input_shape"});
  refuses(fc + "unit=3; [sum]; type=addition; input_layers=in,fc", {"in is 1:1:4", "fc is 1:1:3"});
  refuses(fc + "unit=3", {"softmax or sigmoid"}, "loss=cross");
  refuses(input + "[l]; type=mse; [more]; type=identity", {"a loss must be the end"});
  refuses(fc + "unit=2000000000; [big]; type=fully_connected; unit=2000000000", {"too large"});
  refuses(fc + "unit=2; shared_from=nobody", {"no layer \"nobody\""});
  refuses(fc + "unit=2; shared_from=in", {"2 weights", "in has 0"});
  refuses(fc + "unit=2;" + dense("b", "fc") + "shared_from=fc", {"2:4 here", "4:2 in fc"});
  refuses(input + dense("a", "in") + "shared_from=b;" + dense("b", "a") + "shared_from=a",
          {"circle"});
  refuses("[fc]; type=fully_connected; unit=2; input_shape=2:3:4; distribute=true", {"1:3:w"});

  const std::string weight = "[x]; type=input; input_shape=1:3:4; [w]; type=weight; weight_name=w;";
  refuses(weight + "dim=3:4; [y]; type=swiglu; input_layers=x,w",
          {"x is 1:3:4, w is 1:3:4 (one for all samples"});
  refuses(weight + "dim=3:4; [y]; type=take; axis=3; input_layers=x,w; distribute=true",
          {"[y] distribute cannot join", "per_sample"});
  refuses(weight + "dim=4; distribute=true", {"[w] distribute needs one row", "per_sample"});
}

TEST(Graph, AVeryDeepChainNeedsNoDeepStack) {
  std::string layers = input;
  for (size_t i = 0; i < 15'000; ++i)
    layers += fmt::format("[l{}]; type=identity;", i);
  const auto model = with_layers(layers);
  EXPECT_EQ(Plan(model->graph, {}).arena_bytes, 0); // all are views of the input
}

} // namespace
} // namespace nntrainer::test
