#include "test/graph/gradients.h"
#include "test/support/numbers.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

/// Compares the engine's gradient of every trained weight with central differences of its loss.
void expect_right_gradients(const std::string &ini, size_t trained_weights) {
  const auto model = model_of("[model]; batch_size=3;" + ini);
  const Graph &graph = model->graph;
  const auto run = [&](const std::function<void(const TensorStore &)> &change) {
    return gradients_of(graph, model->cpu, {}, 2, change);
  };
  const Gradients gradients = run(nullptr);
  EXPECT_EQ(gradients.by_weight.size(), trained_weights);

  for (size_t index = 0; index < graph.weights.size(); ++index) {
    const auto found = gradients.by_weight.find(graph.weights[index].name());
    if (found == gradients.by_weight.end())
      continue;
    std::vector<double> differences;
    for (size_t i = 0; i < found->second.size(); ++i) {
      const auto loss_at = [&](float step) {
        return run([&](const TensorStore &weights) { weights[index].tensor.data()[i] += step; })
            .loss;
      };
      differences.push_back((loss_at(0.01f) - loss_at(-0.01f)) / 0.02);
    }
    // The differences' own error is about step² and float rounding / step.
    EXPECT_TRUE(near(found->second, differences, 5e-4)) << found->first;
  }
}

const std::string dense = "type=fully_connected; unit=3; activation=tanh;";

TEST(Executor, SumsTheGradientsOfATensorWithSeveralReaders) {
  expect_right_gradients("loss=mse; [a];" + dense + "input_shape=1:1:3; [b];" + dense +
                             "[sum]; type=addition; input_layers=a,b,a",
                         4);
}

TEST(Executor, SumsTheGradientsOfASharedWeightOverTheUsersThatTrain) {
  expect_right_gradients("loss=mse; [a];" + dense + "input_shape=1:1:3; shared_from=c; [b];" +
                             dense + "shared_from=a; [c];" + dense,
                         2);
}

TEST(Executor, AddsSeveralLosses) {
  expect_right_gradients("[a];" + dense + "input_shape=1:1:3; [b];" + dense +
                             "[first]; type=mse; [second]; type=cross_softmax; input_layers=a",
                         4);
}

TEST(Executor, AnOutputThatNobodyReadsHasAZeroGradient) {
  expect_right_gradients(
      "loss=mse; [a];" + dense +
          "input_shape=1:1:3;"
          "[parts]; type=split; axis=3; [end]; type=identity; input_layers=parts(2)",
      2);
}

TEST(Executor, ABranchWithoutALossIsNotTrained) {
  expect_right_gradients(
      "[a];" + dense + "input_shape=1:1:3; [l]; type=mse; [side];" + dense + "input_layers=a", 2);
}

TEST(Executor, ADistributedLayerTakesEachRowAsASample) {
  const std::string rows = "loss=mse; [a]; type=lstm; unit=2; input_shape=1:4:3; distribute=true";
  EXPECT_EQ(model_of("[model];" + rows)->graph.outputs[0].shape, (Shape{1, 1, 4, 2}));
  expect_right_gradients(rows, 4);
}

TEST(Executor, ADistributedLossIsTheSumOfEachRowsLoss) {
  const auto loss_with = [](const std::string &keys) {
    const auto model =
        model_of("[model]; batch_size=2; loss=mse; [a]; type=fully_connected; unit=2;"
                 "input_shape=1:4:3;" +
                 keys);
    return gradients_of(model->graph, model->cpu, {}, 2).loss;
  };
  EXPECT_NEAR(loss_with("distribute=true"), 4 * loss_with(""), 1e-5);
}

TEST(Executor, ADistributedLossMayHaveWeights) {
  const std::string loss = "[l]; type=unembedding_loss; vocabulary=5; distribute=true;";
  expect_right_gradients("[a];" + dense + "input_shape=1:2:3;" + loss, 3);
  expect_right_gradients(loss + "input_shape=1:2:3", 1);
}

TEST(Executor, AWeightLayerServesEverySample) {
  expect_right_gradients("loss=mse; [x]; type=input; input_shape=1:2:3;"
                         "[w]; type=weight; dim=1:1:3:2; weight_name=w; input_shape=1:1:1;"
                         "activation=tanh; [y]; type=matmul; input_layers=x,w",
                         1);
}

} // namespace
} // namespace nntrainer::test
